"""Mail to a user's own address, through a real SMTP server."""

import re
import ssl
from datetime import UTC, datetime, timedelta

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from pagequilt.records.preferences import Preferences
from pagequilt_composer.delivery.mail import smtp
from tests.events.blocks import listing
from tests.events.news import cards
from tests.events.subscribers import follow, until
from tests.support.mail import running_mailbox, text_of
from tests.support.waiting import eventually


async def alert_by_mail(user, **fields):
    return (
        f"/v1/subscriptions/{(await user.post('/v1/subscriptions', {'mail': True} | fields))['id']}"
    )


async def test_a_mail_says_all_the_news_and_its_link_stops_it(quilt, site, mailbox, stranger):
    books = await follow(quilt, site, cards(Dune="£19.99", Emma="£8.99", Ivanhoe="£5.00"))
    await mailbox.confirm(quilt)
    title = "Books\r\nBcc: eve@example.org =?utf-8?q?=0A?="
    await quilt.call("PATCH", f"/v1/components/{books.id}", {"title": title})
    path = await alert_by_mail(quilt, name="Shelf")

    await books.becomes(cards(Dune="£14.99", Ivanhoe="£5.00", Kim="£7.50"))

    mail = await mailbox.next_mail()
    assert (mail["To"], mail["Bcc"], mail.defects) == ("ann@example.org", None, [])
    assert mail["Subject"].endswith("?=: Dune £19.99 to £14.99, “Kim” added, “Emma” removed")
    for said in ("£19.99", "£14.99", "Kim", "Emma", site.origin, f"/#/components/{books.id}"):
        assert said in text_of(mail)
        assert said in text_of(mail, "html")
    preview = await quilt.post("/v1/subscriptions/preview", {"mail": True})
    assert (preview["subject"], preview["is_example"]) == (mail["Subject"], False)
    assert text_of(mail).startswith(preview["text"])

    stop = dict(mail.raw_items())["List-Unsubscribe"].strip("<>")
    assert "Shelf" in (await stranger.api.get(stop)).text
    assert (await stranger.api.post(stop.replace("?", "x?"))).status_code == 404
    assert (await quilt.get(path))["state"] == "active"
    await stranger.api.post(stop, data={"List-Unsubscribe": "One-Click"})
    assert (await quilt.get(path))["state"] == "paused"
    await stranger.api.post(stop.partition("?")[0])
    assert (await quilt.get("/v1/me/preferences"))["mail_address"] is None
    assert not (await quilt.post(f"{path}/test"))["succeeded"]
    assert mailbox.mails == []


async def test_a_preview_shows_nobody_elses_changes(news, mailbox, invite):
    await news.becomes(listing("C"))
    other = await invite("other")
    await mailbox.confirm(other)

    assert (await other.post("/v1/subscriptions/preview", {"mail": True}))["is_example"]
    wish = {"mail": True, "component_id": news.id}
    assert (await other.api.post("/v1/subscriptions/preview", json=wish)).status_code == 404


async def test_a_stranger_gets_a_few_codes_and_nothing_else(quilt, invite, mailbox):
    eve, mallory = await invite("Buy pills"), await invite("mallory")
    assert (await eve.api.get("/v1/mail-server")).status_code == 403

    async def ask(user, address):
        return (await user.api.put("/v1/me/mail", json={"address": address})).status_code

    async def guess(code):
        return (await eve.api.post("/v1/me/mail/confirm", json={"code": code})).status_code

    assert [await ask(eve, f"bob+{n}@example.org") for n in range(6)] == [200] * 5 + [429]
    assert await ask(eve, "carol@example.org") == await ask(mallory, "Bob@example.org") == 429
    assert len(mailbox.mails) == 5
    assert not any("pills" in mail["Subject"] + text_of(mail) for mail in mailbox.mails)
    code = re.search(r"\d{4} \d{4}", text_of(mailbox.mails[-1]))[0]
    assert [await guess(each) for each in (*"12345", code)] == [422] * 6
    assert (await eve.api.post("/v1/subscriptions", json={"mail": True})).status_code == 422

    await quilt.call("DELETE", f"/v1/users/{eve.id}")

    async def is_forgotten():
        return await quilt.runtime.store.get(Preferences, eve.id) is None

    await eventually(is_forgotten, "the address to be deleted")


