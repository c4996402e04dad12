"""Run llama.cpp's server on a model of transformers."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import gguf
import httpx
from transformers import AutoModelForCausalLM

from gieok.summarizer.hub import load_tokenizer
from gieok.summarizer.pretrained import load_network


@contextmanager
def serving(program, path, options):
    """Gives the server's URL and its process, once it is ready."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, command = f"http://127.0.0.1:{port}", [program, "-m", path, "--port", str(port)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, *options.split()], **quiet) as server:
        try:
            while not _is_ready(url):
                if server.poll() is not None:
                    raise RuntimeError(f"{program} ended with status {server.returncode}")
                time.sleep(0.1)
            yield url, server
        finally:
            server.kill()


def _is_ready(url):
    with suppress(httpx.HTTPError):
        return httpx.get(f"{url}/health", trust_env=False).is_success
    return False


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
    writer.add_chat_template("chatml")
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
