from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from pagequilt.engine.html.page import Page, SelectorError, decode, for_parser

TAGS = ["div", "p", "td", "x-y", "o:p", "a.b", "é", "svg", "foreignObject", "html", "body", "table"]
IDS = ["a", "A", "b", "1", "a b", "", "-", "é", "a:b", 'q"']
pieces = st.one_of(
    st.sampled_from(TAGS).map("<{}>".format),
    st.sampled_from(TAGS).map("</{}>".format),
    st.tuples(st.sampled_from(TAGS), st.sampled_from(IDS)).map(lambda t: f"<{t[0]} id='{t[1]}'>"),
    st.sampled_from(["text", "<!-- note -->"]),
)
markup = st.lists(pieces, max_size=25).map("".join)


@given(st.sampled_from(["", "<!doctype html>"]), markup)
def test_a_selector_names_exactly_its_element(doctype, html):
    page = Page(doctype + html)
    for node in page.dom.css("*"):
        selector = page.selector_of(node)
        assert [found.mem_id for found in page.dom.css(selector)] == [node.mem_id]
        assert page.select(selector).mem_id == node.mem_id


@given(markup, st.lists(st.sampled_from(["div", "p", ""]), min_size=1, max_size=3), st.data())
def test_walking_a_path_agrees_with_the_css_engine(html, tags, data):
    places = st.sampled_from(
        [":nth-child(1)", ":nth-child(2)", ":nth-of-type(1)", ":nth-of-type(2)"]
    )
    selector = " > ".join(["body", *(tag + data.draw(places) for tag in tags)])
    page = Page(html)
    expected = page.dom.css(selector)
    if len(expected) == 1:
        assert page.select(selector).mem_id == expected[0].mem_id
    else:
        with pytest.raises(SelectorError):
            page.select(selector)


def test_selectors_are_readable():
    page = Page("<main><p>a</p><p>b</p></main><div id=side><ul><li>c</li></ul></div>")
    named = [page.selector_of(node) for node in page.dom.css("p, li")]
    assert named == [
        "body > main > p:nth-of-type(1)",
        "body > main > p:nth-of-type(2)",
        "#side > ul > li",
    ]


def test_a_selector_fits_a_parse_that_kept_the_byte_order_mark():
    body = "\ufeff<!doctype html><title>T</title><div>a</div><div>b</div>".encode()
    page = Page(decode(body))
    selector = page.selector_of(page.dom.css("div")[1])
    assert [node.text() for node in LexborHTMLParser(body.decode()).css(selector)] == ["b"]


@pytest.mark.parametrize(
    "copied",
    [
        "#t > tbody > tr > td",
        "  #t td\n",
        r"#\31 23 > table.md\:wide > tbody > tr:nth-child(1) > td",
        'document.querySelector("#\\\\31 23 > table > tbody > tr > td")',
        '//*[@id="t"]/tbody/tr/td',
        "/html/body/div[2]/table/tbody/tr[1]/td",
        "html body div table#t tbody tr td",
    ],
)
def test_what_a_browser_copies_is_understood(copied):
    page = Page("<div></div><div id=123><table id=t class=md:wide><tr><td>7</table></div>")
    assert page.select(copied).text() == "7"


@pytest.mark.parametrize(
    ("selector", "cause"),
    [("p", "2 elements"), ("ul", "nothing"), ("p >", "valid"), ("", "valid"), ("//p[", "valid")],
)
def test_a_bad_selector_is_refused_with_its_cause(selector, cause):
    with pytest.raises(SelectorError, match=cause):
        Page("<p>a<p>b").select(selector)


def test_every_one_of_many_rows_is_named_and_found():
    page = Page(f"<table>{'<tr><td>x' * 5000}</table>")
    rows = page.dom.css("tr")
    selectors = [page.selector_of(row) for row in rows]
    assert len(set(selectors)) == 5000
    assert page.select(selectors[-1]).mem_id == rows[-1].mem_id


def test_a_shadow_root_is_content():
    page = Page(
        "<div><template shadowrootmode=open><b>Price</b> <slot></slot></template>9.99</div>"
    )
    assert page.outline.text_of(page.outline.index_of(page.select("div"))) == "Price 9.99"


def test_slots_are_filled_as_a_browser_fills_them():
    shadow = "<slot name=top>unused</slot><slot name=none>fallback</slot><slot></slot>"
    inner = "<x-b><template shadowrootmode=closed>[ <slot></slot> ]</template>nested</x-b>"
    light = "<i>rest</i><u slot=top>first</u><s slot=lost>unshown</s>"
    page = Page(f"<x-a><template shadowrootmode=open>{shadow}{inner}</template>{light}</x-a>")
    assert page.outline.text_of(0) == "first fallback rest [ nested ]"


def test_selectors_beside_a_shadow_root_fit_the_page_as_written():
    html = "<x-a><template shadowrootmode=open><p>in</p><slot></slot></template><p>1<p>2</x-a>"
    page = Page(html)
    for node in page.dom.css("*"):
        assert page.select(page.selector_of(node)).mem_id == node.mem_id
    last = page.selector_of(page.dom.css("p")[-1])
    assert [node.text() for node in LexborHTMLParser(html).css(last)] == ["2"]


def test_a_page_is_decoded_wherever_it_is_cut():
    body = b'<!doctype html><title>Tea</title><!-- a --><META name=a><meta charset="utf-8"><p>Tea'
    for end in range(body.index(b"<!--"), len(body)):
        assert Page(decode(body[:end])).select("title").text() == "Tea"


def test_bytes_that_go_to_the_parser_as_sent_are_the_decoded_page():
    pieces = [b"<p>a", "é€😀\ufffd".encode(), "ü".encode(), b"\xef\xbb\xbf", b"\xff\xfe", b"\0"]
    pieces += [b"\xe2\x82", b"\xed\xa0\x80", b"\xc0\xaf", b"<meta", b"<a/>", b"\r\n", b"\x1b$B"]
    pieces += [b"<meta charset=utf-8>", b"<meta charset=latin1>", b"<meta charset=utf-16>"]
    types = [None, "text/html; charset=utf-8", "text/html; charset=gbk", "application/xhtml+xml"]
    random, as_sent = Random(0), 0
    for _ in range(5000):
        body, type = b"".join(random.choices(pieces, k=random.randint(0, 4))), random.choice(types)
        html, text = for_parser(body, type), decode(body, type)
        assert html in (text, text.encode()), (body, type)
        as_sent += isinstance(html, bytes)
    assert as_sent > 500
