"""A block that is only text is read by a shortcut, which must change nothing."""

from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from pagequilt.engine.content.reading import Reader
from tests.events.blocks import content

TAGS = ["table", "tr", "td", "td class=c", "td rowspan=2", "li", "p", "div", "pre", "s", "b", "br"]
TOKENS = [f"<{tag}>" for tag in (*TAGS, "a href=/x", "time datetime=1", "p title=t")]
TOKENS += ["</p>", "</div>", "</a>", "</b>", "</time>", "Word", "12", " ", "\n", "\u200b"]


@given(st.lists(st.sampled_from(TOKENS), min_size=10, max_size=40))
def test_the_shortcut_for_plain_blocks_reads_as_the_long_way_does(tokens):
    html = "".join(tokens)
    with patch.object(Reader, "_read_leaf", return_value=False):
        expected = content(html)

    assert content(html) == expected
