"""Blocks and rows that are only text or a link are read by shortcuts, which must change nothing."""

from random import Random
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.blobs.clips import make_clip
from pagequilt.engine.content import items
from pagequilt.engine.content.reading import Reader
from pagequilt.engine.html import plain_rows
from pagequilt.engine.html.page import Page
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


STYLE = """<style>.gone, .odd tr:nth-child(2), .odd td:nth-child(3), .odd .far a { display: none }
.was, #old td { text-decoration: line-through } .faint { visibility: hidden }
.back { visibility: visible }</style>"""
AROUND = [
    "<table>",
    "<table class=odd>",
    "<table class=faint>",
    "<a href=/x><table>",
    "<pre><table>",
]
AROUND += ["<s><table>", "<table><caption>Fares</caption><thead><tr><td>A<td>B<tbody>"]
ROWS = ["", " class=gone", " id=old", " class='a  B'", " hidden", " class=pager", " class=back"]
ROWS += [" data-pq-key=k data-pq-title='a > b'", " data-pq-key data-pq-value", " onclick=x"]
CELLS = [
    " class=gone",
    " class=was",
    " class=back",
    " class='lazyload n'",
    ' class="a\'b"',
    " class",
]
CELLS += [" align=right width=5", " rowspan=2", " colspan=2", " title=t", " style=display:none"]
TEXTS = [
    "",
    " ",
    " a  b\n",
    "&nbsp;",
    "&amp;nbsp; &lt;td&gt;",
    '"q" \'s',
    "e\u0301",
    "\u200b",
    "1.",
]
TEXTS += [
    "☑ on",
    "\t",
    "<!-- <tr> -->",
    "<b>x</b>",
    "<a href=/y>y</a>",
    "<th>h",
    "<table><tr><td>n</table>",
]
CELLS += [" class=far"]
LINKS = ["href", "href=#", "href=#top", "href=javascript:x", "href=mailto:a@b.test", "rel=x"]
LINKS += ["href=' /z?a=1&amp;copy=2&nbsp;'", "href=/y class=gone", "href=/y class=was", "href=//["]
LINKS += ["class=title href=/t target=_top", "href=/A_b title='A &quot;b&gt;'", "href=/y hidden"]
LINKS += ["href=/y class=back", "href=/y style=display:none", "href=/y datetime=1", "href=''"]


def random_table(random):
    def mostly(usual, others):
        return random.choice(others) if random.random() < 0.15 else usual

    def cell():
        text = mostly(random.choice(["Ferry", "12", "edit"]), TEXTS)
        if random.random() < 0.3:
            link = random.choice([f"href=/{random.randint(1, 3)}", random.choice(LINKS)])
            text = f"{mostly(gap, TEXTS)}<a {link}>{text}</a>{mostly(gap, TEXTS)}"
        return f"<td{mostly('', CELLS)}>{text}</td>"

    gap = random.choice(["", "\n "])
    rows = (
        gap.join([f"<tr{mostly('', ROWS)}>", cell(), cell(), cell()][: random.randint(1, 4)])
        for _ in range(random.randint(1, 5))
    )
    return f"{STYLE}<div>{random.choice(AROUND)}{''.join(rows)}</table>after</div>"


@pytest.mark.parametrize("selector", ["div", "tbody"])
def test_plain_rows_are_read_and_copied_as_any_others(selector):
    def clip_of(html, fewest_rows):
        page = Page(html, "https://site.test/")
        with patch.object(plain_rows, "FEWEST_ROWS", fewest_rows):
            clip = make_clip(page, page.select_all(selector)[0])[0]
            return clip, plain_rows.plain_rows(page.select_all("tbody")[0], page.visibility)

    random, found = Random(selector), []
    for _ in range(500):
        html = random_table(random)
        with patch.object(items, "_bare_item", return_value=None):
            expected, _ = clip_of(html, 1000)
        clip, plain = clip_of(html, 1)
        assert clip == expected, html
        found += plain.values()
    assert len(found) > 300
    assert sum("</a>" in row for row in found) > 80
