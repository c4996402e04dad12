import csv
import io
import json
import re
import time
import unicodedata
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gieok.summarizer import files
from gieok.summarizer.errors import InputError
from gieok.summarizer.transcripts import Transcript, parse_transcripts, read_transcripts
from gieok.summarizer.turn import Turn

FIXTURES = Path(__file__).parent / "fixtures" / "transcripts"
TIMES = datetime(2024, 3, 13, 9, 5), datetime(2024, 3, 13, 12, 30), datetime(2024, 3, 14, 0, 10)
ENGLISH = (
    Turn("Ann Lee", "Tickets are booked.\nPlatform: 4\n\nBe early!", TIMES[0]),
    Turn("Bo", "[photo] my seat", TIMES[1]),
    Turn("Ann Lee", "See you at 10:30", TIMES[2]),
)
KOREAN = (
    Turn("김하나", "표 예매했어\n승강장 : 4번\n\n일찍 와!", TIMES[0]),
    Turn("보라", "[photo]", TIMES[1]),
    Turn("김하나", "10:30에 보자", TIMES[2]),
)
CHATS = {
    "typed.txt": ENGLISH,
    "messages.jsonl": ENGLISH,
    "messages.csv": ENGLISH,
    "whatsapp_android.txt": ENGLISH,
    "whatsapp_ios.txt": ENGLISH,
    "kakaotalk_android.txt": KOREAN,
    "kakaotalk_ios.txt": KOREAN,
    "kakaotalk_windows.txt": KOREAN,
    "kakaotalk_mac.csv": KOREAN,
}


def turns(text, **options):
    [transcript] = parse_transcripts(text, **options)
    return transcript.turns


def said(text):
    return [(turn.speaker, turn.text) for turn in turns(text)]


def times_of(stamps, **options):
    return [turn.time for turn in turns("".join(f"{s} - Bo: hi\n" for s in stamps), **options)]


@pytest.mark.parametrize("name", CHATS)
def test_a_chat_reads_the_same_however_it_is_saved(name, tmp_path):
    expected = [Transcript(CHATS[name])]
    assert read_transcripts(FIXTURES / name) == expected
    text = (FIXTURES / name).read_text("utf-8")
    assert parse_transcripts(f"```text\n{unicodedata.normalize('NFD', text)}```\n") == expected
    windows = "\ufeff\r\n" + text.replace("\n", " \r\n") + "\r\n"
    (tmp_path / "CHAT.JSON").write_bytes(windows.encode())
    assert read_transcripts(str(tmp_path / "CHAT.JSON")) == parse_transcripts(windows) == expected


def test_dialogsum_and_samsum():
    lines = [
        {"fname": "a", "dialogue": "#Person1#:Hi.\n#Person2#: ", "summary": "S.", "topic": "t"},
        {"fname": "b", "dialogue": "A: x", "summary1": "1", "summary2": "2", "topic1": "u"},
    ]
    assert parse_transcripts("\n".join(map(json.dumps, lines))) == [
        Transcript((Turn("#Person1#", "Hi."),), "a", ("S.",), topic="t"),
        Transcript((Turn("A", "x"),), "b", ("1", "2"), topic="u"),
    ]
    chats = [{"id": "1", "dialogue": "Jo:8 sharp\r\nAl : <file_gif>"}, {"id": 2, "dialogue": ""}]
    assert parse_transcripts(json.dumps(chats)) == [
        Transcript((Turn("Jo", "8 sharp"), Turn("Al", "<file_gif>")), "1"),
        Transcript((), "2"),
    ]


def test_aihub():
    spoken = (
        Turn("P01", "#@이름# 국수 먹자", datetime(2020, 5, 6, 12, 1), "U1"),
        Turn("P02", "좋아", datetime(2020, 5, 6, 12, 2), "U2"),
    )
    assert read_transcripts(FIXTURES / "aihub.json") == [
        Transcript(spoken, "d-1", ("국수를 먹기로 했다.",), "일상 대화", "식음료")
    ]


