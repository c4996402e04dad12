"""`gieok serve`, through the official client: on a stand-in model, and then on the shipped one."""

import json
import os
import signal
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import openai
import pytest
import stand_ins
import uvicorn
from conftest import GIEOK, SERVER_URL, examples
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from gieok.agent import Agent, Memory
from gieok.agent.commands import main
from gieok.agent.server.app import build_app
from gieok.agent.server.completions import split_at_stop

CHAT = "/v1/chat/completions"
REPLY = "Good day. Bye."


def talk(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]


@contextmanager
def serving(store, key="", user=None, queue=4):
    model = stand_ins.Model()
    model.go.set()
    with (
        Agent("I keep bees.", store, model=model) as agent,
        agent.memory.summaries_paused(),
        socket.create_server(("127.0.0.1", 0)) as bound,
    ):
        app, url = build_app(agent, key=key, user=user, queue=queue), "http://{}:{}"
        url = url.format(*bound.getsockname())
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
        thread = threading.Thread(target=server.run, args=[[bound]])
        thread.start()
        client = openai.OpenAI(base_url=f"{url}/v1", api_key=key or "none", max_retries=0)

        def ask(messages, **fields):
            return client.chat.completions.create(model="gpt-4o", messages=messages, **fields)

        try:
            with client, httpx.Client(base_url=url, trust_env=False, timeout=30) as http:
                yield SimpleNamespace(
                    ask=ask, client=client, http=http, model=model, memory=agent.memory
                )
        finally:
            server.should_exit = True
            model.go.set()
            thread.join()


@pytest.fixture
def api(store):
    with serving(store) as api:
        yield api


def wait_for_requests(api, count):
    deadline = time.monotonic() + 30
    while api.http.get("/health").json()["requests"] != count:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_whole_answer_has_the_fields_of_the_api(api):
    answer = api.http.post(CHAT, json={"messages": talk("Hi"), "seed": 1, "stop": None})
    completion = ChatCompletion.model_validate_json(answer.text, strict=True)
    [choice] = completion.choices
    assert (choice.message.content, choice.finish_reason) == (REPLY, "stop")
    assert completion.usage.total_tokens == 10
    assert [model.id for model in api.client.models.list()] == [completion.model] == ["stand-in"]
    assert api.client.models.retrieve("stand-in").object == "model"
    [cut] = api.ask(talk("Hi"), max_completion_tokens=2).choices
    assert (cut.message.content, cut.finish_reason) == ("Good day.", "length")
    assert api.ask(talk("Hi"), stop=". B").choices[0].message.content == "Good day"


def test_a_stream_is_framed_as_the_api_frames_it(api):
    asked = {"messages": talk("Hi"), "stream": True, "stream_options": {"include_usage": True}}
    answer = api.http.post(CHAT, json=asked)
    assert answer.headers["content-type"].startswith("text/event-stream")
    *events, done, end = answer.text.split("\n\n")
    assert (done, end) == ("data: [DONE]", "")
    *chunks, usage = [ChatCompletionChunk.model_validate_json(e[6:], strict=True) for e in events]
    assert len({(chunk.id, chunk.created) for chunk in [*chunks, usage]}) == 1
    assert (usage.choices, usage.usage.completion_tokens) == ([], 3)
    choices = [chunk.choices[0] for chunk in chunks]
    assert [(c.delta.role, c.delta.content, c.finish_reason) for c in choices] == [
        ("assistant", "", None),
        *((None, piece, None) for piece in api.model.PIECES),
        (None, None, "stop"),
    ]
    with api.client.chat.completions.stream(model="any", messages=talk("Hi")) as stream:
        assert stream.get_final_completion().choices[0].message.content == REPLY


@given(st.lists(st.text("ab", max_size=3)), st.lists(st.text("ab", min_size=1), max_size=1))
def test_a_stop_is_found_across_pieces(pieces, stops):
    sent, held = "", ""
    for piece in pieces:
        if held is not None:
            sure, held = split_at_stop(held + piece, stops)
            sent += sure
    assert sent + (held or "") == "".join(pieces).partition(stops[0] if stops else "c")[0]