async def test_the_password_goes_only_over_tls_that_is_trusted(quilt, monkeypatch):
    authority, served = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(served)
    passwords = []

    def check(server, session, envelope, mechanism, login):
        passwords.append(login.password)
        return AuthResult(success=login.password == b"hush", handled=False)

    async def tried(**fields):
        await quilt.call("PUT", "/v1/mail-server", server | fields)
        return (await quilt.post("/v1/mail-server/test", {"to": "ann@example.org"}))["detail"]

    with running_mailbox(tls_context=served, authenticator=check) as mailbox:
        server = mailbox.server | {"security": "starttls", "username": "quilt"}
        assert "not trusted" in await tried(password="hush")
        assert passwords == []
        trusting = ssl.create_default_context()
        authority.configure_trust(trusting)
        monkeypatch.setattr(smtp, "_tls", lambda: trusting)
        assert await tried() == ""
        assert "refused the user name" in await tried(password="wrong")
        moved = await quilt.api.put("/v1/mail-server", json=server | {"security": "none"})
    assert (moved.status_code, len(mailbox.mails)) == (422, 1)
    assert "wrong" not in str(await quilt.get("/v1/mail-server"))


@pytest.mark.settings(delivery_retry_seconds=600)
async def test_quiet_hours_and_a_digest_keep_changes_for_one_message(quilt, news, mailbox, invite):
    await mailbox.confirm(quilt)
    start, end = (datetime.now(UTC) + timedelta(hours=n) for n in (-1, 2))
    quiet = {"start": f"{start:%H:%M}", "end": f"{end:%H:%M}"}
    await quilt.call("PATCH", "/v1/me/preferences", {"time_zone": "utc", "quiet_hours": quiet})
    calm = await alert_by_mail(quilt)
    daily = await alert_by_mail(quilt, digest={"every": "day", "at": quiet["end"]})
    await alert_by_mail(quilt, urgent=True, conditions={"contains": "Story D"})

    await news.becomes(listing("C", "A", "B"), listing("D", "C", "A", "B"))

    assert (await mailbox.next_mail())["Subject"].endswith(": “Story D” added")
    for path in (calm, daily):
        kept = await until(quilt, path, state="active", waiting=2)
        assert kept["next_attempt_at"].startswith(f"{end:%Y-%m-%dT%H:%M}")
    await quilt.call("PATCH", "/v1/me/preferences", {"quiet_hours": None})
    mail = await mailbox.next_mail()
    assert mail["Subject"].startswith("2 changes. ")
    assert re.findall(r"Added: Story (.)", text_of(mail)) == ["C", "D"]
    await until(quilt, calm, waiting=0)

    mailbox.refusal = "451 Try later"
    await quilt.post(f"{daily}/retry")
    failed = await until(quilt, daily, state="failing", waiting=2)
    assert "451 Try later" in failed["last_delivery"]["detail"]
    mailbox.refusal = None
    await quilt.post(f"{daily}/retry")
    await until(quilt, daily, state="active", waiting=0)
    assert len(mailbox.mails) == 1

    elsewhere = await invite("ann")
    await elsewhere.post("/v1/import", await quilt.get("/v1/export"))
    assert (await elsewhere.get("/v1/me/preferences"))["time_zone"] == "UTC"
    alerts = (await elsewhere.get("/v1/subscriptions"))["items"]
    assert [
        (each["mail"], bool(each["digest"]), each["urgent"], each["state"]) for each in alerts
    ] == [
        (True, False, False, "paused"),
        (True, True, False, "paused"),
        (True, False, True, "paused"),
    ]
