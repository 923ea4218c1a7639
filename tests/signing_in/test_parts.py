import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.engine.html.page import Page
from pagequilt.records.sources import SignIn
from pagequilt_fetcher.answers import Loaded
from pagequilt_fetcher.cookie_jar import CookieJar
from pagequilt_fetcher.signing_in.forms import find_form
from pagequilt_fetcher.signing_in.password import Password

HOME = "https://example.com/a/b"


@given(
    st.text(st.characters(codec="utf-8"), max_size=12),
    st.sampled_from([str, html.escape, quote, quote_plus, lambda text: json.dumps(text)[1:-1]]),
)
def test_an_echoed_password_is_masked_however_it_is_written(middle, written):
    password = f"left{middle}right"
    page = Loaded(HOME, "text/html", f"<p>{written(password)}</p>".encode())

    masked = Password(SignIn(username="a", password=password), HOME).masked_page(page)

    assert masked.body == b"<p>********</p>"


def test_a_short_password_leaves_words_and_tags_whole():
    password = Password(SignIn(username="a", password="table"), HOME)

    assert password.masked("<table>tables, table</table>") == "<table>tables, ********</table>"


@pytest.mark.parametrize(
    ("attributes", "url", "is_sent"),
    [
        ("", "https://example.com/a/c", True),
        ("", "https://example.com/ab", False),
        ("; Path=/", "https://shop.example.com/", False),
        ("; Path=/; Domain=example.com", "https://shop.example.com/", True),
        ("; Path=/; Domain=com", "https://other.com/", False),
        ("; Secure", "http://example.com/a/b", False),
        ("; Max-Age=0", HOME, False),
        ("; Expires=Thu, 01 Jan 1970 00:00:01 GMT", HOME, False),
        ("; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:01 GMT", HOME, True),
    ],
)
def test_where_a_cookie_goes(attributes, url, is_sent):
    jar = CookieJar([HOME])
    jar.take(HOME, [f"sid=1{attributes}"])

    assert jar.header_for(url) == ("sid=1" if is_sent else "")


@pytest.mark.parametrize(
    ("markup", "found"),
    [
        ("<input name=u><input name=trap hidden><input name=p type=password>", ("u", "p", 0)),
        ("<input name=user><input name=firm><input name=p type=password>", ("user", "p", 0)),
        ("<input name=u><input name=p type=password><input name=otp_token>", ("u", "p", 1)),
        ("<div hidden><input name=u><input name=p type=password></div>", ("u", "p", 0)),
        ("<input name=email><button>Log in</button>", ("email", None, 0)),
        ("<input maxlength=1>" * 6, (None, None, 6)),
        ("<input name=email><button>Subscribe</button>", None),
        ("<input name=u><input name=p type=password><button>Create account</button>", None),
        ("<input name=u><input name=p type=password autocomplete=new-password>", None),
        ("<input name=code placeholder=Coupon>", None),
    ],
)
def test_which_fields_sign_in(markup, found):
    form = find_form(Page(f"<form method=post>{markup}</form>", HOME))

    assert found == (
        form
        and (
            form.username and form.username.name,
            form.password and form.password.name,
            len(form.code),
        )
    )
