"""Other engines on the chat model's base. Each writes `length` tokens after a prompt, four ways."""

import json
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

import ctranslate2
import gguf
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
        write_gguf(base, path)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--port {port} -t {threads} -np {BEAMS} -kvu -c 4096 -fa {flash_attention}"
    command = [program, "-m", path, *options.split()]

    def reply(persona, body, length):
        asked = {"prompt": persona + body, "n_predict": length, "n_cmpl": BEAMS, "ignore_eos": True}
        request = urllib.request.Request(
            f"http://127.0.0.1:{port}/completion",
            json.dumps(asked | {"cache_prompt": True}).encode(),
        )
        with urllib.request.urlopen(request) as response:
            completions = json.load(response)
        assert [completion["tokens_predicted"] for completion in completions] == [length] * BEAMS
        return completions[0]["content"]

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError):
                    reply([1], [2], 2)
                    break
                time.sleep(0.2)
            yield reply
        finally:
            server.terminate()


def write_gguf(base, path):
    """conda-forge's llama.cpp comes without its converter. This covers Llama-style models."""
    network, tokenizer = load_network(AutoModelForCausalLM, base), load_tokenizer(base)
    config, writer = network.config, gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([*map(tokenizer.id_to_token, range(config.vocab_size))])
    writer.add_token_merges([*map(" ".join, json.loads(tokenizer.to_str())["model"]["merges"])])
    writer.add_eos_token_id(config.eos_token_id)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, parameter in network.named_parameters():
        weights, kind = parameter.detach().numpy(), None
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # It rotates neighbouring dimensions, where transformers pairs a head's two halves.
            halves = weights.reshape(-1, 2, config.head_dim // 2, config.hidden_size)
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        if weights.ndim == 2:
            weights = gguf.quantize(weights, kind := gguf.GGMLQuantizationType.Q8_0)
        writer.add_tensor(names.get_name(name, (".weight",)), weights, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
