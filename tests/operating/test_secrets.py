"""Secrets are encrypted, under a key that can be rotated, and lost without losing the rest."""

import asyncio
import shutil
from contextlib import asynccontextmanager

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st
from standardwebhooks import Webhook

from pagequilt.encryption import Encrypted, Keyring, WrongKeyError, new_key
from pagequilt.errors import InputError
from pagequilt.records.kinds import record_kinds
from pagequilt.settings import read_settings
from pagequilt_composer.service import running
from pagequilt_launcher.keys import keys_for_service
from pagequilt_launcher.stored_secrets import KINDS_WITH_SECRETS
from pagequilt_launcher.wiring import open_runtime
from tests.support.quilt import Quilt, client_for, quilt_in_process
from tests.support.site import Answer, document
from tests.support.traces import traces_in_files
from tests.support.waiting import eventually

SOURCE_SECRETS = {"cookies": "session=PLAIN-cookie", "headers": {"X-Key": "PLAIN-header"}}


class Bank:
    """A signed-in page, a webhook and a chat channel, each with its secrets."""

    def __init__(self, site):
        self.site, self.balance = site, 0
        self.chat = site.publish("", "/chat").replace("http://", "json://bot:PLAIN-password@")
        site.publish(self._page)

    def _page(self, request):
        is_known = request.headers.get("cookie") and request.headers.get("x-key")
        text = f"The balance is {self.balance}" if is_known else "Open an account today"
        return Answer(document(f"<div id=account><h2>Account</h2><p>{text}</p></div>"))

    async def follow(self, quilt):
        self.source = await quilt.add_source(self.site.url, **SOURCE_SECRETS)
        self.component = await quilt.pin(self.source, "#account")
        webhook = {"url": self.site.publish("", "/hook"), "authorization": "Bearer PLAIN-hook"}
        self.hook = await quilt.post("/v1/subscriptions", webhook)
        self.target = await quilt.post("/v1/notification-targets", {"name": "T", "url": self.chat})
        self.notice = await quilt.post("/v1/subscriptions", {"target_id": self.target["id"]})

    async def check_that_all_works(self, quilt):
        self.site.requests.clear()
        self.balance += 1
        await quilt.refresh(self.source)
        (hook,) = await eventually(lambda: self.site.requests_for("/hook"))
        event = Webhook(self.hook["secret"]).verify(hook.body, hook.headers)
        assert f"is {self.balance}" in event["data"]["text"]
        assert hook.headers["authorization"] == "Bearer PLAIN-hook"
        await eventually(lambda: self.site.requests_for("/chat"))

        async def is_all_recorded():
            alerts = (await quilt.get("/v1/subscriptions"))["items"]
            return not any(alert["waiting"] for alert in alerts)

        await eventually(is_all_recorded)


@pytest.fixture
def bank(site):
    return Bank(site)


async def test_neither_the_folder_nor_a_backup_holds_a_secret(quilt, bank, pagequilt, tmp_path):
    await bank.follow(quilt)
    await bank.check_that_all_works(quilt)
    key_file = tmp_path / "data" / "secret.key"

    backup = (await pagequilt("backup", "-")).stdout

    secrets = ["PLAIN", bank.hook["secret"].removeprefix("whsec_")]
    assert not traces_in_files(tmp_path / "data", *secrets)
    text = zstandard.ZstdDecompressor().decompressobj().decompress(backup).decode()
    assert bank.source in text
    assert not any(secret in text for secret in (*secrets, key_file.read_text().strip()))
    assert key_file.stat().st_mode & 0o077 == 0


async def test_a_restore_without_the_key_says_what_is_lost_and_fetches_nothing_signed_out(
    environment, bank, site, pagequilt, tmp_path
):
    async with quilt_in_process(environment) as quilt:
        await bank.follow(quilt)
        await pagequilt("backup", tmp_path / "backup")
    environment["PAGEQUILT_DATA"] = str(tmp_path / "new")
    site.requests.clear()

    restored = await pagequilt("restore", tmp_path / "backup")

    assert restored.returncode == 0
    assert f"source {bank.source} ({site.origin}, of admin): cookies, headers" in restored.said
    assert f"{bank.hook['id']} ({site.origin}, of admin): secret, authorization" in restored.said
    assert f"target {bank.target['id']} (T): url" in restored.said
    assert bank.notice["id"] not in restored.said
    async with quilt_in_process(environment) as quilt:
        source, hook = f"/v1/sources/{bank.source}", f"/v1/subscriptions/{bank.hook['id']}"
        target = f"/v1/notification-targets/{bank.target['id']}"
        for name, secret in SOURCE_SECRETS.items():
            blocked = await quilt.refresh(bank.source)
            assert blocked["state"] == "blocked" and name in blocked["problem"]["message"]
            assert "is 0" in await quilt.text_of(bank.component)
            assert not site.requests_for()
            bank.balance = 5
            await quilt.call("PATCH", source, {name: secret})
        assert (await quilt.refresh(bank.source))["state"] == "ok"
        assert len(await quilt.events(bank.source)) == 1

        await eventually(lambda: waiting_and_failing(quilt, 2))
        assert "new signing secret" in (await quilt.get(hook))["problem"]
        assert (await quilt.get(target))["needs_url"]
        assert not site.requests_for("/hook") and not site.requests_for("/chat")
        await quilt.call("PATCH", hook, {"authorization": "Bearer PLAIN-hook"})
        bank.hook = await quilt.post(f"{hook}/secret")
        await quilt.call("PATCH", target, {"url": bank.chat})

        (late,) = await eventually(lambda: site.requests_for("/hook"))
        assert Webhook(bank.hook["secret"]).verify(late.body, late.headers)["data"]["seq"] == 1
        await eventually(lambda: site.requests_for("/chat"))
    assert (await pagequilt("key", "check")).returncode == 0


