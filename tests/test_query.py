import pytest

from gieok.agent.query import query_of


@pytest.mark.parametrize(
    ("message", "previous", "asks_about_user_for_advice"),
    [
        ("Where do I live?", "", (True, True, False)),
        ("Where do you live?", "", (True, False, False)),
        ("my wife", "I see.", (True, True, False)),
        ("my wife", "Who is coming?", (False, False, False)),
        ("my exam is on friday", "", (False, False, False)),
        ("my cat died", "", (False, False, False)),
        ("what a day i had", "", (False, False, False)),
        ("what should i do", "", (True, True, True)),
        ("Could you tell me my age?", "", (True, True, False)),
    ],
)
def test_what_a_message_asks(message, previous, asks_about_user_for_advice):
    query = query_of(message, previous)
    assert (query.asks, query.about_user, query.for_advice) == asks_about_user_for_advice
