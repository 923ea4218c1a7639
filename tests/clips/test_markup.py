import re

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.engine.clipping import Markup, allowed, clip, clip_whole_page
from pagequilt.engine.clipping.markup import relink
from pagequilt.engine.clipping.plain import plain_html
from pagequilt.engine.html.page import Page

URL = "https://site.test/news/today/"
PLACEHOLDER = "data:image/gif;base64,R0lGODlhAQABAAAAACw="


def cut(html, selector="#b"):
    page = Page(f"<!doctype html>{html}", URL)
    return clip(page, page.select(selector))


def test_urls_resolve_as_they_did_in_the_browser():
    markup = cut('<p id=b><img src="./a.png"><img src="//cdn.test/b.png"><a href="?p=2&q">2</a>')

    assert markup.assets == (f"{URL}a.png", "https://cdn.test/b.png")
    assert f'href="{URL}?p=2&amp;q" target="_blank" rel="noopener noreferrer"' in markup.html


def test_urls_follow_the_base_element():
    markup = cut('<base href="/static/"><p id=b style="background:url(a.png)">')

    assert markup.assets == ("https://site.test/static/a.png",)


@pytest.mark.parametrize(
    "image",
    [
        f'<img src="{PLACEHOLDER}" data-src="/real.jpg">',
        '<img src="/blur.jpg" data-lazy-src="/real.jpg">',
        '<img src="/real.jpg" data-lazy="true">',
        '<img data-srcset="/small.jpg 200w, /real.jpg 900w, /huge.jpg 3000w">',
        '<img src="/x.jpg" sizes="(min-width:9in) 9vw, 90px" srcset="/real.jpg 200w,/x.jpg 900w">',
        '<img src="/real.jpg" srcset="/dense.jpg 2x">',
        f'<img src="{PLACEHOLDER}"><noscript><img src="/real.jpg"></noscript>',
        '<img data-src="/real.jpg"><noscript><img src="/real.jpg"></noscript>',
        '<img src="/real.jpg"><img src="/count.gif" width=1 height=1>',
        '<picture><source media="(max-width: 600px)" srcset="/phone.jpg"><source type="image/jxl" '
        'srcset="/a.jxl"><source srcset="/real.jpg"><img src="/old.jpg"></picture>',
    ],
)
def test_the_real_image_is_shown_once(image):
    markup = cut(f"<div id=b>{image}</div>")

    assert markup.assets == ("https://site.test/real.jpg",)
    assert markup.html.count("<img") == 1


def test_a_srcset_url_may_hold_commas():
    markup = cut('<p id=b><img srcset="/c_fill,w_900/a.jpg 900w, /c_fill,w_90/a.jpg 90w">')

    assert markup.assets == ("https://site.test/c_fill,w_900/a.jpg",)


@pytest.mark.parametrize(
    ("html", "plain"),
    [
        (
            "<table><tr><td>1<tr id=b><td>2<td>3</table>",
            "<table><tbody><tr><td>2</td><td>3</td></tr></tbody></table>",
        ),
        ("<ul><li>a<li id=b>b</ul>", "<ul><li>b</li></ul>"),
        ("<ol start=4><li>a<li id=b>b</ol>", '<ol><li value="5">b</li></ol>'),
        ("<div id=b hidden style='display: none'>a<i hidden>b</i></div>", "<div>a</div>"),
        ("<pre id=b>\n\n&lt;b&gt;</pre>", "<pre>\n\n&lt;b&gt;</pre>"),
        ("<body id=b class=c>all", "<div>all</div>"),
        ("<title id=b>A & B</title><p>not this", "<div>A &amp; B</div>"),
        (
            "<div id=b><template shadowrootmode=open><b>Price</b> <slot></slot></template>9.99",
            "<div><b>Price</b> <span>9.99</span></div>",
        ),
    ],
)
def test_a_picked_element_stands_by_itself(html, plain):
    assert plain_html(cut(html)) == plain


def test_an_icon_comes_with_the_definitions_that_it_uses():
    markup = cut(
        '<svg hidden><linearGradient id=g /><symbol id=i><path fill="url(#g)"/></symbol>'
        '<symbol id=unused /></svg><p id=b><svg><use href="#i"/></svg>'
    )

    assert re.findall(r' id="([\w-]+)"', plain_html(markup)) == ["pq-i", "pq-g"]


