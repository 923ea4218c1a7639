"""`render=auto`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt_fetcher.browser import Redirect, Rendered
from pagequilt_fetcher.browser_need import lacks_what_visitor_sees, may_need_browser

URL = "https://shop.test/kettle"
PAGE = "<h1>Kettle</h1><p>Holds 2 litres. Rated 5 of 5.</p><p>Price: <b>{price}</b></p>{more}"
SUN, RAIN = '<svg><circle r="5"/></svg>', '<svg><path d="M8 19v2"/></svg>'
ANALYTICS = """
    <script async src="https://www.googletagmanager.com/gtag/js?id=G-1"></script>
    <script>window.dataLayer = window.dataLayer || [];
    function gtag(){dataLayer.push(arguments)} gtag('js', new Date());</script>
    <noscript><iframe src="https://www.googletagmanager.com/ns.html"></iframe></noscript>"""


def page(price="", more=""):
    return PAGE.format(price=price, more=more)


def rendered(html, *redirects):
    return Rendered(html=html, url=URL, status=200, headers={}, redirects=redirects)


@pytest.mark.parametrize(
    "markup",
    [
        "",
        ANALYTICS,
        '<script type="application/ld+json">{"html": "<script src=x>"}</script>',
        "<script>var config = {lang: 'en'};</script>",
        "<meta http-equiv=refresh content=300>",
    ],
)
def test_a_page_that_cannot_change_itself_needs_no_trial(markup):
    assert not may_need_browser(page(more=markup).encode())


@pytest.mark.parametrize(
    "markup",
    [
        "<SCRIPT\nSRC=/app.js></SCRIPT>",
        "<script src='/x.js?from=//googletagmanager.com'></script>",
        "<script>document.write(1)</script>",
        "<script>out.textContent = 1</script>",
        "<script>location = '/next'</script>",
        "<script type=module>import './app.js'</script>",
        "<script>start()</script>",
        "<script>track('//google-analytics.com'); fetch('/price').then(show)</script>",
        "<iframe src=/widget></iframe>",
        "<iframe srcdoc='<p>Hello'></iframe>",
        "<frameset><frame src=a></frameset>",
        "<meta content='0;URL=/next' http-equiv='Refresh'>",
        "<body onload=start()>",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_any_other_page_gets_one(markup, encoding):
    assert may_need_browser(page(more=ANALYTICS + markup).encode(encoding))


@pytest.mark.parametrize(
    ("served", "shown"),
    [
        ("<div id=root></div>", page()),
        (page("Loading"), page("9.99")),
        (page(), page("5")),
        (page(), page("Sold out")),
        (page(more="<p hidden>Only today</p>"), page(more="<p>Only today</p>")),
        (page(), page(more='<div data-frame="https://w.test/"><p>Rain later</p></div>')),
        (page(), page(more="<ul><li>18:45 Leeds 18:52 York</ul>")),
        (page(), page(more="<table><tr><td>18:45<td>18:52<td>19:10</table>")),
        (page(), page(more='<img src="https://shop.test/chart.png">')),
        (page(), page(more=f"<a href=/a>{SUN}</a><a href=/b>{RAIN}</a>")),
        (page(more="<p></p>"), page(more=f"<p>{SUN}</p>")),
        (page(more=RAIN), page(more=SUN)),
        (page(more="<a href=/w>21°</a>"), page(more=f"<a href=/w><i>{SUN}</i>21°</a>")),
        (page(), page(more='<img src="https://shop.test/icons/sun.svg">')),
        (page(), page(more="<p>Chocolate cookies are back</p>")),
        (page(), f'<div class="has-ads">{page("9.99")}</div>'),
        (
            "<p>Rate",
            "<div><p>Rate <b>1.07</b></p><div>We use cookies. <a href=/ok>OK</a></div></div>",
        ),
    ],
)
def test_missing_content_needs_the_browser(served, shown):
    assert lacks_what_visitor_sees(served, rendered(shown))


@pytest.mark.parametrize(
    "added",
    [
        "",
        "<p hidden>Tracking 123</p>",
        '<img src="https://t.test/p.png" width=1>',
        '<div class="ad-slot"><a href="https://x.test">Buy shoes now</a></div>',
        '<div data-frame="https://ads.doubleclick.net/x">Buy shoes now</div>',
        "<div><p>We use cookies to improve this site.</p><button>Accept all</button></div>",
        "<div><h2>Hello</h2><p>This site uses cookies.</p><a href=/ok>Got it</a></div>",
        f"<a href=/a>Kettle{SUN}</a><a href=/b>Holds{SUN}</a><button>{RAIN}</button>",
        f"<a href='https://shop.test/kettle#price'>{SUN}</a>",
        "<div role=dialog>Join our newsletter</div>",
        "<p>It is now 12:04:59</p>",
        "<p>1798915528000</p>",
        "<p>Sat Jan 02 2027 18:45:28 GMT+0000 (Coordinated Universal Time)</p>",
        "<time>3 hours ago</time>",
        "<button>Copy</button><a href='https://shop.test/kettle#'>Back to top</a>",
        "<nav><a href=/>Kettle</a><span>Holds</span> <span>2 litres</span></nav>",
    ],
)
def test_what_scripts_add_to_any_page_does_not(added):
    assert not lacks_what_visitor_sees(page("9.99"), rendered(page("9.99", added)))


def test_a_figure_after_words_that_a_stylesheet_hides_was_there_all_along():
    teaser = "<a>Ferry delayed <span {}>comments</span> <b>{}</b></a><p>Route 23</p>"

    assert not lacks_what_visitor_sees(teaser.format("", 84), rendered(teaser.format("hidden", 84)))
    assert lacks_what_visitor_sees(teaser.format("", ""), rendered(teaser.format("hidden", 23)))


def test_a_picture_is_known_however_its_address_is_spelt():
    shown = rendered('<img src="https://shop.test/gro%C3%9F.jpg">')

    assert not lacks_what_visitor_sees('<img data-src="groß.jpg">', shown)


def test_only_a_redirect_that_http_cannot_follow_needs_it():
    def lacks(by):
        return lacks_what_visitor_sees(page(), rendered(page(), Redirect(URL + "/old", 200, by)))

    assert [lacks(by) for by in ("http", "refresh", "script")] == [False, True, True]


@given(st.lists(st.sampled_from(["<p>", "</p>", "<b>", "<i hidden>", "</i>", "<td>"]) | st.text()))
def test_a_page_that_scripts_left_alone_never_needs_it(pieces):
    html = "".join(pieces)

    assert not lacks_what_visitor_sees(html, rendered(html))


def test_a_slide_that_hides_only_its_back_is_content():
    slide = page(more="<div style='backface-visibility:hidden'>Sold out until spring</div>")

    assert lacks_what_visitor_sees(page(), rendered(slide))


def test_text_that_a_sheet_hides_until_a_script_shows_it_needs_the_browser():
    served = page("9.99", "<style>.later{display:none}</style><p class=later>Only two left</p>")

    assert lacks_what_visitor_sees(served, rendered(page("9.99", "<p>Only two left</p>")))


def test_a_sheet_that_nobody_could_get_is_no_reason_for_the_browser():
    html = page("9.99", "<link rel=stylesheet href=/a.css><p class=hidden>Only two left</p>")

    assert not lacks_what_visitor_sees(html, rendered(html))
