"""Other engines on the chat model's base. Each writes `length` tokens after a prompt, four ways."""

from contextlib import contextmanager

import ctranslate2
import httpx
import llama
import torch
from transformers import AutoModelForCausalLM

from gieok.summarizer.hub import load_tokenizer
from gieok.summarizer.pretrained import load_network

BEAMS = 4


def transformers_fp32(base):
    network = load_network(AutoModelForCausalLM, base)

    def reply(persona, body, length):
        ids = torch.tensor([persona + body])
        lengths = {"min_new_tokens": length, "max_new_tokens": length}
        network.generate(ids, attention_mask=torch.ones_like(ids), num_beams=BEAMS, **lengths)

    return reply


def ctranslate2_int8(base, work, threads):
    if not (folder := work / "ctranslate2").exists():
        ctranslate2.converters.TransformersConverter(base).convert(str(folder), quantization="int8")
    generator = ctranslate2.Generator(str(folder), compute_type="int8", intra_threads=threads)
    token = load_tokenizer(base).id_to_token

    def reply(persona, body, length):
        generator.generate_batch(
            [[*map(token, body)]],
            static_prompt=[*map(token, persona)],  # which it caches
            beam_size=BEAMS,
            min_length=length,
            max_length=length,
            include_prompt_in_result=False,
        )

    return reply


@contextmanager
def llama_server(program, base, work, threads, flash_attention):
    if not (path := work / "q8_0.gguf").exists():
        llama.write_gguf(base, path)
    options = f"-t {threads} -np {BEAMS} -kvu -c 4096 -fa {flash_attention}"

    def reply(persona, body, length):
        asked = {"prompt": persona + body, "n_predict": length, "n_cmpl": BEAMS, "ignore_eos": True}
        completions = client.post("/completion", json=asked | {"cache_prompt": True}).json()
        assert [completion["tokens_predicted"] for completion in completions] == [length] * BEAMS
        return completions

    with (
        llama.serving(program, path, options) as (url, _),
        httpx.Client(base_url=url, timeout=None, trust_env=False) as client,
    ):
        yield reply