def test_tokens_and_scripts_that_differ_on_each_fetch_leave_the_clip_the_same():
    def fetched(n):
        return cut(
            f"<p>{n}</p><form id=b><input type=hidden value={n}><script nonce={n}>{n}</script>Go"
        )

    assert msgspec.json.encode(fetched(1)) == msgspec.json.encode(fetched(2))
    assert msgspec.json.decode(msgspec.json.encode(fetched(1)), type=Markup) == fetched(1)


def test_a_block_nested_thousands_deep_is_clipped():
    assert "deep" in cut(f"<div id=b>{'<font>' * 3000}deep").html


@pytest.mark.parametrize("style", [r"content:'\d800';\d800:0", "a:url(a)" + "(" * 5000])
def test_a_broken_style_attribute_costs_only_itself(style):
    assert b"text" in msgspec.json.encode(cut(f'<p id=b style="{style}">text'))


def test_text_that_looks_like_an_asset_is_left_alone():
    text = """ src="https://a.test/x" url('https://a.test/x')"""
    markup = cut(f"<p id=b title='{text[:24]}'>{text}")

    assert relink(markup.html, lambda _: "/copy") == markup.html


PIECES = (
    *(f"<{tag}>" for tag in ("svg", "math", "table", "select", "textarea", "noscript", "style")),
    *(f"<{tag}>" for tag in ("mtext", "desc", "foreignObject", "form", "xmp", "title", "p", "td")),
    *("</svg>", "</textarea>", "</noscript>", "</style>", "</p>", "</form>", "<!--", "-->", '"'),
    "<script>run()</script>",
    "&lt;img src=//out.test/ onerror=run()&gt;",
    "<img src=//out.test/a onerror=run() srcset='//out.test/b 900w'>",
    "<a href=' java\tscript:run()' ping=//out.test/>",
    "<a href=data:text/html,x target=_top>",
    "<i title='</textarea></noscript><img src=//out.test/ onerror=run()>'>",
    "<iframe src=//out.test/ srcdoc=x></iframe>",
    "<object data=//out.test/>",
    "<video src=//out.test/ poster=//out.test/ autoplay>",
    "<input type=image src=//out.test/ formaction=//out.test/ autofocus>",
    "<meta http-equiv=refresh content=0><base target=_top><link rel=preload href=//out.test/>",
    "<image href=//out.test/ />",
    "<use xlink:href=//out.test/#a />",
    "<set attributeName=href to=javascript:run() />",
    "<rect fill='url(//out.test/)' filter='\\75rl(//out.test/)'/>",
    "<b background=//out.test/a.png style='background:u\\72l(//out.test/)'>",
    "<b style='background:image-set(\"//out.test/\" 1x);color:red'>",
    "<b style='a:url(x);background:u/**/rl(//out.test/)'>",
)
SOUP = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@given(SOUP)
def test_nothing_active_survives_however_it_is_nested(soup):
    page = Page(f"<div id=b>{soup}", URL)
    markup = clip(page, page.select("#b"))

    for html in (markup.html, plain_html(markup), clip_whole_page(page).html):
        for node in Page(relink(html, lambda _: "/copy")).dom.css("body *"):
            assert node.tag.lower() in allowed.TAGS | {"template", "pq-form"}
            for name, value in node.attributes.items():
                assert not name.startswith("on")
                assert name not in ("ping", "formaction", "srcdoc", "autofocus", "background")
                if name == "href":
                    assert value.startswith(allowed.LINK_SCHEMES)
                elif name != "title":
                    assert "out.test" not in (value or "").replace("u/**/rl(//out.test/)", "")


@given(SOUP)
def test_every_element_of_the_whole_page_names_one_in_the_snapshot(soup):
    page = Page(soup, URL)

    for node in Page(clip_whole_page(page).html).dom.css("[data-pq-selector]"):
        selector = node.attributes["data-pq-selector"]
        assert page.selector_of(page.select(selector)) == selector