def test_resent_and_regenerated_turns_are_stored_once(api):
    said = ["I have a parrot.", REPLY, "ok", "Well.", "ok", "So?", "The parrot is green."]
    for end in (1, 1, 3, 5, 7, 7, 3, 1):
        api.ask(talk(*said[:end]), user="sam")
    api.ask(talk(*said[2:]), user="sam")  # a client that drops its oldest messages
    api.ask(talk(*said, "Nice.", "I ski.") + talk("And I row."), user="sam")
    assert api.model.contexts[-1].message == "I ski.\nAnd I row."
    stored = [hit.text for hit in api.memory.list(user="sam") for _ in hit.sources]
    assert sorted(stored) == sorted([*said[::2], "I ski.", "And I row."])


def test_the_request_gives_the_persona_and_the_history(api):
    parts = [{"type": "text", "text": "And you?"}]
    opening = [
        {"role": "system", "content": "You sail. You owe {{user}} a coin."},
        {"role": "assistant", "content": "Ahoy."},
    ]
    api.ask([*opening, *talk("Hi", "Edited."), {"role": "user", "content": parts, "name": "Jo"}])
    api.ask(talk("Hi"))
    first, second = api.model.contexts
    assert (first.persona, first.message) == (("You sail.", "You owe Jo a coin."), "And you?")
    assert first.history == ("Ahoy.", "Hi", "Edited.")
    assert (second.persona, second.history) == (("I keep bees.",), ())


@pytest.mark.parametrize("default", [None, "me"])
def test_the_user_selects_the_memory(store, default):
    with serving(store, user=default) as api:
        api.ask(talk("My parrot is Zanzibar."), user="sam")
        api.ask(talk("My parrot is Polly."))
        for user in ({"user": "sam"}, {"user": "jo"}, {}):
            api.ask(talk("What is my parrot called?"), **user)
        recalled = [[m.text for m in context.memories] for context in api.model.contexts[2:]]
        assert recalled == [["My parrot is Zanzibar."], [], ["My parrot is Polly."] * bool(default)]
        assert api.memory.users() == sorted(filter(None, ["sam", "jo", default]))


def test_memories_are_listed_edited_and_deleted(api):
    for text in ("My code is 4417.", "I have a parrot."):
        api.ask(talk(text), user="a/b")

    def listed(**params):
        return api.http.get("/v1/memories", params={"user": "a/b", **params}).json()

    assert listed(limit=1)["has_more"]
    route, own = f"/v1/memories/{listed(query='code')['data'][0]['id']}", {"user": "a/b"}
    assert api.http.delete(route, params={"user": "other"}).status_code == 404
    assert api.http.delete("/v1/memories/", params=own).status_code == 404
    assert api.http.delete("/v1/memories").status_code == 400
    assert api.http.patch(route, params=own, json={"text": "My code is 9021."}).status_code == 204
    assert [hit["text"] for hit in listed()["data"]] == ["I have a parrot.", "My code is 9021."]
    api.http.delete(route, params=own)
    api.ask(talk("My code is 4417."), user="a/b")  # a regenerate does not bring it back
    assert [hit["text"] for hit in listed()["data"]] == ["I have a parrot."]
    api.http.delete("/v1/memories", params=own)
    assert listed()["data"] == []
    assert {CHAT, "/health", "/v1/memories/{id}"} < api.http.get("/openapi.json").json()[
        "paths"
    ].keys()
    assert "://" not in api.http.get("/docs").text


def test_bad_requests_name_their_cause(api):
    image = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "x"}}]}]
    for body, cause in [
        ({}, "messages: Field required"),
        ({"messages": []}, "messages"),
        ({"messages": talk("Hi", "Hello")}, "must be the user's"),
        ({"messages": [{"role": "system", "content": "Hi"}]}, "must be the user's"),
        ({"messages": talk(" ")}, "is empty"),
        ({"messages": talk("a" * 20_001)}, "20,000"),
        ({"messages": talk("\ud800")}, "UTF-8|unicode"),
        ({"messages": talk("Hi"), "user": "a" * 257}, "the user is too long"),
        ({"messages": image}, "messages.0.content"),
        ({"messages": talk("Hi"), "n": 2}, "n: "),
        ({"messages": talk("Hi"), "max_tokens": 0}, "max_tokens"),
        ({"messages": talk("Hi"), "response_format": {"type": "json_object"}}, "response_format"),
    ]:
        with pytest.raises(openai.BadRequestError, match=cause) as caught:
            api.client.post("chat/completions", content=json.dumps(body).encode(), cast_to=object)
        assert caught.value.type == "invalid_request_error"
    assert api.http.post(CHAT, content="{").json()["error"]["message"].startswith("the body")
    assert api.http.get("/v1/nothing").json()["error"]["message"] == "Not Found"
    assert api.memory.users() == []
    assert api.ask(talk("a" * 20_001) + talk("Hi"), user="sam").choices[0].message.content == REPLY


