"""Serve the demo to this machine alone."""

import gradio as gr
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from gieok.demo.cast import Cast
from gieok.demo.labels import Labels
from gieok.demo.page import CSS, build_page

_LOOPBACK = "127.0.0.1"


def serve(cast: Cast, labels: Labels, port: int | None, *, open_browser: bool) -> None:
    # Without the host check, a web page could point its own name at loopback and read memories.
    own_host = Middleware(TrustedHostMiddleware, allowed_hosts=[_LOOPBACK, "localhost"])
    page = build_page(cast, labels)
    _, url, _ = page.launch(
        server_name=_LOOPBACK,
        server_port=port,
        share=False,
        inbrowser=open_browser,
        quiet=True,
        prevent_thread_lock=True,
        ssr_mode=False,
        footer_links=[],
        css=CSS,
        max_file_size="64mb",
        # The default theme fetches its fonts from Google.
        theme=gr.themes.Soft(font=["system-ui", "sans-serif"], font_mono=["monospace"]),
        app_kwargs={"middleware": [own_host]},
    )
    print(f"The demo is at {url} (Ctrl-C stops it)", flush=True)
    page.block_thread()
