"""Persona files, character cards, and long personas."""

import base64
import json

import pytest
import stand_ins
from PIL import Image, PngImagePlugin

from gieok.agent import Agent, InputError, Persona, read_persona

FIELDS = {
    "name": "Wren",
    "description": "{{Char}} mends nets.{{// a note}} <BOT> owes <user> a coin.",
    "personality": "{{random:gruff,shy}}",
    "scenario": "",
    "first_mes": "Morning, {{user}}! It's {{char}}.",
    "mes_example": "<START>\n{{user}}: I am a king.",
    "creator_notes": "Best with a low temperature.",
}
WREN = Persona(
    ("My name is Wren.", "Wren mends nets.", "Wren owes Jo a coin.", "Wren's personality: gruff"),
    "Wren",
    "Morning, Jo! It's Wren.",
)
CARDS = [FIELDS, *({"spec": f"chara_card_v{n}", "name": "Old", "data": FIELDS} for n in (2, 3))]


def save_png(path, **cards):
    chunks = PngImagePlugin.PngInfo()
    for key, card in cards.items():
        chunks.add_text(key, base64.b64encode(json.dumps(card).encode()).decode())
    Image.new("RGB", (4, 4)).save(path, "PNG", pnginfo=chunks)
    return path


@pytest.mark.parametrize("card", CARDS)
def test_each_version_reads_the_same_from_json_and_png(card, tmp_path):
    (tmp_path / "card.txt").write_text(json.dumps(card, indent=1), "utf-8-sig")
    assert read_persona(tmp_path / "card.txt").for_user("Jo") == WREN
    (tmp_path / "copied").write_text(f"```json\n// Wren\n{json.dumps(card)}\n```\n")
    assert read_persona(tmp_path / "copied").for_user("Jo") == WREN
    assert read_persona(save_png(tmp_path / "card", chara=card)).for_user("Jo") == WREN


def test_version_3_wins_with_its_nickname_and_lore(tmp_path):
    book = {
        "entries": [{"content": "@@depth 4\nKelp is holy."}, {"content": "No.", "enabled": False}]
    }
    new = {"data": {"name": "Wren Ash", "nickname": r"W\1", "description": "<char> rows."}}
    new["data"]["character_book"] = book
    persona = read_persona(save_png(tmp_path / "card.png", ccv3=new, chara=FIELDS))
    assert persona.sentences == ("My name is Wren Ash.", r"W\1 rows.", "Kelp is holy.")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"name": "Wren", ', "not a character card"),
        (b'{"description": "x"}', "lacks the field 'name'"),
        (b'{"name": "Wren", "description": 3}', "'description' is not text"),
        (b'{"name": "Wren", "description": "\\ud800"}', "UTF-8"),
        (b"\x89PNG\r\n\x1a\n\0\0", "damaged"),
        (b"\xff\xd8\xff", "UTF-8"),
        (b" \n", "is empty"),
        (None, "holds no card"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(content, cause, tmp_path):
    path = save_png(tmp_path / "bad")
    path.write_bytes(content or path.read_bytes())
    with pytest.raises(InputError, match=f"bad.*{cause}"):
        read_persona(path)


def test_the_greeting_opens_the_history_and_namespaces_share_nothing(tmp_path, store):
    model, card = stand_ins.Model(), save_png(tmp_path / "card.png", chara=FIELDS)
    model.go.set()
    with (
        Agent(card, store, model=model, namespace="wren") as wren,
        Agent("I bake.", store, model=model) as other,
    ):
        assert wren.greeting(user="Jo") == WREN.greeting
        wren.reply("I have a parrot.", user="Jo")
        assert other.reply("Do I have a parrot?", user="Jo").memories == []
    assert [(c.persona, c.history) for c in model.contexts] == [
        (WREN.sentences, (WREN.greeting,)),
        (("I bake.",), ()),
    ]


def test_a_card_far_longer_than_the_window_keeps_its_name_and_its_facts(tmp_path, store):
    filler = [
        f"In the year {1200 + n} a storm took {n} roofs from the village." for n in range(300)
    ]
    filler[90:90] = ["{{char}} has a pet otter called Pebble."]
    filler[200:200] = ["{{char}}'s favourite food is smoked eel."]
    card = save_png(tmp_path / "long.png", chara={"name": "Wren", "description": " ".join(filler)})
    asked = {
        "What's your name?": "Wren",
        "Do you have a pet?": "otter",
        "What do you like to eat?": "eel",
    }
    with Agent(card, store) as agent:
        for question, answer in asked.items():
            assert answer in agent.reply(question, user=None).text