def test_tables():
    first, second = read_transcripts(FIXTURES / "dialogues.csv")
    spoken = Turn("#Person1#", "Tea, please."), Turn("#Person2#", "Here.")
    assert first == Transcript(spoken, "d1", ("#Person1# gets tea.",), topic="cafe")
    assert second.id == "d2"
    assert said('Dialogue\n"Al: hi\nBo: yo"\n') == [("Al", "hi"), ("Bo", "yo")]
    sheet = "My chat;;\n\n Sender ;MESSAGE;Date;Time\n;;;\nAl;Yes, now;13.03.2024;9:05\n"
    assert turns(sheet) == (Turn("Al", "Yes, now", TIMES[0]),)


@pytest.mark.parametrize(
    "line",
    [
        "https://example.org/a",
        "see https://example.org",
        "10:30 is fine",
        "Meet at 10:30",
        "Note: bring cash",
        "준비물: 우산",
        "To buy:",
        "here is the thing: no",
        "- milk: 2",
        "thanks :)",
        "C:\\Users\\al",
    ],
)
def test_a_colon_alone_makes_no_speaker(line):
    assert said(f"Al: hi\n{line}\nBo: yo") == [("Al", f"hi\n{line}"), ("Bo", "yo")]


@pytest.mark.parametrize(
    "text",
    [
        "Dialogue\n\nDr. Al Ray: hi\n\n김 대리\uff1ayo\n",
        "Weekly call: plans\n\nDr. Al Ray: hi\n김 대리 : yo",
        "2024-03-13 10:00 - Weekly call\nDr. Al Ray: hi\n김 대리: yo",
        "[10:02] Dr. Al Ray: hi\n[10:03] 김 대리: yo",
        "10:02 PM - Dr. Al Ray: hi\n오후 10:03 김 대리: yo",
        "Dr. Al Ray (10:02): hi\n김 대리 [00:10:03]: yo",
        "**Dr. Al Ray:** hi\n**김 대리**: yo",
        "Dr. Al Ray:\nhi\n\n김 대리:\nyo",
    ],
)
def test_typed_transcripts(text):
    assert turns(text) == (Turn("Dr. Al Ray", "hi"), Turn("김 대리", "yo"))


def test_an_odd_name_is_no_title():
    assert said("\nChat\nthe shop: hi\nBo: yo") == [("the shop", "hi"), ("Bo", "yo")]


def test_a_chat_can_quote_another():
    quote = "[13/03/2024, 09:05:00] Cy: no"
    assert said(f"3/13/24, 9:05 - Al: see\n{quote}") == [("Al", f"see\n{quote}")]
    assert said(f"Al: hi\nBo: see\n{quote}")[:2] == [("Al", "hi"), ("Bo", "see")]


