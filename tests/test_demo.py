"""The demo in a real browser, with the shipped weights."""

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
def demo(store, port):
    command = [GIEOK, "demo", "--store", store, "--port", str(port), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = f"http://127.0.0.1:{port}/"
            assert url in server.stdout.readline()
            yield url
        finally:
            server.terminate()


def visit(profile, url, outside):
    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    page = profile.new_page()
    page.route(lambda address: not address.startswith(url), refuse)
    page.goto(url)
    expect(page.get_by_label("User")).to_have_value(re.compile("guest-"))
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
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    mine, theirs, outside = browser.new_context(), browser.new_context(), []
    told = "I adopted a cat called Miso. <img src=x> **wow** ${1+1}"

    with demo(store, port) as url:
        page = visit(mine, url, outside)
        page.get_by_label("Persona").fill("My name is Ottoline.\nI repair clocks.")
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
        stored.get_by_text(re.compile("cat called Miso.*said")).click()
        expect(text).to_have_value(re.compile("Miso"))
        press(page, "Delete")
        expect(page.locator("body")).not_to_contain_text("Miso")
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
