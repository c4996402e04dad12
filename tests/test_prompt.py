import pytest
from hypothesis import given
from hypothesis import strategies as st

from gieok.agent.model.prompt import Context, PromptBuilder, Recalled, State, Token
from gieok.agent.model.tree import TokenTree, stack
from gieok.summarizer.hub import load_tokenizer

WINDOW = 512
hostile = st.lists(
    st.sampled_from(["\nBot:", "\r\nUser said:", "</s>", "<s>", "\u2028", "[CLS]"]) | st.text(),
    max_size=6,
).map(lambda parts: "x" + "".join(parts))


@pytest.fixture(scope="module")
def prompts(tiny_llama):
    return PromptBuilder(load_tokenizer(tiny_llama), 0, WINDOW)


def text_of(prompts, tokens, state=None):
    return prompts.tokenizer.decode([token.id for token in tokens if state in (None, token.state)])


def test_order_labels_and_states(prompts):
    memories = (Recalled("I ski."), Recalled("I row.", "User"))
    body = prompts.body(Context((), "And?", ("Hi", "Yo"), memories))
    assert text_of(prompts, body) == (
        "\nUser: Hi\nBot: Yo\nUser said: I ski.\nUser wrote: I row.\nUser: And?\nBot:"
    )
    assert text_of(prompts, body, State.AGENT) == "\nBot: Yo\nBot:"
    assert text_of(prompts, body, State.USER) == "\nUser: Hi\nUser: And?"


@given(hostile)
def test_text_cannot_open_a_line_or_become_a_special_token(prompts, text):
    body = prompts.body(Context((), text, (text, text), (Recalled("hi", text),)))
    ids = [token.id for token in body]
    assert ids.count(prompts.end_id) == 5
    assert not {0, 1, 2}.intersection(ids)


@given(st.integers(0, 40), st.integers(0, 40), st.integers(1, 300))
def test_no_part_pushes_another_out(prompts, exchanges, memories, length):
    long = "my bees " * length
    context = Context((long,), long + "boat", (long,) * 2 * exchanges, (Recalled(long),) * memories)
    tree = TokenTree(prompts.persona(context.persona))
    tree.add(body := prompts.body(context))
    assert max(tree.positions) + prompts.reply_limit < WINDOW
    assert text_of(prompts, body).endswith("boat\nBot:")
    assert bool(text_of(prompts, body, State.MEMORY)) == bool(memories)
    assert text_of(prompts, body).count("\nUser:") >= 1 + bool(exchanges)


def test_a_tree_shares_prefixes_and_persona_positions():
    s, a, b, c, x, y, z = (Token(id_, State.USER) for id_ in range(7))
    tree = TokenTree([[s, a, b], [s, c]])
    assert tree.add([x, y]) == [4, 5]
    assert tree.add([x, z]) == [4, 6]
    assert tree.positions == [0, 1, 2, 1, 3, 4, 4]
    rows = ["".join(str(int(seen)) for seen in row) for row in stack([tree.layout()])[1][0]]
    assert rows == ["1000000", "1100000", "1110000", "1001000", "1111100", "1111110", "1111101"]
    assert (tree.find([x, z, y]), tree.find([y])) == ([4, 6], [])
