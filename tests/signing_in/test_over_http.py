import base64
import json
import logging
from html import escape
from urllib.parse import quote_plus

import pytest

from pagequilt.blobs.compression import unpack
from pagequilt.encryption import Keyring, new_key
from pagequilt.records.site_sessions import SiteSession
from pagequilt.records.sources import Source
from pagequilt_fetcher.pacing import NotYetError
from pagequilt_fetcher.signing_in.attempts import Attempts
from pagequilt_launcher.stored_secrets import reencrypt_all
from tests.signing_in.club import FIELDS, NAME, PASSWORD, SIGN_IN, TOTP, cookies_of, redirect
from tests.support.quilt import quilt_in_process
from tests.support.site import Answer, document
from tests.support.waiting import eventually


async def problem_of(quilt, source):
    return ((await quilt.source(source))["problem"] or {}).get("code")


async def test_a_live_session_costs_one_request_and_an_ended_one_no_event(quilt, club):
    source = await quilt.add_source(club.url, sign_in=SIGN_IN)
    tab, body = await quilt.pin(source, "#tab"), await quilt.pin(source, "body")
    club.site.requests.clear()
    await quilt.refresh(source)
    assert [request.path for request in club.site.requests] == ["/account"]

    club.sessions.clear()
    assert (await quilt.refresh(source))["state"] == "ok"
    assert len(club.tries) == 2
    assert await quilt.events(source) == []

    club.sessions.clear()
    club.balance = "£20.00"
    await quilt.refresh(source)
    assert "£20.00" in await quilt.text_of(tab)
    assert {each["subject"] for each in await quilt.events(source)} == {tab, body}


async def test_an_ended_session_is_noticed_on_a_page_that_anyone_may_open(quilt, club):
    origin = club.site.origin
    source = await quilt.add_source(
        f"{origin}/prices", sign_in=SIGN_IN | {"url": f"{origin}/login"}
    )
    price = await quilt.pin(source, "#tab")
    club.sessions.clear()
    await quilt.refresh(source)

    assert "£3 for you" in await quilt.text_of(price)
    assert await quilt.events(source) == []


@pytest.mark.parametrize("answer", [Answer(status=403), Answer(status=419), redirect("/account")])
async def test_other_ways_to_say_that_a_session_has_ended(quilt, club, answer):
    def account(request):
        is_stale = "sid" in cookies_of(request) and not club.knows(request)
        return answer if is_stale else club.account(request)

    source = await quilt.add_source(club.site.publish(account, "/account"), sign_in=SIGN_IN)
    club.sessions.clear()

    assert (await quilt.refresh(source))["state"] == "ok"
    assert len(club.tries) == 2


async def test_a_new_key_keeps_the_sign_in_and_its_session(environment, club):
    old, new = new_key(), new_key()
    async with quilt_in_process(environment | {"PAGEQUILT_SECRET_KEY": old}) as quilt:
        source = await quilt.add_source(club.url, sign_in=SIGN_IN)
        await reencrypt_all(quilt.runtime.store, Keyring([new, old]))
    async with quilt_in_process(environment | {"PAGEQUILT_SECRET_KEY": new}) as quilt:
        assert (await quilt.refresh(source))["state"] == "ok"

    assert len(club.tries) == 1


async def test_two_replicas_cannot_both_send_the_password(runtime):
    source = Source(id="s", owner_id="u", url="https://example.com/", created_at=0)
    first, second = Attempts(runtime, source, None), Attempts(runtime, source, None)
    await first.begin()

    with pytest.raises(NotYetError):
        await second.begin()
    with pytest.raises(NotYetError):
        Attempts(runtime, source, await runtime.store.get(SiteSession, "s")).require_leave()


async def test_a_renewed_cookie_is_kept_and_files_get_the_session(quilt, club):
    def account(request):
        answer = club.account(request)
        if club.knows(request):
            club.sessions.clear()
            answer.headers["Set-Cookie"] = f"sid={club.new_session()}; Path=/"
        return answer

    club.site.publish(account, "/account")
    club.site.publish(
        lambda request: Answer(
            ".x { display: none }" * club.knows(request), content_type="text/css"
        ),
        "/own.css",
    )
    club.extra = "<link rel=stylesheet href=/own.css><p class=x>Unseen</p>"
    source = await quilt.add_source(club.url, sign_in=SIGN_IN)
    await quilt.refresh(source)

    assert "Unseen" not in await quilt.text_of(await quilt.pin(source, "body"))
    assert len(club.tries) == 1


