"""What stands behind the replies: the memories that each used, and the last one's rivals."""

from collections.abc import Sequence
from html import escape

from gieok.agent import Hit, Reply
from gieok.demo.labels import Labels


def render_memories(replies: Sequence[Reply], labels: Labels) -> str:
    """The latest reply comes first, unfolded."""
    if not replies:
        return f"<p>{labels.memories_to_come}</p>"
    parts = []
    for age, reply in enumerate(reversed(replies)):
        items = [
            f"{escape(hit.text)}<br><small>{escape(origin(hit, labels))}</small>"
            for hit in reply.memories
        ]
        parts.append(
            f"<details{'' if age else ' open'}>"
            f"<summary>{escape(reply.text or '…')} <small>({len(items)})</small></summary>"
            f"<ul>{_listed(items or [labels.no_memory_used])}</ul></details>"
        )
    return "".join(parts)


def render_candidates(replies: Sequence[Reply], labels: Labels) -> str:
    if not (candidates := replies[-1].candidates if replies else ()):
        return f"<p>{labels.no_candidates}</p>"
    items = []
    for one in candidates:
        scores = labels.scores.format(one.rank, one.likelihood, one.score)
        note = scores if len(candidates) > 1 else labels.no_rival
        items.append(f"<span>{escape(one.text)}</span><br><small>{note}</small>")
    return f"<ol>{_listed(items)}</ol>"


def origin(hit: Hit, labels: Labels) -> str:
    kind = labels.said if hit.kind == "turn" else labels.summary_of
    repeats = labels.times.format(len(hit.sources)) if len(hit.sources) > 1 else ""
    replaced = labels.replaced if hit.replaced_by else ""
    parts = (hit.speaker, kind, f"{hit.time:%Y-%m-%d %H:%M}", repeats, replaced)
    return " · ".join(filter(None, parts))


def _listed(items: Sequence[str]) -> str:
    return "".join(f"<li>{item}</li>" for item in items)
