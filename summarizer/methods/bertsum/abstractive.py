"""The same encoder under a new transformer decoder."""

from collections.abc import Sequence
from typing import Any

from transformers import BartConfig, BartForConditionalGeneration
from transformers.modeling_outputs import BaseModelOutput

from gieok.summarizer.dialogue.script import sentence_lines
from gieok.summarizer.methods.bertsum.inputs import Inputs, Window
from gieok.summarizer.methods.bertsum.network import BertSum
from gieok.summarizer.methods.writer import LONGEST_SUMMARY, Lines

START, PAD, END, UNKNOWN = SPECIAL = range(4)


class Abstractor(BertSum):
    def __init__(self, encoder: Any, pieces: Sequence[int], layers: int) -> None:
        """The decoder writes only the encoder's tokens `pieces`, which follow its special ones.

        All of a multilingual vocabulary would be twenty times the size of the decoder.
        """
        super().__init__(encoder)
        sizes = encoder.config
        settings: dict[str, Any] = {
            "vocab_size": len(SPECIAL) + len(pieces),
            "d_model": sizes.hidden_size,
            "encoder_layers": 0,  # transformers then lends its decoder, cache and search
            "decoder_layers": layers,
            "decoder_attention_heads": sizes.num_attention_heads,
            "decoder_ffn_dim": 4 * sizes.hidden_size,
            "max_position_embeddings": LONGEST_SUMMARY,
            "decoder_start_token_id": START,
        }
        self.added["decoder"] = self.decoder = BartForConditionalGeneration(BartConfig(**settings))
        unused = self.decoder.model.encoder
        for part in (unused.embed_positions, unused.layernorm_embedding):
            part.requires_grad_(False)
        known = encoder.get_input_embeddings().weight.data[list(pieces)]
        self.decoder.lm_head.weight.data[len(SPECIAL) :] = known

    def for_decoder(self, windows: Sequence[Window]) -> dict[str, Any]:
        hidden, mask = self.read(windows)
        return {"encoder_outputs": BaseModelOutput(hidden), "attention_mask": mask}


def source_windows(inputs: Inputs, lines: Lines) -> list[Window]:
    return list(inputs.windows(sentence_lines(lines)))