def test_a_failed_reply_is_an_error_and_loses_no_turn(api):
    api.model.error_after = 0
    with pytest.raises(openai.InternalServerError, match=r"502.*fell over"):
        api.ask(talk("I ski."), user="sam", stream=True)
    api.model.error_after = 2
    with pytest.raises(openai.APIError, match="fell over"):
        list(api.ask(talk("I ski."), user="sam", stream=True))
    assert [len(hit.sources) for hit in api.memory.list(user="sam")] == [1]


def test_other_origins_other_hosts_and_large_bodies_are_refused(api):
    for header in (
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Host": "other.example"},
    ):
        answer = api.http.post(CHAT, json={"messages": talk("Hi")}, headers=header)
        assert answer.status_code == 403, header
    own = {"Origin": str(api.http.base_url).rstrip("/"), "Sec-Fetch-Site": "same-origin"}
    assert api.http.get("/v1/models", headers=own).status_code == 200
    for body in (b" " * 8_000_001, iter([b" " * 1_000_000] * 9)):
        assert api.http.post(CHAT, content=body).status_code == 413
    assert api.model.contexts == []


def test_a_key_guards_all_but_health_and_the_docs(store, capsys, monkeypatch):
    monkeypatch.delenv("GIEOK_API_KEY", raising=False)
    assert main(["serve", "--host", "0.0.0.0", "--store", str(store)]) == 1
    assert "GIEOK_API_KEY" in capsys.readouterr().err
    with serving(store, key="sesame") as api:
        assert api.ask(talk("Hi")).choices[0].message.content == REPLY
        with pytest.raises(openai.AuthenticationError, match="key is missing or wrong"):
            api.client.with_options(api_key="sesam").models.list()
        paths = ("/health", "/docs", "/v1/memories?user=sam")
        assert [api.http.get(path).status_code for path in paths] == [200, 200, 401]


def test_a_full_queue_refuses_and_a_hang_up_frees_its_place(api):
    api.model.go.clear()
    clients = [socket.create_connection(("127.0.0.1", api.http.base_url.port)) for _ in range(12)]
    for number, client in enumerate(clients):
        body = json.dumps({"messages": talk("Hi"), "stream": bool(number % 2)})
        head = f"POST {CHAT} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        client.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        wait_for_requests(api, number + 1)
    assert all(api.model.started.acquire(timeout=30) for _ in range(8))
    with pytest.raises(openai.RateLimitError):
        api.ask(talk("Hi"))
    for number, client in reversed(list(enumerate(clients))):
        client.close()
        wait_for_requests(api, number)
    assert all(api.model.dropped.acquire(timeout=30) for _ in range(8))
    assert len(api.model.contexts) == 8


def test_the_shipped_model_remembers_and_sigterm_loses_nothing(store, capsys):
    command = [GIEOK, "serve", "--port", "0", "--store", store]
    environment = os.environ | {"GIEOK_API_KEY": ""}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            url = server.stdout.readline().split()[-1]
            client = openai.OpenAI(base_url=url, api_key="none", max_retries=0)

            def ask(text, user="sam"):
                chunks = client.chat.completions.create(
                    model="gieok", messages=talk(text), user=user, stream=True
                )
                return "".join(chunk.choices[0].delta.content or "" for chunk in chunks)

            [example] = [code for code in examples("python") if SERVER_URL in code]
            exec(example.replace(SERVER_URL, url), {})
            assert "Miso" in capsys.readouterr().out
            assert "Miso" in ask("What is my cat called?")
            assert "--lang ko" in ask("내 고양이 이름이 뭐야?")
            with ThreadPoolExecutor() as pool, httpx.Client(base_url=url[:-3]) as http:
                last = [pool.submit(ask, "I have just moved to Leeds.", user) for user in "ab"]
                wait_for_requests(SimpleNamespace(http=http), 2)
                server.send_signal(signal.SIGTERM)
            assert all(reply.result() for reply in last)
            assert server.wait(60) == 0
        finally:
            server.kill()
    with Memory(store, background=False) as memory:
        assert all("Leeds" in memory.list(user=user)[0].text for user in "ab")