async def waiting_and_failing(quilt, count):
    alerts = (await quilt.get("/v1/subscriptions"))["items"]
    return sum(each["state"] == "failing" and each["waiting"] for each in alerts) == count


async def test_after_a_rotation_only_the_new_key_is_needed(environment, bank, pagequilt, tmp_path):
    key_file = tmp_path / "data" / "secret.key"
    async with quilt_in_process(environment) as quilt:
        await bank.follow(quilt)
        assert "already using" in (await pagequilt("key", "rotate")).said
        await pagequilt("backup", tmp_path / "backup")
    (first,) = key_file.read_text().split()

    assert "secrets of 4 records" in (await pagequilt("key", "rotate")).said
    second, kept = key_file.read_text().split()
    assert kept == first
    shutil.copytree(tmp_path / "data", tmp_path / "copy")
    await pagequilt("restore", tmp_path / "backup", "--replace", data=tmp_path / "copy")
    for folder in ("data", "copy"):
        (tmp_path / folder / "secret.key").write_text(second)
        assert (await pagequilt("key", "check", data=tmp_path / folder)).returncode == 0
    key_file.unlink()
    assert bank.source in (await pagequilt("key", "check", secret_key=first)).said

    # With the setting, it is done beside the running services.
    third = (await pagequilt("key", "new")).said.strip()
    environment["PAGEQUILT_SECRET_KEY"] = f"{third},{second}"
    async with quilt_in_process(environment):
        assert (await pagequilt("key", "rotate")).returncode == 0
    async with quilt_in_process(environment | {"PAGEQUILT_SECRET_KEY": third}) as quilt:
        await bank.check_that_all_works(quilt)
    assert not key_file.exists()


@asynccontextmanager
async def composer_without_a_key(environment):
    async with (
        open_runtime(read_settings(environment), makes_key=False) as runtime,
        running(runtime),
        client_for(environment) as api,
    ):
        await Quilt(api).until_ready()
        yield api


async def test_without_a_key_a_secret_is_refused_and_the_rest_works(environment, site):
    async with composer_without_a_key(environment) as api:
        refused = await api.post("/v1/sources", json={"url": site.url, "cookies": "a=1"})
        assert refused.status_code == 422 and "PAGEQUILT_SECRET_KEY" in refused.text
        assert (await api.post("/v1/sources", json={"url": site.url})).status_code == 201


async def test_separate_services_without_the_setting_never_make_two_keys(runtime, tmp_path):
    here, elsewhere = (read_settings({}, data=tmp_path / name) for name in ("here", "elsewhere"))
    one, other = await asyncio.gather(*(keys_for_service(here, runtime.store) for _ in range(2)))

    assert other.decrypt(one.encrypt("hush")) == "hush"
    assert not await keys_for_service(elsewhere, runtime.store)


async def test_a_short_or_damaged_key_is_refused_and_not_quoted(pagequilt, tmp_path):
    with pytest.raises(InputError, match=r"SECRET_KEY.*at least 32") as refusal:
        read_settings({"PAGEQUILT_SECRET_KEY": f"{new_key()},hunter2"})
    assert "hunter2" not in str(refusal.value)

    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "secret.key").write_text("cut off")
    assert "secret.key is damaged" in (await pagequilt("serve")).said


@given(st.text(min_size=1), st.integers(0, 70))
def test_a_secret_comes_back_exactly_or_not_at_all(text, place):
    old, new = "o" * 32, "n" * 32
    secret = Keyring([old]).encrypt(text)
    token = secret.token
    spoilt = Encrypted(token=token[:place] + "AB"[token[place] == "A"] + token[place + 1 :])

    assert Keyring([new, old]).decrypt(secret) == text
    for keys, each in (([new], secret), ([old], spoilt), ([], secret)):
        with pytest.raises(WrongKeyError):
            Keyring(keys).decrypt(each)


def test_rotation_knows_every_kind_of_record_with_a_secret():
    def has_secret(kind):
        return any("Encrypted" in str(field.annotation) for field in kind.model_fields.values())

    assert set(filter(has_secret, record_kinds().values())) == set(KINDS_WITH_SECRETS)
