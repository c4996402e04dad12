import json

import pytest
from conftest import FIXTURES, KOREAN, fall

from gieok.agent.commands import main
from gieok.summarizer import FactWriter, Summarizer, Turn
from gieok.summarizer.dialogue.style import Style
from gieok.summarizer.korean import morphemes
from gieok.training.summarizer.examples import dialogue_corpus
from gieok.training.summarizer.scratch import train_tokenizer


def train(corpus, output, stages, *options, kind="summarizer"):
    command = ["train", kind, corpus, "--output", output, "--stages", stages, "--save-every", 500]
    return main(list(map(str, [*command, "--learning-rate", 0.01, *options])))


@pytest.mark.parametrize("options", [(), ("--noise", "spans", "--random-dialogues")])
def test_denoising_learns(tiny_bart, corpus, tmp_path, options):
    assert train(corpus, tmp_path, "denoise:80", "--base", tiny_bart, "--full", *options) == 0
    assert fall(tmp_path / "denoise", "denoising") < 0.3


@pytest.mark.parametrize("options", [(), ("--selection", "random"), ("--masked-tokens",)])
def test_gap_sentences_are_learnt_from_text_with_no_summaries(tmp_path, options):
    rows = [
        {"document": "Bees fly far. They sting. Bees fly home."},
        {"dialogue": "A: Hi.\nB: Yo."},
    ]
    (path := tmp_path / "texts.json").write_text(json.dumps(rows))
    size = ("--vocabulary", 60, "--layers", 1, "--width", 64, "--learning-rate", 0.003)
    assert train(path, tmp_path, "tokenizer,gsg:120", *size, *options, kind="pegasus") == 0
    assert fall(tmp_path / "gsg", "gap_sentences") < 0.3
    if "--masked-tokens" in options:
        assert fall(tmp_path / "gsg", "masked_tokens", steps=20) < 0.8


@pytest.mark.parametrize("regularizer", ["r3f", "r-drop", "none"])
def test_fine_tuning_learns_summaries_that_fit_any_names(tiny_bart, corpus, tmp_path, regularizer):
    options = ("--base", tiny_bart, "--full", "--regularizer", regularizer)
    assert train(corpus, tmp_path, "finetune:150", *options) == 0
    turns = [Turn("민지", "do you paint ?"), Turn("J. R. 2", "signs , mostly .")]
    assert Summarizer(tmp_path, full_precision=True).summarize(turns) == "J. R. 2 paints signs ."


def test_the_reward_alone_teaches(tiny_bart, corpus, tmp_path):
    corpus.write_text(json.dumps(json.loads(corpus.read_text()) * 32))  # many samples in a step
    options = ("--full", "--batch-size", 96, "--rl-weight", 1)
    assert train(corpus, tmp_path / "a", "finetune:20", "--base", tiny_bart, *options) == 0
    options += ("--base", tmp_path / "a")
    assert train(corpus, tmp_path, "rl:50", *options) == 0
    assert fall(tmp_path / "rl", "missed_reward", steps=10) < 0.9


def test_the_ranker_learns(tiny_bart, corpus, tmp_path):
    assert train(corpus, tmp_path, "ranker:40,finetune:25", "--base", tiny_bart, "--full") == 0
    assert fall(tmp_path / "ranker", "ranking") < 0.5


def test_a_stage_does_not_resume_over_newer_weights(tiny_bart, corpus, tmp_path, capsys):
    assert train(corpus, tmp_path, "denoise:2,finetune:2", "--base", tiny_bart) == 0
    assert train(corpus, tmp_path, "denoise:4,finetune:2", "--base", tiny_bart) == 1
    assert "holds a run with other starting weights" in capsys.readouterr().err


def test_the_whole_recipe_runs_on_korean_from_scratch(aihub, tmp_path, capsys):
    size = ("--vocabulary", 80, "--layers", 1, "--width", 64, "--learning-rate", 0.003)
    options = (*size, "--type-and-topic", "--strip-emoticons")
    stages = "tokenizer,denoise:5,finetune:150,rl:3,ranker:3"
    assert train(aihub, tmp_path, stages, *options) == 0
    weights = (tmp_path / "model.safetensors").read_bytes()
    # A ranker of three steps picks any of the beams.
    for model, least, *exact in ((tmp_path / "finetune", 100), (tmp_path, 30, "--full-precision")):
        assert main(["eval", "summary", str(aihub), "--json", "--model", str(model), *exact]) == 0
        assert json.loads(capsys.readouterr().out)["rougeL"] >= least
    assert train(aihub, tmp_path, stages, *options) == 0  # resumed, it has nothing left to do
    assert (tmp_path / "model.safetensors").read_bytes() == weights


def test_a_korean_bart_drops_in_as_the_base_of_an_adapter(aihub, tmp_path):
    base, size = tmp_path / "base", ("--vocabulary", 80, "--layers", 1, "--width", 64)
    assert train(aihub, base, "tokenizer,denoise:60", *size, "--learning-rate", 0.003) == 0
    (base / "style.json").unlink()  # as a hub model has none
    assert train(aihub, tmp_path, "finetune:200", "--base", base, "--regularizer", "none") == 0
    turns = map(Turn, ("민지", "준호"), next(iter(KOREAN)))
    assert Summarizer(tmp_path).summarize(turns) in KOREAN.values()  # written, not extracted


def test_a_new_tokenizer_keeps_to_morphemes_and_restores_spaces():
    text = "고양이를 입양했어 고양이가 귀여워"
    tokenizer = train_tokenizer([text] * 50, 60)
    assert tokenizer.get_vocab() == train_tokenizer([text] * 50, 60).get_vocab()
    assert tokenizer.decode(tokenizer.encode(text).ids) == text
    tokenizer.encode_special_tokens = True
    assert tokenizer.token_to_id("[SEP]") not in tokenizer.encode("가 [SEP]").ids
    pieces = [piece.lstrip("\u2581") for piece in tokenizer.encode(text).tokens]
    assert "고양이" in pieces
    assert all(any(piece in morpheme for morpheme in morphemes(text)) for piece in pieces)


def test_labels_emoticons_and_test_dialogues_are_optional(aihub, corpus):
    plain = dialogue_corpus([aihub], [], Style()).summarized[0]
    assert plain.lines == ("Person1: 고양이를 입양했어 ㅋㅋ", "Person2: 이름이 뭐야?")
    styled = dialogue_corpus([aihub, corpus], [corpus], Style(True, True)).summarized
    assert styled[0].lines[:2] == ("[일상 대화] [식음료]", "Person1: 고양이를 입양했어")
    assert len(styled) == len(KOREAN)


def test_an_adapter_learns_facts_through_the_stages(tiny_bart, tmp_path, capsys):
    corpus, stages = FIXTURES / "msc_summary.jsonl", "denoise:2,finetune:300,rl:2"
    assert train(corpus, tmp_path, stages, "--base", tiny_bart, kind="facts") == 0
    turns = [("Signs, mostly.", "What do you paint?"), ("I teach algebra, sadly.", "")]
    assert FactWriter(tmp_path).facts(turns) == [["I paint signs."], ["I teach algebra."]]
    assert main(["eval", "facts", str(corpus), "--json", "--model", str(tmp_path)]) == 0
    assert json.loads(capsys.readouterr().out)["silent_on_none"] == 100
