import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.crawls.policy import Policy, in_scope, matches
from pagequilt.crawls.traps import trap_in
from pagequilt.engine.content.targets import link_target
from pagequilt.web.canonical import canonical
from pagequilt.web.urls import resolve
from pagequilt_crawler.relevance import Topic
from pagequilt_crawler.sitemaps import read_sitemap

SITE = "https://site.test"
TOKEN = "9f86d081884c7d659a2feaa0c55ad015"


def key(path):
    return canonical(SITE + path).key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/a#top", "/a"),
        ("/a?", "/a"),
        ("/a?x=1&y=2", "/a?y=2&x=1"),
        ("/%7Eme/%c3%a9", "/~me/%C3%A9"),
        ("/a?utm_source=mail&id=3&fbclid=x&gclid=y&msclkid=z", "/a?id=3"),
        (f"/a?sid={TOKEN}", "/a"),
        (f"/a?session_id={TOKEN}&p=2", "/a?p=2"),
        ("/a?PHPSESSID=abc", "/a"),
        ("/a;jsessionid=ABC?p=2", "/a?p=2"),
        ("/(S(lit3py55t21z5v55))/a", "/a"),
    ],
)
def test_spellings_of_one_page_share_a_key(one, other):
    assert key(one) == key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/a", "/a/"),
        ("/a", "/A"),
        ("/a%2Fb", "/a/b"),
        ("/a?x=1&x=2", "/a?x=2&x=1"),
        ("/story?sid=12", "/story?sid=13"),
        ("/talks?session=keynote", "/talks?session=closing"),
        ("/talks?session=spring2027", "/talks?session=autumn2027"),
        ("/#/inbox", "/#/sent"),
    ],
)
def test_different_pages_keep_different_keys(one, other):
    assert key(one) != key(other)


@pytest.mark.parametrize(
    "noise",
    [
        f";sessionid={TOKEN}",
        "?srsltid=AfmBOoq1",
        "?jsessionid=abc",
        f"?sess_id={TOKEN}",
        "?mtm_campaign=spring&gad_source=1",
    ],
)
def test_tracking_and_sessions_are_the_same_link_to_events_and_to_a_crawl(noise):
    assert canonical(f"{SITE}/a{noise}")[:2] == (f"{SITE}/a", f"{SITE}/a")
    assert link_target(f"{SITE}/a{noise}") == link_target(f"{SITE}/a")


@pytest.mark.parametrize(
    "query",
    [
        f"utm_source=mail&expires=1767225600&signature={TOKEN}",
        f"X-Amz-Date=20270101T000000Z&X-Amz-Signature={TOKEN}",
        f"csrf_token={TOKEN}",
        "_=1767225600123",
    ],
)
def test_what_a_site_may_need_is_sent_but_names_no_other_page(query):
    url = f"{SITE}/a?id=1&{query}"
    assert canonical(url)[:2] == (url, f"{SITE}/a?id=1")
    assert link_target(url) == link_target(f"{SITE}/a?id=1")


@pytest.mark.parametrize("query", [f"page_token={TOKEN}", "ref=main", "sig=storage", "pk_id=7"])
def test_a_crawl_keeps_a_parameter_that_may_name_a_page(query):
    assert canonical(f"{SITE}/a?{query}")[:2] == (f"{SITE}/a?{query}",) * 2


PARAMETERS = st.tuples(
    st.sampled_from(["id", "sid", "sess", "sig", "nonce", "exp", "ref", "utm_x", "cfid", "gclid"]),
    st.sampled_from(["", "7", "main", "1767225600", TOKEN]),
).map("=".join)


@given(st.lists(PARAMETERS).map("&".join))
def test_whatever_a_crawl_ignores_events_ignore_too(query):
    url = f"{SITE}/a?{query}"
    assert link_target(canonical(url).key) == link_target(url)


@given(
    st.lists(st.sampled_from([*"ab1/?&=#!%;", "%41", "%2f", "utm_x", "sid", "sig", TOKEN])).map(
        "".join
    )
)
def test_the_canonical_url_is_its_own_canonical_url(path):
    first = canonical(resolve(SITE, f"/p{path}"))
    assert canonical(first.url)[:2] == first[:2]


@pytest.mark.parametrize(
    ("scope", "url", "expected"),
    [
        ("site", "http://www.site.test/x", True),
        ("site", "https://site.test:8443/x", False),
        ("site", "https://blog.site.test/", False),
        ("subdomains", "https://blog.site.test/", True),
        ("subdomains", "https://notsite.test/", False),
        ("folder", "https://site.test/docs/a/b", True),
        ("folder", "https://site.test/docs-old/", False),
        ("any", "https://else.test/", True),
        ("any", "https://me:secret@else.test/", False),
    ],
)
@pytest.mark.parametrize("root", ["/docs", "/docs/", "/docs/index.html?x=/y/"])
def test_scope(root, scope, url, expected):
    assert in_scope(url, Policy((SITE + root,), scope)) is expected


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("/docs/", "/docs/a", True),
        ("/docs/", "/old/docs/a", False),
        ("docs/", "/old/docs/a", True),
        ("*.php$", "/a.php", True),
        ("*.php$", "/a.php?x", False),
        ("?sort=", "/a?sort=up", True),
        ("?sort=", "/resort=up", False),
        ("f[0]=", "/a?f%5B0%5D=red", True),
        ("/νέα/*", "/%CE%BD%CE%AD%CE%B1/1", True),
        ("https://site.test/a", "/a/b", True),
        ("*a" * 40 + "b", "/" + "a" * 2000, False),
    ],
)
def test_patterns(pattern, path, expected):
    assert matches(pattern, SITE + path) is expected


@pytest.mark.parametrize(
    ("path", "trap"),
    [
        ("/a/a/a/a/", "repeating-path"),
        ("/x/y/x/y/x/y/x/y", "repeating-path"),
        ("/in?next=%2Fin%3Fnext%3D%252Fin%253Fnext%253D%25252Fin", "repeating-path"),
        ("/" + "x" * 2000, "long-url"),
        ("/tiles/0/0/0/0", ""),
        ("/django/django/tree/main/django", ""),
    ],
)
def test_traps_that_a_url_gives_away(path, trap):
    assert trap_in(SITE + path) == trap


def test_sitemaps_are_read_as_sites_write_them():
    xml = """\ufeff<?xml version="1.0"?><urlset>
        <url><loc> https://site.test/a?x=1&amp;y=2&copy=3 </loc>
          <image:image><image:loc>https://site.test/a.png</image:loc></image:image></url>
        <url><sm:loc><![CDATA[https://site.test/b?x&y]]></sm:loc></url>""".encode()
    expected = ([f"{SITE}/a?x=1&y=2&copy=3", f"{SITE}/b?x&y"], False)

    assert read_sitemap(xml) == read_sitemap(gzip.compress(xml)) == expected
    assert read_sitemap(b"https://site.test/a\r\n\r\n") == ([f"{SITE}/a"], False)
    assert read_sitemap(b"<sitemapindex><sitemap><loc>/s.xml</loc>") == (["/s.xml"], True)


def test_keywords_match_by_stem_and_without_stop_words():
    topic = Topic(("the running of horses",), "english")

    assert topic.score("A horse runs") > topic.score("Horses") > 0
    assert topic.score("The best of the rest") == 0
    assert Topic(("computer",), "english").score("computers") > 0
    assert Topic(("καιρός",), "greek").score("του καιρού") > 0