async def test_a_refused_password_waits_for_its_user(environment, club):
    club.password = "another"
    async with quilt_in_process(environment) as quilt:
        source = await quilt.add_source(club.url, sign_in=SIGN_IN)
        await quilt.refresh(source)
    async with quilt_in_process(environment) as quilt:
        path = f"/v1/sources/{source}"
        await quilt.refresh(source)
        await quilt.call("PATCH", path, {"url": f"{club.url}?all"})
        refused = await quilt.refresh(source)
        assert (refused["state"], refused["problem"]["code"]) == ("blocked", "sign_in_refused")
        assert club.tries == [PASSWORD]

        await quilt.post(f"{path}/sign-in/retry")
        await quilt.refresh(source)
        assert club.tries == [PASSWORD] * 2

        await quilt.call("PATCH", path, {"sign_in": SIGN_IN | {"password": "another"}})
        assert (await quilt.refresh(source))["state"] == "ok"


async def test_a_sign_in_without_an_answer_is_tried_three_times(quilt, club):
    club.action = club.site.publish("", "/broken", status=500)
    source = await quilt.add_source(club.url, sign_in=SIGN_IN)
    for _ in range(5):
        await quilt.refresh(source)

    assert len(club.site.requests_for("/broken")) == 3
    assert await problem_of(quilt, source) == "sign_in_failed"


@pytest.mark.parametrize("way", ["action", "307", "redirect", "basic"])
async def test_the_password_goes_to_no_other_site(quilt, club, other_site, way):
    there = other_site.publish(document(f"<form method=post>{FIELDS}</form>"), "/login")
    if way == "action":
        club.action = there
    elif way == "307":
        club.action = club.site.redirect("/on", there, 307)
    else:
        club.site.redirect("/account", there)
    if way == "basic":
        other_site.publish("", "/login", status=401, headers={"WWW-Authenticate": "Basic"})
    source = await quilt.add_source(club.url, sign_in=SIGN_IN)

    assert await problem_of(quilt, source) == "sign_in_elsewhere"
    assert all(r.method == "GET" and "authorization" not in r.headers for r in other_site.requests)


async def test_a_sign_in_on_another_site_works_once_its_address_is_given(quilt, club, other_site):
    def provider(request):
        if quote_plus(PASSWORD).encode() in request.body:
            return redirect(f"{club.site.origin}/back")
        return Answer(document(f"<form method=post>{FIELDS}</form>"))

    there = other_site.publish(provider, "/login")
    club.site.publish(lambda _: club.let_in(), "/back")
    source = await quilt.add_source(club.url, sign_in=SIGN_IN | {"url": there})

    assert (await quilt.source(source))["state"] == "ok"
    assert not any("sid" in cookies_of(request) for request in other_site.requests)


async def test_the_password_is_stored_shown_and_logged_nowhere(quilt, club, caplog):
    caplog.set_level(logging.DEBUG)
    echoes = [escape(PASSWORD), quote_plus(PASSWORD), json.dumps(PASSWORD)]
    club.extra = "".join(f"<p>It is {each}</p>" for each in echoes)
    source = await quilt.add_source(club.url, sign_in=SIGN_IN)
    assert (await quilt.text_of(await quilt.pin(source, "body"))).count("********") == 3

    store, exported = quilt.runtime.store, await quilt.get("/v1/export")
    kept = [each.content or b"" async for each in store.export()]
    kept += [unpack(await store.get_blob(e.key)) for e in await store.list_blobs("snapshot/")]
    everything = repr([kept, exported, await quilt.source(source), caplog.text])
    assert not any(secret in everything for secret in ("tr0ub4dor", NAME, *club.sessions))
    assert exported["sources"][0]["needs_secrets"]


