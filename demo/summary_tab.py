"""The tab that summarizes a pasted or uploaded chat, and imports it."""

from collections import Counter
from contextlib import suppress
from functools import cache

import gradio as gr

from gieok.agent import InputError
from gieok.agent.limits import check_text
from gieok.agent.memory.importing import parse_import
from gieok.demo.cast import Cast
from gieok.demo.errors import errors_on_page
from gieok.demo.identity import Identity
from gieok.demo.labels import Labels
from gieok.demo.uploads import uploaded
from gieok.summarizer import Summarizer
from gieok.summarizer.files import parsing
from gieok.summarizer.transcripts import Transcript, parse_transcripts

_CHARS = 2_000_000  # a text box holds no more; the commands take longer files
_SPEAKERS_LISTED = 100
_NAME = "the chat"
_DAY_FIRST = (None, True, False)
_summarizer = cache(Summarizer)


def build_summary_tab(cast: Cast, who: Identity, labels: Labels) -> None:
    def speakers(text: str) -> gr.Dropdown:
        counts: Counter[str] = Counter()
        with suppress(InputError):  # it may be half typed
            counts.update(turn.speaker for chat in _chats(text) for turn in chat.turns)
        names = [(name, name) for name, _ in counts.most_common(_SPEAKERS_LISTED) if name]
        return gr.Dropdown([(labels.nobody, ""), *names], value="")

    def summarize(text: str, progress: gr.Progress = gr.Progress()) -> str:  # noqa: B008
        with errors_on_page():
            chats = _chats(text)
            return "\n\n".join(_summarizer().summarize_all(chats, lambda *done: progress(done)))

    def remember(user: str, name: str, text: str, speaker: str, order: int) -> None:
        with errors_on_page():
            read = parse_import(
                check_text(text, _NAME, _CHARS),
                _NAME,
                user=user.strip(),
                speaker=speaker or None,
                day_first=_DAY_FIRST[order],
            )
            gr.Info(labels.imported.format(read.into(cast.agent(name).memory), len(read.turns)))

    text = gr.Textbox(
        "", label=labels.transcript, placeholder=labels.transcript_hint, lines=6, max_lines=12
    )
    with gr.Row():
        upload = gr.UploadButton(labels.upload_chat, elem_id="upload-chat")
        writing = gr.Button(labels.write_summary, variant="primary")
    summary = gr.Textbox(label=labels.summary, info=labels.summary_hint, lines=3, interactive=False)
    speaker = gr.Dropdown([(labels.nobody, "")], label=labels.speaker)
    orders = list(labels.date_orders)
    order = gr.Radio(orders, value=orders[0], type="index", label=labels.date_order)
    importing = gr.Button(labels.import_chat)

    upload.upload(_text_of, upload, text)
    text.change(speakers, text, speaker, trigger_mode="always_last", show_progress="hidden")
    writing.click(summarize, text, summary)
    importing.click(remember, [who.user, who.name, text, speaker, order], show_progress_on=text)


def _chats(text: str) -> list[Transcript]:
    return parse_transcripts(check_text(text, _NAME, _CHARS), _NAME, need_times=False)


def _text_of(upload: str) -> str:
    with uploaded(upload) as path, parsing(path.name, "a transcript"):
        return check_text(path.read_text("utf-8-sig"), "it", _CHARS)
