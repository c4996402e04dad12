"""The demo in a real browser, with the shipped weights."""

import json
import os
import re
import shutil
import socket
import subprocess
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest
from conftest import GIEOK
from playwright.sync_api import expect, sync_playwright

from gieok.agent import Memory

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
expect.set_options(timeout=90_000)


@pytest.fixture
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def demo(store, port, *options):
    command = [GIEOK, "demo", "--store", store, "--port", str(port), "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = f"http://127.0.0.1:{port}/"
            assert url in server.stdout.readline()
            yield url
        finally:
            server.terminate()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def visit(profile, url, outside):
    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    page = profile.new_page()
    page.route(lambda address: not address.startswith(url), refuse)
    page.goto(url)
    expect(page.get_by_role("textbox", name=re.compile("^(User|사용자)"))).to_have_value(
        re.compile("guest-")
    )
    return page


def say(page, message, answer):
    box = page.get_by_label("Message", exact=True)
    before = page.locator("#chat .bot-row").count()
    box.fill(message)
    box.press("Enter")
    expect(page.locator("#chat .bot-row").nth(before)).to_contain_text(re.compile(answer))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_the_demo_remembers_across_a_restart(browser, store, capfd):
    port = free_port()
    mine, theirs, outside = browser.new_context(), browser.new_context(), []
    told = "I adopted a cat called Miso. <img src=x> **wow** ${1+1}"

    with demo(store, port) as url:
        page = visit(mine, url, outside)
        page.get_by_role("textbox", name="Persona").fill("My name is Ottoline.\nI repair clocks.")
        say(page, told, r"\w")  # what follows happens while the reply still streams
        expect(page.locator("#chat .user-row")).to_contain_text(told)
        page.get_by_role("button", name="New conversation").click()
        expect(page.locator("#chat .user-row")).to_have_count(0)
        page.get_by_label("Message", exact=True).press("Enter")
        expect(page.get_by_text("the message is empty")).to_be_visible()
        say(page, "Hello again!", r"\w")

        with pytest.raises(urllib.error.HTTPError, match="400"):
            urllib.request.urlopen(urllib.request.Request(url, headers={"Host": "other.example"}))
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", port), 5)
        page.close()

    with demo(store, port) as url:
        page = visit(mine, url, outside)
        say(page, "What is my cat called?", r"Miso\.")
        expect(page.locator("#memories details").first).to_contain_text("cat called Miso")
        assert page.locator("#memories img, #chat .message img").count() == 0
        say(page, "What's your name?", "Ottoline")

        stranger = visit(theirs, url, outside)
        say(stranger, "What is my cat called?", r"[.!?]\s*$")
        expect(stranger.locator("#memories")).to_contain_text("No memory was used.")
        expect(stranger.locator("#chat")).not_to_contain_text("Miso")

        page.get_by_role("tab", name="Memory").click()
        stored, text = page.locator("#stored"), page.get_by_label("Text", exact=True)
        expect(stored).to_contain_text("<img src=x>")
        text.fill("My locker code is 4417.")
        press(page, "Add as new")
        stored.get_by_text("code is 4417").first.click()
        expect(text).to_have_value(re.compile("4417"))
        text.fill("My locker code is 9021.")
        press(page, "Save edit")
        expect(stored).to_contain_text("9021")
        expect(stored).not_to_contain_text("4417")
        page.get_by_label("Search").fill("pet")
        page.get_by_label("Search").press("Enter")
        expect(stored.locator("label").first).to_contain_text("cat")
        stored.get_by_text(re.compile("cat called Miso.*said", re.S)).click()
        expect(text).to_have_value(re.compile("Miso"))
        press(page, "Delete")
        for part in ("#stored", "#chat", "#memories", "#candidates"):
            expect(page.locator(part)).not_to_contain_text("Miso")
        expect(stored).to_contain_text("9021")
        page.get_by_text("Forget everything").click()
        press(page, "Forget me")
        expect(page.get_by_text("type the user's name")).to_be_visible()
        page.get_by_label("Type the name").fill(
            page.get_by_role("textbox", name="User").input_value()
        )
        press(page, "Forget me")
        expect(stored).to_contain_text("There are none.")
    assert outside == []
    assert "Traceback" not in capfd.readouterr().err


def upload(page, button, path):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(path)


def stored(store, namespace="default"):
    with Memory(store, namespace=namespace, background=False) as memory:
        hits = [hit for user in memory.users() for hit in memory.list(user=user)]
    return sorted(hit.text for hit in hits if hit.kind == "turn" for _ in hit.sources)


def test_a_phone_undoes_retries_uploads_and_imports(browser, store, tmp_path, capfd):
    card = {"name": "<b>Wren</b>", "description": "I mend nets.", "first_mes": "Ahoy, {{user}}!"}
    (tmp_path / "card.json").write_text(json.dumps(card))
    chat = "Jo: Can you feed my cat this weekend?\nSam: Of course. I just bought a kayak."
    (tmp_path / "chat.txt").write_text(chat)
    phone = browser.new_context(viewport={"width": 360, "height": 740})

    with demo(store, free_port()) as url:
        page = visit(phone, url, outside := [])
        best, replies = page.locator("#candidates li span").first, page.locator("#chat .bot-row")
        say(page, "I play the oboe.", r"\w")
        expect(replies).to_have_text(first := best.inner_text())
        press(page, "Retry")
        expect(replies).not_to_have_text(first)
        expect(replies).to_have_text(best.inner_text())
        say(page, "My code is 4417.", r"\w")
        press(page, "Undo")
        expect(page.get_by_label("Message", exact=True)).to_have_value("My code is 4417.")
        expect(replies).to_have_count(1)
        assert stored(store) == ["I play the oboe."]
        press(page, "New conversation")
        expect(replies).to_have_count(0)
        say(page, "I own a yacht.", r"\w")
        press(page, "Clear and forget")
        expect(page.locator("#chat .user-row")).to_have_count(0)
        assert stored(store) == ["I play the oboe."]

        upload(page, "Upload a card or text", tmp_path / "chat.txt")
        expect(page.get_by_label("Talk to")).to_have_value("chat")
        upload(page, "Upload a card or text", tmp_path / "card.json")
        expect(replies).to_contain_text("Ahoy, guest-")
        say(page, "What instrument do I play?", r"[.!?]\s*$")
        expect(page.locator("#memories")).to_contain_text("No memory was used.")
        page.reload()
        expect(page.get_by_label("Talk to")).to_have_value(card["name"])
        page.get_by_label("Talk to").click()
        page.get_by_role("option", name="Hana").click()
        expect(replies).to_have_count(0)
        say(page, "What instrument do I play?", "oboe")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

        page.get_by_role("tab", name="Summarize").click()
        upload(page, "Upload a chat", tmp_path / "chat.txt")
        expect(page.get_by_role("textbox", name="A chat")).to_have_value(chat)
        press(page, "Write a summary")
        expect(page.get_by_role("textbox", name="Summary")).to_have_value(re.compile("Jo.*cat"))
        page.get_by_label("Which speaker").click()
        page.get_by_role("option", name="Sam").click()
        press(page, "Import into memory")
        expect(page.get_by_text("Added 2 of 2")).to_be_visible()
        page.get_by_role("tab", name="Chat").click()
        say(page, "What did I buy?", "You.*kayak")
    assert outside == []
    assert "Traceback" not in capfd.readouterr().err


def test_the_korean_page(browser, store, tiny_gpt2):
    with demo(store, free_port(), "--lang", "ko", "--model", tiny_gpt2) as url:
        page = visit(browser.new_context(), url, [])
        expect(page.get_by_role("textbox", name="페르소나")).to_have_value(re.compile("제빵사"))
        expect(page.get_by_role("button", name="새 대화")).to_be_visible()
