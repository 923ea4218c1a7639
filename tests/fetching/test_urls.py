from contextlib import suppress

import pytest
from ada_url import URL, check_url
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.errors import InputError
from pagequilt.web.urls import may_get_secrets, origin_of, read_typed_url
from pagequilt_fetcher.sites import is_listed, site_of


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("Example.com/news", "https://example.com/news"),
        ("  https://example.com/a b \n", "https://example.com/a%20b"),
        ("\u00a0<HTTP://Example.com:80>\u200b", "http://example.com/"),
        ("bücher.example/straße", "https://xn--bcher-kva.example/stra%C3%9Fe"),
        ("example.com:8080/x", "http://example.com:8080/x"),
        ("127.0.0.1/x", "http://127.0.0.1/x"),
        ("localhost:3000", "http://localhost:3000/"),
        ("//example.com", "https://example.com/"),
        ("https:\\\\example.com\\a", "https://example.com/a"),
        ("example.com/a?b=c:d#top", "https://example.com/a?b=c:d"),
        ("example.com/#/inbox", "https://example.com/#/inbox"),
    ],
)
def test_url_is_read_as_an_address_bar_would(typed, url):
    assert read_typed_url(typed) == url


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (" ", "empty"),
        ("not a url", "not a valid URL"),
        ("http://", "not a valid URL"),
        ("ftp://example.com/", "not ftp"),
        ("javascript:alert(1)", "not javascript"),
        ("https://me:secret@example.com/", "password"),
        ("https://example.com/" + "a" * 9000, "longer than"),
    ],
)
def test_unusable_url_is_refused_with_its_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        read_typed_url(typed)


@given(st.sampled_from(["", "http://", "a.example/", "https://a.example/?"]), st.text(max_size=20))
def test_any_text_is_refused_or_read_into_a_form_that_stays(start, rest):
    url = None
    with suppress(InputError):
        url = read_typed_url(start + rest)
    assert url is None or read_typed_url(url) == url


def test_subdomains_share_a_site_unless_the_suffix_is_public():
    assert site_of("https://a.news.example.co.uk") == site_of("http://example.co.uk:81")
    assert site_of("https://a.github.io") != site_of("https://b.github.io")


def test_blocklist_covers_subdomains_and_not_look_alikes():
    assert is_listed("https://www.example.com./", ["example.com"])
    assert not is_listed("https://notexample.com/", ["example.com"])


@pytest.mark.parametrize(
    ("source", "reached", "gets_them"),
    [
        ("http://example.com/", "https://www.example.com/home", True),
        ("https://example.com/", "http://example.com/", False),
        ("https://example.com/", "https://users.example.com/", False),
        ("https://example.com/", "https://example.com:8443/", False),
    ],
)
def test_secrets_stay_with_their_origin(source, reached, gets_them):
    assert may_get_secrets(source, reached) is gets_them


@given(st.sampled_from(["http://a.test", "https://a.test:443", "http://1.2"]), st.text("a@:/\\?#8"))
def test_the_origin_is_that_of_the_whole_url(start, rest):
    if check_url(url := start + rest):
        assert origin_of(url) == URL(url).origin
