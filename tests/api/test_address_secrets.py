"""A secret in a source's address reaches nobody but its owner."""

import logging
import re
from html import unescape
from urllib.parse import quote, unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.monitoring.logs import JsonFormatter, TextFormatter
from pagequilt_composer.sources.address_secrets import Redactor
from tests.support.site import document
from tests.support.waiting import eventually

SECRET = "k3Xq9ZpL2mVb7Tw1"
SITE = "https://example.com"


@pytest.mark.parametrize(
    ("address", "link", "shown"),
    [
        ("/private?token=X", "/private?token=X#top", "/private#top"),
        ("/private?token=X", "/item?id=3&token=X", "/item?id=3"),
        ("/private?token=X", "/item?token=renewed", "/item"),
        ("/private?token=X", "/in?next=%2Fprivate%3Ftoken%3DX&lang=en", "/in?lang=en"),
        ("/list?u=swordfish&page=2", "/list?u=swordfish&page=2", "/list?page=2"),
        ("/list?_sort_desc=day", "/list?_sort_desc=day", "/list?_sort_desc=day"),
        ("/list?u=swordfish", "/share?url=https%3A%2F%2Fa%2Flist%3Fu%3Dswordfish", "/share"),
        (f"/s/{SECRET}/list", f"/s/{SECRET}/item?id=3", "/s/"),
        (f"/cal/{SECRET}.ics", f"/print?of={SECRET}", "/print"),
        (f"/?{SECRET}", f"/?{SECRET}", "/"),
        (f"/#/board/{SECRET}", f"/#/board/{SECRET}/card", "/"),
        ("/a;jsessionid=0A1B2C3D4E5F6071", "/b;jsessionid=0A1B2C3D4E5F6071", "/"),
        ("/token/opensesame", "/token/opensesame/more", "/token/"),
        (
            "/w/550e8400-e29b-41d4-a716-446655440000",
            "/w/550e8400-e29b-41d4-a716-446655440000",
            "/w/",
        ),
        # What is no secret stays.
        ("/iphone-15-pro-max-256gb/reviews", "/iphone-15-pro-max-256gb/reviews#new", None),
        ("/dp/B08N5WRWNW", "/dp/B08N5WRWNW/offers", None),
        (
            "/news?author=ada&q=open+source&forum=12",
            "/news?author=ada&q=open+source&forum=12",
            None,
        ),
        ("/list?board=general", "/read?board=general&no=7", None),
        (
            "/wiki/%D0%9C%D0%BE%D1%81%D0%BA%D0%B2%D0%B0",
            "/wiki/%D0%9C%D0%BE%D1%81%D0%BA%D0%B2%D0%B0",
            None,
        ),
        ("/private?token=X", "/Xmas?q=X&&", "/Xmas?q=X"),
    ],
)
def test_a_link_loses_only_what_may_be_secret(address, link, shown):
    assert Redactor([SITE + address]).link(SITE + link) == SITE + (shown or link)


@given(
    st.text("abcXYZ019+/=&%' é", min_size=3, max_size=20).map("Zq7{}".format),
    st.sampled_from(["token", "api_key", "X-Amz-Signature", "password"]),
    st.sampled_from(["{own}#top", "/a?to={nested}", "/a/{value}/b", "/?x={value}", "/#{value}"]),
)
def test_a_secret_is_gone_however_a_link_carries_it(secret, name, form):
    value = quote(secret, safe="")
    own = f"/private?{name}={value}"
    link = SITE + form.format(own=own, value=value, nested=quote(own, safe=""))
    redactor = Redactor([SITE + own])

    for shown in (redactor.link(link), redactor.text(f"See {link} or type {secret}")):
        assert "Zq7" not in unquote(unquote(shown))


def notices(address, *more):
    links = ["#top", "?page=2", "notice", f"/in?next={quote(address, safe='')}", address, *more]
    rows = [
        f"<li><img src='{address}&amp;picture={n}'><a href='{link}'>Notice {n} of the board</a>"
        for n, link in enumerate(links)
    ]
    return document(
        f"<div id=board><h2>Board</h2><ul>{''.join(rows)}<li><a href=/open>An open notice</a></ul>"
        f"</div><p id=footer title='{address}'>You are at {address}</p>"
    )


@pytest.mark.parametrize("kind", ["query", "path", "redirect", "former"])
async def test_no_visitor_feed_or_channel_learns_it(kind, quilt, stranger, site, other_site):
    address = f"/s/{SECRET}/list?a=1" if kind == "path" else f"/private?token={SECRET}"
    path = address.partition("?")[0]
    site.publish(notices(address), path)
    url = site.redirect("/start", address) if kind == "redirect" else site.origin + address
    source = await quilt.add_source(url)
    blocks = [await quilt.pin(source, selector) for selector in ("#board", "#footer")]
    page = await quilt.post("/v1/pages", {"components": blocks})
    key = (await quilt.post(f"/v1/pages/{page['id']}/links"))["key"]
    scopes = [{"page_id": page["id"]}, *({"component_id": id} for id in blocks)]
    feeds = [(await quilt.post("/v1/feeds", scope))["url"] for scope in scopes]
    channel = {"name": "Team", "url": other_site.publish("", "/chat").replace("http", "json")}
    target = await quilt.post("/v1/notification-targets", channel)
    await quilt.post("/v1/subscriptions", {"target_id": target["id"]})
    site.publish(notices(address, f"/new?token={SECRET}"), path)
    await quilt.refresh(source)
    message = (await eventually(lambda: other_site.requests_for("/chat")))[0].body.decode()
    if kind == "former":
        await quilt.call("PATCH", f"/v1/sources/{source}", {"url": f"{site.origin}/gone"})

    view = await stranger.get(f"/v1/pages/{page['id']}", key=key)
    tiles = [tile["tile_url"] for tile in view["tiles"]]
    paths = [*tiles, *feeds, f"/p/{page['id']}?key={key}", f"{tiles[0]}&style=reading"]
    answers = [(await stranger.api.get(each)).raise_for_status().text for each in paths]

    assert [text for text in (*answers, str(view), message) if SECRET in text] == []
    assert f'href="{site.origin}/open"' in answers[0] and "You are at" in answers[1]
    assert f'href="{site.origin}/open"' in answers[2]
    own = (await quilt.api.get((await quilt.component(blocks[0]))["tile_url"])).text
    assert f"{site.origin}{address}#top" in map(unescape, re.findall('href="(.*?)"', own))


async def test_a_redirect_does_not_carry_it_to_another_site(quilt, site, other_site):
    site.redirect("/logo.png", other_site.publish(b"", "/logo.png", content_type="image/png"))
    site.publish(document("<div id=logo><img src=/logo.png>Our logo</div>"), "/private")

    await quilt.pin(await quilt.add_source(f"{site.origin}/private?token={SECRET}"), "#logo")

    request, *_ = await eventually(lambda: other_site.requests_for("/logo.png"))
    assert request.headers["referer"] == site.url


@pytest.mark.parametrize("formatter", [JsonFormatter("fetcher"), TextFormatter()])
def test_a_log_names_only_the_site(formatter):
    error = ValueError(f"cannot parse 'mailtos://ada:{SECRET}@example.com'")
    record = logging.makeLogRecord(
        {
            "msg": "%s failed",
            "args": (f"{SITE}/?t={SECRET}",),
            "exc_info": (ValueError, error, None),
        }
    )

    line = formatter.format(record)

    assert SECRET not in line
    assert f"{SITE}/... failed" in line and "mailtos://example.com" in line