async def test_the_sign_in_and_its_session_stay_with_their_site(quilt, club, other_site):
    source = await quilt.add_source(club.url, sign_in=SIGN_IN)
    assert await quilt.runtime.store.get(SiteSession, source)
    moved = await quilt.call("PATCH", f"/v1/sources/{source}", {"url": other_site.url})

    async def is_forgotten():
        return not await quilt.runtime.store.get(SiteSession, source)

    assert not moved["signs_in"]
    await eventually(is_forgotten, "the session to be deleted")


async def test_a_name_then_a_password_then_a_code(quilt, club):
    club.fields, club.has_code = "<input name=who type=email>", True
    without = await quilt.add_source(club.url, sign_in=SIGN_IN)
    assert "TOTP secret" in (await quilt.source(without))["problem"]["message"]

    source = await quilt.add_source(
        club.url, sign_in=SIGN_IN | {"totp": f"{TOTP[:4]} {TOTP[4:]}".lower()}
    )
    assert "£12.50" in await quilt.text_of(await quilt.pin(source, "#tab"))


async def test_http_basic(quilt, club):
    def guarded(request):
        given = request.headers.get("authorization", "").removeprefix("Basic ")
        club.tries += [given] * bool(given)
        if base64.b64decode(given).decode() == f"{NAME}:{club.password}":
            return Answer(document(club.members_page()))
        return Answer(status=401, headers={"WWW-Authenticate": 'Basic realm="club"'})

    source = await quilt.add_source(club.site.publish(guarded), sign_in=SIGN_IN)
    assert (await quilt.refresh(source))["state"] == "ok"
    assert len(club.site.requests_for("/")) == 3

    club.password, club.tries = "changed", []
    await quilt.refresh(source)
    await quilt.refresh(source)
    assert (await problem_of(quilt, source), len(club.tries)) == ("sign_in_refused", 1)


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        (FIELDS + "<div class=g-recaptcha></div>", "bot_check"),
        ("<input type=email><input type=password>", "sign_in_failed"),
        ("", "sign_in_failed"),
    ],
)
async def test_a_form_that_cannot_be_sent_is_not(quilt, club, fields, code):
    club.fields = fields
    source = await quilt.add_source(club.url, sign_in=SIGN_IN)

    assert await problem_of(quilt, source) == code
    assert {request.method for request in club.site.requests} == {"GET"}


@pytest.mark.parametrize(
    "fault", [{"password": ""}, {"totp": "123456"}, {"totp": "otpauth://x"}, {"url": "ftp://a"}]
)
async def test_a_faulty_sign_in_is_named_and_not_quoted(quilt, club, fault):
    body = {"url": club.url, "sign_in": SIGN_IN | fault}
    answer = await quilt.api.post("/v1/sources", json=body)

    assert answer.status_code == 422
    assert f"sign_in.{next(iter(fault))}" in answer.text
    assert "tr0ub4dor" not in answer.text


@pytest.mark.parametrize("wall", ["redirect", "in place"])
async def test_a_wall_never_becomes_the_content_of_a_pinned_body(quilt, club, wall):
    source = await quilt.add_source(club.url, cookies=f"sid={club.new_session()}")
    body = await quilt.pin(source, "body")
    form = f"<form method=post>{FIELDS}</form>"
    if wall == "redirect":
        club.site.publish(document(f"<h1>The club</h1>{form}{'<p>Our long story.' * 99}"), "/login")
        club.sessions.clear()
    else:
        club.site.publish(document(f"<h1>Log in</h1>{form}"), "/account")
    await quilt.refresh(source)

    assert await problem_of(quilt, source) == "sign_in_wall"
    assert "£12.50" in await quilt.text_of(body)


async def test_a_source_at_the_sign_in_page_follows_the_page_that_it_leads_to(quilt, club):
    source = await quilt.add_source(f"{club.site.origin}/login", sign_in=SIGN_IN)
    tab = await quilt.pin(source, "#tab")
    club.sessions.clear()
    club.balance = "£20.00"
    await quilt.refresh(source)

    assert "£20.00" in await quilt.text_of(tab)
    assert len(club.tries) == 2
