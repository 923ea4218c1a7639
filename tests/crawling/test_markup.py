import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.engine.html.page import Page
from pagequilt_crawler.markup import Markup

URL = "https://site.test/news/today?p=1"


def markup_of(html, url):
    return Markup(Page(html, url))


def links_in(html):
    return {link.url: link for link in markup_of(html, URL).links()}


def test_text_has_a_line_for_each_block_and_no_code():
    html = """<title>T</title><h1>Top</h1>lead<p>un<b>broken</b>
        words<br>next<script>code()</script><style>p{}</style></p>after<!-- note -->
        <table><tr><td>1<td>12</table><ul><li>a<li>b</ul>"""

    text, hidden = markup_of(html, URL).texts()

    assert text.splitlines() == ["Top", "lead", "unbroken words", "next", "after", "1 12", "a", "b"]
    assert hidden == ""


@pytest.mark.parametrize(
    "hiding",
    [
        "<div hidden><p hidden>{}</p></div>",
        '<div style="color:red; DISPLAY: none !important">{}</div>',
        '<p style="visibility:hidden">{}</p>',
        '<p style="opacity:0">{}</p>',
        '<p style="position:absolute;left:-9999px">{}</p>',
        "<noscript>{}</noscript>",
        "<template>{}</template>",
        "<dialog>{}</dialog>",
        "<details><summary></summary>{}</details>",
    ],
)
def test_what_the_markup_hides_is_hidden(hiding):
    markup = markup_of("<p>shown</p>" + hiding.format('<a href="/x">secret</a>'), URL)

    assert [link.visible for link in markup.links()] == [False]
    assert markup.texts() == ("shown", "secret")


@pytest.mark.parametrize(
    "showing",
    [
        '<p style="opacity:0.5">{}</p>',
        '<p style="visibility:hidden"><b style="visibility:visible">{}</b></p>',
        '<body style="display:none">{}',
        "<details open>{}</details>",
        "<div><template shadowrootmode=open>{}</template></div>",
    ],
)
def test_what_only_looks_hidden_is_shown(showing):
    markup = markup_of(showing.format('<a href="/x">word</a>'), URL)

    assert [link.visible for link in markup.links()] == [True]
    assert markup.texts() == ("word", "")


def test_links_resolve_as_in_a_browser_and_appear_once():
    links = links_in(
        """<a hidden href="a#one">menu</a><a href=" a#two ">body</a>
        <a href="?p=2"><img alt=Next></a>
        <a href="#top">up</a><a href="#/inbox">in</a><a href="mailto:a@site.test">mail</a><a>no</a>
        <a href="http://[">bad</a><map><area href="//cdn.test"></map>"""
    )

    assert {url: link.text for url, link in links.items() if link.visible} == {
        "https://site.test/news/a": "body",
        "https://site.test/news/today?p=2": "Next",
        "https://site.test/news/today?p=1#/inbox": "in",
        "https://cdn.test/": "",
    }
    assert len(links) == 4
    assert [*links_in('<base href="/old/"><a href="a">a</a>')] == ["https://site.test/old/a"]


def test_a_click_handler_is_a_scripted_link():
    links = links_in("""<div onclick="location='/x'">Go</div><a href="/y">y</a>""")

    assert {url[-1]: link.scripted for url, link in links.items()} == {"x": True, "y": False}


TAGS = ["p", "div hidden", "a href=/x", "table", "td", "svg", "title", "template", "details"]
TAGS += ["noscript", "select", "script", "frameset", "dialog", "iframe", "desc", "b hidden"]
PIECES = [*(f"<{tag}>" for tag in TAGS), *(f"</{tag.split()[0]}>" for tag in TAGS), "<!--c-->"]


@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_no_word_is_both_shown_and_hidden_whatever_the_nesting(pieces):
    markup = markup_of("".join(f"{piece} word{n} " for n, piece in enumerate(pieces)), URL)
    markup.links()

    found = [word for text in markup.texts() for word in text.split() if word.startswith("word")]

    assert len(found) == len(set(found))


@given(st.lists(st.text(" \n\t\xa0\u2003\u3000aé"), max_size=5))
def test_any_run_of_white_space_is_one_space(blocks):
    text, _ = Markup(Page("".join(f"<p>{block}</p>" for block in blocks))).texts()

    assert text.splitlines() == [" ".join(block.split()) for block in blocks if block.split()]
