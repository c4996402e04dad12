from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gieok.agent.memory.dates import anchored, meant_day, periods_in

WEDNESDAY = date(2026, 3, 4)


@pytest.mark.parametrize(
    ("said", "dated"),
    [
        ("I ran a race last Friday.", "I ran a race on Friday 27 February 2026."),
        ("last monday was grim", "on Monday 2 March 2026 was grim"),
        ("I swam last Wednesday", "I swam on Wednesday 25 February 2026"),
        ("Yesterday I quit.", "On Tuesday 3 March 2026 I quit."),
        ("ill since yesterday", "ill since Tuesday 3 March 2026"),
        ("tomorrow's exam", "Thursday 5 March 2026's exam"),
        ("the day before yesterday", "on Monday 2 March 2026"),
        ("we fly next Tuesday", "we fly on Tuesday 10 March 2026"),
        ("I moved last week", "I moved in the week of 23 February 2026"),
        ("camped last weekend", "camped on the weekend of 28 February 2026"),
        ("wed last month, due next year", "wed in February 2026, due in 2027"),
        ("three years ago", "in 2023"),
        ("10 days ago", "on Sunday 22 February 2026"),
        ("어제 고양이를 입양했어요", "2026년 3월 3일 고양이를 입양했어요"),
        ("지난주 금요일에 이사했어", "2026년 2월 27일에 이사했어"),
        ("작년에 결혼했고 3일 전에 왔어", "2025년에 결혼했고 2026년 3월 1일에 왔어"),
    ],
)
def test_a_relative_day_is_tied_to_the_day_it_was_said(said, dated):
    assert anchored(said, WEDNESDAY) == dated


@pytest.mark.parametrize(
    "said",
    [
        "my last year at school",
        "the last week of June",
        "twenty two years ago",
        "2.5 years ago",
        "1000 years ago",
        "a few days ago",
        "I last Fridayed",
        "그제서야 알았어",
        "다음 주제는 뭐야",
    ],
)
def test_other_words_are_left_alone(said):
    assert (anchored(said, WEDNESDAY), meant_day(said, WEDNESDAY)) == (said, 0)


@pytest.mark.parametrize(
    ("query", "periods"),
    [
        ("What happened on 8 May, 2023?", [(20230500, 20230531), (20230508, 20230508)]),
        ("on may 8th", [(500, 531), (508, 508)]),
        ("2023-05-08", [(20230500, 20230531), (20230508, 20230508)]),
        ("2023년 5월에 뭐 했어", [(20230500, 20230531)]),
        ("in Sep", [(900, 931)]),
        ("in 2021", [(20210000, 20211231)]),
        ("what did I eat yesterday", [(20260303, 20260303)]),
        ("May I ask where April lives?", []),
    ],
)
def test_the_days_that_a_query_names(query, periods):
    assert periods_in(query, WEDNESDAY) == periods


WORDS = "last next this week year Friday ago 999 a days yesterday 지난 주 월요일 전 thıs in ſep 5"  # noqa: RUF001


@given(st.lists(st.sampled_from(WORDS.split())).map(" ".join), st.dates())
def test_any_text_on_any_day_changes_only_where_it_means_a_day(text, said):
    periods_in(text, said)
    periods_in("in \u017fep", said)
    dated = anchored(text, said)
    assert (dated == text) == (meant_day(text, said) == 0)
