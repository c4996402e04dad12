"""The example bot, against a local mock of Telegram's Bot API."""

import json
import os
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from urllib.parse import parse_qsl

BOT = Path(__file__).parent.parent / "examples" / "telegram_bot.py"
PRIVATE, GROUP = {"id": 7, "type": "private"}, {"id": -9, "type": "group"}


class Telegram(BaseHTTPRequestHandler):
    def do_POST(self):
        fields = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        method, result = self.path.rpartition("/")[2], True
        if method == "getMe":
            result = {"id": 1, "is_bot": True, "first_name": "Hana", "username": "hana_bot"}
        elif method == "getUpdates":
            result = []
            with suppress(queue.Empty):
                result = [self.server.updates.get(timeout=0.2)]
        elif method == "sendMessage":
            self.server.sent.put(fields)
            result = {"message_id": 0, "date": 1, "chat": PRIVATE}
        self.send_response(200)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(json.dumps({"ok": True, "result": result}).encode())

    def log_message(self, *_):
        pass


def test_the_bot_remembers_in_one_chat_and_forgets_on_request(tmp_path):
    def say(text, chat=PRIVATE):
        number, sender = next(numbers), {"id": 7, "is_bot": False, "first_name": "Sam"}
        message = {"message_id": number, "date": 1, "chat": chat, "from": sender, "text": text}
        if text.startswith("/"):
            message["entities"] = [{"type": "bot_command", "offset": 0, "length": len(text)}]
        server.updates.put({"update_id": number, "message": message})
        sent = server.sent.get(timeout=400)
        assert sent["chat_id"] == str(chat["id"])
        return sent["text"]

    with ThreadingHTTPServer(("127.0.0.1", 0), Telegram) as server:
        server.updates, server.sent, numbers = queue.Queue(), queue.Queue(), count(1)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        api = {
            "TELEGRAM_API": f"http://127.0.0.1:{server.server_port}/bot",
            "TELEGRAM_TOKEN": "1:a",
        }
        with subprocess.Popen([sys.executable, BOT], cwd=tmp_path, env=os.environ | api) as bot:
            try:
                say("I adopted a cat called Miso.")
                say("/start")
                assert "Miso" in say("What is my cat called?")
                assert "Miso" not in say("What is my cat called?", GROUP)
                say("/forget")
                assert "Miso" not in say("What is my cat called?")
            finally:
                bot.terminate()
        server.shutdown()
