"""The list of the memories that each reply used."""

from collections.abc import Sequence
from html import escape

from gieok.agent import Hit, Reply

_KINDS = {"turn": "said", "summary": "summary"}


def render_memories(replies: Sequence[Reply]) -> str:
    """The latest reply comes first, unfolded."""
    if not replies:
        return "<p>The memories behind each reply will show here.</p>"
    return "".join(
        f"<details{'' if age else ' open'}>"
        f"<summary>{escape(reply.text or '…')} <small>({len(reply.memories)})</small></summary>"
        f"<ul>{''.join(map(_item, reply.memories)) or '<li>No memory was used.</li>'}</ul>"
        "</details>"
        for age, reply in enumerate(reversed(replies))
    )


def origin(hit: Hit) -> str:
    history = " · no longer true" if hit.replaced_by else ""
    return f"{hit.speaker} · {_KINDS[hit.kind]} · {hit.time:%Y-%m-%d %H:%M}{history}"


def _item(hit: Hit) -> str:
    return f"<li>{escape(hit.text)}<br><small>{escape(origin(hit))}</small></li>"
