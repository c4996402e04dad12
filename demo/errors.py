"""Show gieok's errors on the page."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape

import gradio as gr

from gieok.agent import GieokError


@contextmanager
def errors_on_page() -> Iterator[None]:
    try:
        yield
    except GieokError as error:
        raise gr.Error(escape(str(error)), print_exception=False) from error