def test_json_messages():
    parts = [{"type": "text", "text": "Look"}, {"type": "image_url", "image_url": {"url": "u"}}]
    messages = [
        {"role": "system", "content": "Be kind."},
        {"role": "user", "name": "Al", "content": parts, "id": 0},
        {"role": "assistant", "tool_calls": []},
        {"role": "tool", "content": "42"},
        {"role": "assistant", "content": "Nice.", "created_at": 1710320700},
        {"Author": {"id": 7, "name": "Bo"}, "Message": "ok", "Timestamp": 1710320700000},
        {"from": "Cy", "text": ["so ", {"text": "bold"}], "date": "2024-03-13T18:05:00+09:00"},
        {"speaker": "System", "text": "a name like any other", "time": None},
    ]
    when = TIMES[0].replace(tzinfo=UTC)
    expected = (
        Turn("Al", "Look\n[photo]", id="0"),
        Turn("assistant", "Nice.", when),
        Turn("Bo", "ok", when),
        Turn("Cy", "so bold", when),
        Turn("System", "a name like any other"),
    )
    assert turns(json.dumps(messages)) == turns(json.dumps({"messages": messages})) == expected
    assert turns(json.dumps(messages))[3].time.tzinfo == timezone(timedelta(hours=9))


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<Media omitted>", "[media]"),
        ("<미디어 파일 제외됨>\n어때", "[media] 어때"),
        ("PTT-20240313-WA0002.opus (file attached)", "[audio]"),
        ("plan.pdf \u200e<attached: 00000007-plan.pdf>", "[file] plan.pdf"),
        ("\u200eContact card omitted", "[contact]"),
        ("\u200eLocation: https://maps.google.com/?q=1,2", "[location]"),
        ("\u200ePOLL:\nTea?", "POLL:\nTea?"),
        ("Video call, 5pm?", "Video call, 5pm?"),
        ("I had the image omitted", "I had the image omitted"),
    ],
)
def test_whatsapp_bodies(body, text):
    assert said(f"[13/03/2024, 09:05:00] \u202a+44 20 7946\u202c: {body}") == [
        ("+44 20 7946", text)
    ]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("파일: 일정.pdf", "[file] 일정.pdf"),
        ("이모티콘\n고마워", "[sticker] 고마워"),
        ("2 photos", "[photo]"),
        ("Voice Note", "[audio]"),
        *(
            (typed, typed)
            for typed in (
                "사진 보내 줘",
                "선생님이 들어왔습니다.",
                "다음 모임\n2024년 4월 5일 금요일",
                "공지\n2024년 4월 5일 오후 3:00, 시청에서 봐요.",
                "News\nI invited Bo.",
            )
        ),
    ],
)
def test_kakaotalk_bodies(body, text):
    chat = f"2024. 3. 13. 09:05, Al : {body}\n2024. 3. 13. 09:06, Bo : ok"
    assert said(chat) == [("Al", text), ("Bo", "ok")]


@pytest.mark.parametrize(
    "lines",
    [
        "March 13, 2024, 9:05 AM\nMarch 13, 2024, 9:05 AM, Al : hi\n"
        "March 13, 2024, 9:06 AM, Bo left this chatroom.",
        "Wednesday, March 13, 2024\nMar 13, 2024 at 9:05\u202fAM, Al : hi\n\n"
        "Thursday, March 14, 2024\nMar 14, 2024 at 9:06: Al invited 보라.",
        "--------------- Wednesday, March 13, 2024 ---------------\n[Al] [9:05 AM] hi\n"
        "Al invited Bo Ray and Cy.\nBo Ray joined this chatroom.",
    ],
)
def test_kakaotalk_in_english(lines):
    header = "KakaoTalk Chats with Al\nDate Saved : Mar 15, 2024 at 1:00 PM\n\n"
    assert turns(header + lines) == (Turn("Al", "hi", TIMES[0]),)


@pytest.mark.parametrize(
    "stamp",
    [
        "13/03/2024, 21:05",
        "13.03.24, 21.05",
        "3/13/24, 9:05\u202fp.\xa0m.",
        "13-03-2024 9:05 pm",
        "2024/03/13, 21:05:00",
        "24. 3. 13. 오후 9:05",
        "2024년 3월 13일 오후 9:05",
        "13 Mar 2024, 9:05 P.M.",
    ],
)
def test_ways_to_write_a_time(stamp):
    assert times_of([stamp]) == [datetime(2024, 3, 13, 21, 5)]


@pytest.mark.parametrize(
    ("days", "first"),
    [
        (["01/02/24", "13/02/24"], (2024, 2, 1)),
        (["01/02/24", "01/13/24"], (2024, 1, 2)),
        (["05/02/24", "01/03/24"], (2024, 2, 5)),
        (["02/05/24", "03/01/24"], (2024, 2, 5)),
        (["24/01/02", "24/01/03"], (2024, 1, 2)),
        (["13/02/24", "20/01/24"], (2024, 2, 13)),
        (["12/05/23", "12/06/24", "12/13/24"], (2023, 12, 5)),
        (["04/04/24"], (2024, 4, 4)),
    ],
)
def test_the_whole_file_decides_the_order_of_a_date(days, first):
    assert times_of([f"{day}, 00:00" for day in days])[0] == datetime(*first)


