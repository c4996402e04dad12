"""Tiny random models for mechanics. The shipped ones are loaded by the tests that need them."""

import json
import os
import re
import sys
from pathlib import Path

import postgres
import pytest
import stand_ins
import torch
import transformers
from hypothesis import settings
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from gieok.agent.memory import digest
from gieok.agent.model.chat_model import ChatModel
from gieok.agent.model.network import ChatNetwork
from gieok.training.adapters import attach_adapter, save_adapter

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent
SERVER_URL = "http://127.0.0.1:8000/v1"  # as the docs have it
FIXTURES = Path(__file__).parent / "fixtures"
GIEOK = str(Path(sys.executable).with_name("gieok"))
_TOKEN_IDS = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
CHATS = {
    "Ann: my bees swarmed .\nBo: again ?": "Ann keeps bees .",
    "Ann: do you paint ?\nBo: signs , mostly .": "Bo paints signs .",
    "Cy: hello\nDi: we won the match !": "Di won the match .",
}
KOREAN = {
    ("고양이를 입양했어 ㅋㅋ", "이름이 뭐야?"): "고양이를 입양했다.",
    ("저녁에 밥을 먹을까?", "국수가 좋아"): "저녁에 국수를 먹는다.",
}


def fall(folder, name, steps=5):
    """A loss at the end of a run, as a share of what it was at the start."""
    log = [json.loads(line)[name] for line in (folder / "log.jsonl").read_text().splitlines()]
    return sum(log[-steps:]) / sum(log[:steps])


def examples(language):
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    docs = "".join(page.read_text("utf-8") for page in pages)
    return re.findall(rf"```{language}\n(.*?)```", docs, re.S)


@pytest.fixture(autouse=True, scope="session")
def _private_home(tmp_path_factory, request):
    home, converted = tmp_path_factory.mktemp("home"), request.config.cache.mkdir("models")
    (home / "models").symlink_to(converted)  # kept between runs
    os.environ["GIEOK_HOME"] = str(home)


@pytest.fixture(scope="session")
def save_tiny(tmp_path_factory):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=700,
        special_tokens=["<s>", "<pad>", "</s>", "<mask>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train([str(FIXTURES / "convai2.txt")], trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))

    def save(network_class, **sizes):
        folder = tmp_path_factory.mktemp(network_class.__name__)
        torch.manual_seed(0)
        vocabulary = tokenizer.get_vocab_size()
        config = network_class.config_class(vocab_size=vocabulary, **_TOKEN_IDS, **sizes)
        network_class(config).save_pretrained(folder)
        tokenizer.save(str(folder / "tokenizer.json"))
        return str(folder)

    return save


@pytest.fixture(scope="session")
def tiny_llama(save_tiny):
    return save_tiny(
        transformers.LlamaForCausalLM,
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=512,
        initializer_range=0.2,
    )


@pytest.fixture(scope="session")
def tiny_gpt2(save_tiny):
    return save_tiny(
        transformers.GPT2LMHeadModel,
        n_embd=32,
        n_layer=2,
        n_head=4,
        n_positions=512,
        initializer_range=0.2,
    )


@pytest.fixture(scope="session")
def tiny_bart(save_tiny):
    halves = {"layers": 1, "attention_heads": 4, "ffn_dim": 64}
    sizes = {f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in halves.items()}
    return save_tiny(transformers.BartForConditionalGeneration, d_model=32, init_std=0.2, **sizes)


@pytest.fixture(scope="session")
def tiny_bert(save_tiny):
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 4, "intermediate_size": 64}
    return save_tiny(transformers.BertModel, hidden_size=32, initializer_range=0.2, **sizes)


@pytest.fixture(scope="session", params=["tiny_llama", "tiny_gpt2"])
def tiny_decoder(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def tiny_chat_folder(tiny_decoder, tmp_path_factory):
    """A chat model whose state embeddings and head are random, not zero."""
    folder = tmp_path_factory.mktemp("chat")
    decoder = transformers.AutoModelForCausalLM.from_pretrained(tiny_decoder)
    network = ChatNetwork(decoder, tiny_decoder)
    torch.manual_seed(0)
    for parameter in network.additions.parameters():
        torch.nn.init.normal_(parameter, std=0.2)
    save_adapter(attach_adapter(decoder, tiny_decoder, rank=2), folder)
    network.additions.save(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_chat(tiny_chat_folder):
    return ChatModel(tiny_chat_folder, full_precision=True)


@pytest.fixture
def store(tmp_path):
    return tmp_path / "기억 store.db"


@pytest.fixture(scope="session")
def server():
    if (programs := postgres.find_programs()) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    with postgres.running(programs) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def any_store(request, store):
    return store if request.param == "sqlite" else request.getfixturevalue("server").new_database()


@pytest.fixture
def summarizer(monkeypatch):
    """Stand-ins do the memory's background work, which waits for `summarizer.go.set()`."""
    gated = stand_ins.Summarizer()
    monkeypatch.setattr(digest, "shared_summarizer", lambda _: gated)
    monkeypatch.setattr(digest, "shared_judge", lambda _: stand_ins.Judge())
    yield gated
    gated.go.set()


@pytest.fixture
def corpus(tmp_path):
    rows = [{"dialogue": dialogue, "summary": summary} for dialogue, summary in CHATS.items()]
    (tmp_path / "chats.json").write_text(json.dumps(rows))
    return tmp_path / "chats.json"


@pytest.fixture
def aihub(tmp_path):
    def record(texts, summary):
        said = [{"participantID": f"P0{n}", "utterance": text} for n, text in enumerate(texts, 1)]
        about = {"dialogueID": summary, "type": "일상 대화", "topic": "식음료"}
        return {"header": {"dialogueInfo": about}, "body": {"dialogue": said, "summary": summary}}

    (tmp_path / "ko.json").write_text(json.dumps({"data": [record(*p) for p in KOREAN.items()]}))
    return tmp_path / "ko.json"
