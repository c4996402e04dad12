"""Serve the demo to this machine alone."""

import gradio as gr
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from gieok.agent import Agent
from gieok.demo.page import build_page

_LOOPBACK = "127.0.0.1"


def serve(agent: Agent, port: int | None, *, open_browser: bool) -> None:
    # Without the host check, a web page could point its own name at loopback and read memories.
    own_host = Middleware(TrustedHostMiddleware, allowed_hosts=[_LOOPBACK, "localhost"])
    page = build_page(agent)
    _, url, _ = page.launch(
        server_name=_LOOPBACK,
        server_port=port,
        share=False,
        inbrowser=open_browser,
        quiet=True,
        prevent_thread_lock=True,
        ssr_mode=False,
        footer_links=[],
        css="#stored label { width: 100% }",
        # The default theme fetches its fonts from Google.
        theme=gr.themes.Soft(font=["system-ui", "sans-serif"], font_mono=["monospace"]),
        app_kwargs={"middleware": [own_host]},
    )
    print(f"The demo is at {url} (Ctrl-C stops it)", flush=True)
    page.block_thread()