def test_an_ambiguous_date_is_never_guessed():
    stamps = ["01/02/24, 00:00", "02/02/24, 00:00"]
    with pytest.raises(InputError, match=r"01/02/24 .* --day-first or --month-first"):
        times_of(stamps)
    assert times_of(stamps, day_first=True)[0] == datetime(2024, 2, 1)
    assert times_of(stamps, day_first=False)[0] == datetime(2024, 1, 2)
    assert times_of(stamps, need_times=False) == [None, None]
    with pytest.raises(InputError, match="'13/02/24, 00:00' is not valid"):
        times_of(["13/02/24, 00:00"], day_first=False)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "holds no message"),
        (b"[]", "holds no message"),
        (b"speaker,text\n", "holds no message"),
        (b"3/13/24, 9:05 - Al left", "holds no message"),
        (b"Once upon a time.", "opens with 'Once upon a time.'"),
        (b"Prose.\n" * 11 + b"Al: hi\nAl: ho", "opens with 'Prose.'"),
        (b"who,what\nAl,Hi there.\nBo,Good day.", "opens with 'who,what'"),
        (b"<html>\n<p>One. Two. Three.</p>", "opens with '<html>'"),
        ("Al: hi".encode("utf-16"), "not UTF-8"),
        (b'{"name": "Al", "text": "hi"}\n{', "line 2"),
        (b'// log\n{"name": "Al"}\n{"name": "Bo"}', "opens with '// log'"),
        (b'["hi"]', "'hi' stands where an object"),
        (b'[{"name": "Al"}]', "message 1 has no field `text`"),
        (b'[{"text": "hi"}]', "message 1, 'hi', has no `speaker`"),
        (b'[{"dialogue": "A: x"}, {"dialog": "A: x"}]', "only some of its records"),
        (b'{"name": "Al", "text": "hi", "time": "soon"}', "the time 'soon'"),
        (b"name,text\nAl,Hi, you", "line 2 has more cells"),
        (b'name,text\nAl,ok\nAl,"Hi\nBo,yo', "line 3 has a quote"),
        pytest.param(b"[" * 100_000, "recursion", id="deep"),
    ],
)
def test_bad_input_is_named(tmp_path, content, cause):
    (tmp_path / "chat.txt").write_bytes(content)
    with pytest.raises(InputError, match=rf"chat\.txt.*{cause}"):
        read_transcripts(tmp_path / "chat.txt")


PARAGRAPHS = ["Bees: a guide", "Bees fly far. They come home at dusk.", "Warning: they sting. Run."]


@pytest.mark.parametrize(
    "text",
    [
        "\n\n".join(PARAGRAPHS),
        "# Bees: a guide\nBees fly far. They come\r\nhome at dusk.\n- Warning: they sting. Run.\n",
        json.dumps({"Article": "\n\n".join(PARAGRAPHS), "highlights": "Bees."}),
        'id;document;summary\n1;"' + "\n\n".join(PARAGRAPHS) + '";Bees.\n',
    ],
)
def test_a_document_is_its_paragraphs(text):
    [document] = parse_transcripts(text)
    assert document.turns == tuple(Turn("", paragraph) for paragraph in PARAGRAPHS)
    assert document.summaries == ("Bees.",) * ("Bees." in text)


@pytest.mark.parametrize(
    "text",
    [
        "Sam: I slept. I woke. I ate. I ran.\nThen I swam.\nThen I slept.",
        "Our chat. Enjoy.\n\nSam: Hi. It's me. Yes. Me.\nJo: Oh. Hello. You. Good.",
    ],
)
def test_a_chat_of_long_messages_is_no_document(text):
    assert turns(text)[0].speaker == "Sam"


