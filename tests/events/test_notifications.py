import json

import pytest

from tests.events.blocks import listing
from tests.events.subscribers import until
from tests.support.mail import running_mailbox
from tests.support.waiting import eventually

TARGETS = "/v1/notification-targets"


@pytest.fixture
async def target(quilt, other_site):
    url = other_site.publish("", "/chat").replace("http://", "json://user:hush@")
    return await quilt.post(TARGETS, {"name": "Chat", "url": url})


async def test_a_notification_says_what_is_new_and_calls_nobody(quilt, news, other_site, target):
    await quilt.post("/v1/subscriptions", {"target_id": target["id"]})

    await news.becomes(listing("@ann", "A", "B"))

    (request,) = await eventually(lambda: other_site.requests, "the notification")
    sent = json.loads(request.body)
    assert sent["title"].endswith(": “Story @\u200bann” added")
    assert sent["message"].startswith("• Added: Story @\u200bann\n")
    assert f"{news.site.origin}/story/@ann" in sent["message"]


async def test_a_change_is_mailed(quilt, news):
    with running_mailbox() as mailbox:
        target = await quilt.post(TARGETS, {"name": "Mail", "url": mailbox.url})
        await quilt.post("/v1/subscriptions", {"target_id": target["id"]})

        await news.becomes(listing("Zoë", "A", "B"))

        (mail,) = await eventually(lambda: mailbox.mails, "the mail")
    assert mail["To"] == "ann@example.org"
    assert "“Story Zoë” added" in mail["Subject"]
    for part in ("plain", "html"):
        said = mail.get_body((part,)).get_content()
        assert "Story Zoë" in said
        assert f"/#/components/{news.id}" in said


async def test_only_administrators_define_targets_and_say_who_uses_them(quilt, invite, target):
    user = await invite("user")
    path, wish = f"{TARGETS}/{target['id']}", {"target_id": target["id"]}
    for method, each in (("POST", TARGETS), ("PATCH", path), ("DELETE", path)):
        assert (await user.api.request(method, each, json={"name": "x"})).status_code == 403
    assert (await user.get(TARGETS))["items"] == []
    assert (await user.api.post("/v1/subscriptions", json=wish)).status_code == 404

    await quilt.call("PATCH", path, {"user_ids": [user.id]})
    test = f"/v1/subscriptions/{(await user.post('/v1/subscriptions', wish))['id']}/test"
    assert (await user.post(test))["succeeded"]
    assert "hush" not in json.dumps(await quilt.get(TARGETS))

    await quilt.call("PATCH", path, {"user_ids": []})
    assert "withdrawn" in (await user.post(test))["detail"]


async def test_a_subscription_pauses_when_its_target_is_deleted(quilt, news, target):
    created = await quilt.post("/v1/subscriptions", {"target_id": target["id"]})
    await quilt.call("DELETE", f"{TARGETS}/{target['id']}")
    alert = await quilt.get(f"/v1/subscriptions/{created['id']}")
    assert (alert["state"], "withdrawn" in alert["problem"]) == ("failing", True)

    await news.becomes(listing("C"))

    await until(quilt, f"/v1/subscriptions/{created['id']}", state="paused", waiting=1)


async def test_a_url_that_apprise_does_not_know_is_refused(quilt):
    answer = await quilt.api.post(TARGETS, json={"name": "x", "url": "pigeon://loft"})

    assert (answer.status_code, "Apprise" in answer.text) == (422, True)