@pytest.mark.parametrize(
    "text",
    [
        "They signed the\ndocument, which was very long. It held.",
        "It was a long\nconversation, and it ended at dawn. They slept.",
        "We met the keeper of the bees. " * 15 + "\nJo: Do they sting?\nAl: Yes.\nJo: Oh.",
    ],
)
def test_no_prose_is_lost_as_a_header_or_a_title(text):
    assert turns(text) == (Turn("", " ".join(text.split())),)


def test_missing_and_oversized_input(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"cannot read .*none\.txt: No such file"):
        read_transcripts(tmp_path / "none.txt")
    monkeypatch.setattr(files, "SIZE_LIMIT", 5)
    with pytest.raises(InputError, match=r"typed\.txt: it is over"):
        read_transcripts(FIXTURES / "typed.txt")
    with pytest.raises(InputError, match="the pipe: it is over"):
        parse_transcripts("Al: hello", "the pipe")


@pytest.mark.parametrize(
    "opening", ["Al: ", "3/13/24, 9:05 - Al: ", "[Al] [9:05] hi\n", "name,text\nAl,"]
)
def test_a_huge_line_is_read_quickly(opening):
    line = "a. 1:<image  님이 [" * 50_000
    start = time.process_time()
    assert turns(opening + line)[0].text.endswith(line)
    assert time.process_time() - start < 5


def as_csv(*rows):
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue()


def korean_clock(when):
    return f"{'오후' if when.hour > 11 else '오전'} {when.hour % 12 or 12}:{when:%M}"


WRITERS = {
    "typed": lambda n, x, t: f"{n} ({t:%Y-%m-%d %H:%M}): {x}",
    "json": lambda n, x, t: json.dumps({"speaker": n, "text": x, "time": t.isoformat()}),
    "csv": lambda n, x, t: as_csv(["name", "text", "time"], [n, x, t]),
    "whatsapp android": lambda n, x, t: f"{t:%d/%m/%y, %I:%M\u202f%p} - {n}: {x}",
    "whatsapp ios": lambda n, x, t: f"[{t:%d.%m.%Y, %H:%M:%S}] {n}: {x}",
    "kakao android": lambda n, x, t: (
        f"{t.year}년 {t.month}월 {t.day}일 {korean_clock(t)}, {n} : {x}"
    ),
    "kakao ios": lambda n, x, t: f"\n{t:%A, %B %d, %Y}\n{t:%b %d, %Y at %H:%M}, {n} : {x}",
    "kakao windows": lambda n, x, t: (
        f"{'-' * 15} {t:%A, %B %d, %Y} {'-' * 15}\n[{n}] [{korean_clock(t)}] {x}"
    ),
    "kakao mac": lambda n, x, t: as_csv(["Date", "User", "Message"], [t, n, x]),
}
TURNS = st.builds(
    Turn,
    st.sampled_from(["Al", "Mary-Jane O'Neil", "김 대리", "+82 10-1234-5678", "bo 🙂"]),
    st.text('ab가 \n:,;"[]<>-1🙂', min_size=1)
    .map(lambda text: re.sub(" +\n", "\n", text).strip())
    .filter(bool),
    st.datetimes(datetime(2010, 1, 1), datetime(2040, 1, 1)).map(
        lambda when: when.replace(second=0, microsecond=0)
    ),
)


@pytest.mark.parametrize("form", WRITERS)
@given(written=st.lists(TURNS, min_size=1, max_size=5))
def test_written_turns_read_back(form, written):
    if form == "typed":  # there a later line with a colon may rightly open a message
        written = [replace(turn, text=turn.text.replace(":", ";")) for turn in written]
    text = "\n".join(WRITERS[form](turn.speaker, turn.text, turn.time) for turn in written)
    assert turns(text, day_first=True) == tuple(written)
