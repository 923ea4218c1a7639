import asyncio
import re

import pytest

from pagequilt.records.accounts import Attempts, Credential, User
from pagequilt.records.pages import PersonalPage
from pagequilt.records.sources import Pin, Source
from pagequilt_composer.accounts import upkeep
from tests.api.town import refusal

PASSWORD = "café on the quay"
DAY = 86_400


@pytest.fixture
def quilt(composer):
    return composer


@pytest.fixture
async def ada(invite):
    ada = await invite("Ada")
    await ada.call("PUT", "/v1/me/password", {"password": PASSWORD})
    return ada


def token_of(link):
    return {"token": re.search(r"#welcome=(\S+)", link)[1]}


async def sign_in(client, name="Ada", password=PASSWORD, **headers):
    given = {"name": name, "password": password}
    return await client.api.post("/v1/session", json=given, headers=headers)


async def test_a_link_works_once_and_not_for_ever(quilt, visitor, advance):
    invited = await quilt.post("/v1/users", {"name": "ada"})
    token = token_of(invited["link"])
    clients = [await visitor() for _ in range(4)]
    as_bearer = {"Authorization": f"Bearer {token['token']}"}
    refusal(await clients[0].api.get("/v1/me", headers=as_bearer), 401)
    answers = await asyncio.gather(*(c.api.post("/v1/session/link", json=token) for c in clients))
    assert sorted(answer.status_code for answer in answers) == [200, 401, 401, 401]

    path = f"/v1/users/{invited['id']}/link"
    revoked = token_of((await quilt.post(path))["link"])
    await quilt.call("DELETE", path)
    refusal(await clients[0].api.post("/v1/session/link", json=revoked), 401)
    expired = token_of((await quilt.post(path))["link"])
    advance(8 * DAY)
    assert "expired" in refusal(await clients[0].api.post("/v1/session/link", json=expired), 401)


async def test_signing_in_and_out(ada, stranger):
    wrong = refusal(await sign_in(stranger, password="a wrong guess"), 401)
    assert wrong == refusal(await sign_in(stranger, name="nobody"), 401)
    refusal(await sign_in(stranger, name="admin", password=""), 401)

    response = await sign_in(stranger, " aDA ", "cafe\u0301 on the quay")
    cookie = response.headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and "Secure" not in cookie
    assert (await stranger.get("/v1/session"))["user"]["name"] == "Ada"

    kept = dict(stranger.api.cookies)
    await stranger.api.delete(
        "/v1/session", headers={"X-CSRF-Token": response.json()["csrf_token"]}
    )
    stranger.api.cookies.update(kept)
    refusal(await stranger.api.get("/v1/me"), 401)
    assert "Secure" in (await sign_in(stranger, Origin="https://quilt.test")).headers["set-cookie"]


async def test_no_secret_is_stored(quilt, ada):
    token = (await ada.post("/v1/tokens", {"name": "script"}))["token"]
    store = quilt.runtime.store
    records = [*await store.find(User), *await store.find(Credential)]
    stored = "".join(record.model_dump_json() for record in records)
    assert "$argon2id$" in stored
    assert not any(secret in stored for secret in (PASSWORD, token, *ada.api.cookies.values()))


async def test_a_session_needs_its_own_csrf_token(ada, invite):
    others = (await invite("bob")).api.headers["X-CSRF-Token"]
    for token in ("", others):
        response = await ada.api.post("/v1/pages", json={}, headers={"X-CSRF-Token": token})
        assert "X-CSRF-Token" in refusal(response, 403)
    assert (await ada.get("/v1/pages"))["items"] == []


async def test_guesses_are_limited_without_locking_the_user_out(ada, stranger, advance):
    guesses = await asyncio.gather(*(sign_in(stranger, password=f"guess {n}") for n in range(9)))
    assert sorted(guess.status_code for guess in guesses) == [401] * 5 + [429] * 4
    limited = await sign_in(stranger)
    assert "Too many" in refusal(limited, 429) and int(limited.headers["retry-after"]) > 0

    assert (await sign_in(stranger, **{"X-Forwarded-For": "192.0.2.7"})).is_success
    advance(901)
    assert (await sign_in(stranger)).is_success


async def test_changing_the_password_needs_the_old_one_or_a_link(quilt, ada, visitor):
    laptop = await visitor()
    await sign_in(laptop)
    change = {"password": "a new long password"}
    refusal(await ada.api.put("/v1/me/password", json=change), 403)
    short = await ada.api.put("/v1/me/password", json={"password": "hush"})
    assert "at least 8" in refusal(short, 422) and "hush" not in short.text

    await ada.call("PUT", "/v1/me/password", change | {"current_password": PASSWORD})
    refusal(await laptop.api.get("/v1/me"), 401)
    assert (await ada.get("/v1/me"))["has_password"]

    link = (await quilt.post(f"/v1/users/{ada.id}/link"))["link"]
    session = await laptop.post("/v1/session/link", token_of(link))
    laptop.api.headers["X-CSRF-Token"] = session["csrf_token"]
    await laptop.call("PUT", "/v1/me/password", {"password": PASSWORD})
    assert (await sign_in(ada)).is_success


async def test_a_session_lasts_while_it_is_used(quilt, ada, stranger, advance):
    await sign_in(stranger, password="a wrong guess")
    for _ in range(3):
        advance(20 * DAY)
        await ada.get("/v1/me")
    advance(31 * DAY)
    refusal(await ada.api.get("/v1/me"), 401)

    await upkeep.sweep(quilt.runtime)
    assert [await quilt.runtime.store.count(kind) for kind in (Credential, Attempts)] == [0, 0]


async def test_a_token_acts_as_its_user_until_revoked_or_expired(ada, stranger, advance):
    async def me(token):
        return await stranger.api.get("/v1/me", headers={"Authorization": f"Bearer {token}"})

    lasting = await ada.post("/v1/tokens", {"name": "script"})
    brief = await ada.post("/v1/tokens", {"name": "trial", "days": 1})
    assert (await me(brief["token"])).json()["name"] == "Ada"
    advance(2 * DAY)
    refusal(await me(brief["token"]), 401)
    assert (await me(lasting["token"])).is_success
    assert lasting["token"] not in (await ada.api.get("/v1/tokens")).text

    path = f"/v1/tokens/{lasting['id']}"
    assert (await ada.call("PATCH", path, {"name": "backup"}))["used_at"]
    await ada.call("DELETE", path)
    refusal(await me(lasting["token"]), 401)
    refusal(await me(lasting["id"]), 401)


async def test_names_are_unique(quilt, ada, stranger):
    assert "taken" in refusal(await quilt.api.post("/v1/users", json={"name": "ADA"}), 409)
    refusal(await ada.api.patch("/v1/me", json={"name": "admin"}), 409)
    refusal(await ada.api.patch("/v1/me", json={"is_admin": True}), 422)
    await ada.call("PATCH", "/v1/me", {"name": "Lovelace"})
    refusal(await sign_in(stranger), 401)
    assert (await sign_in(stranger, "lovelace")).is_success

    invitations = [quilt.api.post("/v1/users", json={"name": "ada"}) for _ in range(4)]
    statuses = [answer.status_code for answer in await asyncio.gather(*invitations)]
    assert sorted(statuses) == [201, 409, 409, 409]


async def test_a_deleted_user_leaves_nothing(quilt, ada, stranger):
    source = await ada.post("/v1/sources", {"url": "a.test"})
    pin = await ada.post(f"/v1/sources/{source['id']}/components", {"selector": "p"})
    page = await ada.post("/v1/pages", {"components": [pin["id"]]})
    link = await ada.post(f"/v1/pages/{page['id']}/links")

    await quilt.call("DELETE", f"/v1/users/{ada.id}")
    refusal(await ada.api.get("/v1/me"), 401)
    refusal(await stranger.api.get(link["url"]), 404)
    for kind in (Source, Pin, PersonalPage, Credential):
        assert await quilt.runtime.store.count(kind) == 0
    await quilt.post("/v1/users", {"name": "Ada"})
    refusal(await quilt.api.delete("/v1/users/admin"), 409)
    refusal(await quilt.api.patch("/v1/users/admin", json={"is_admin": False}), 409)


async def test_a_deletion_that_was_cut_short_is_finished(quilt, ada):
    store = quilt.runtime.store
    await ada.post("/v1/sources", {"url": "a.test"})
    await store.update(User, ada.id, lambda user: user.but(leaving=True))
    refusal(await ada.api.get("/v1/me"), 401)
    await upkeep.sweep(quilt.runtime)
    assert (await store.get(User, ada.id), await store.count(Source)) == (None, 0)


@pytest.mark.settings(cors_origins="https://front.test/")
async def test_only_listed_frontends_may_call_and_never_with_cookies(stranger):
    async def preflight(origin):
        asked = {
            "Origin": origin,
            "Access-Control-Request-Method": "PATCH",
            "Access-Control-Request-Headers": "authorization,content-type",
        }
        return await stranger.api.options("/v1/me", headers=asked)

    allowed = await preflight("https://front.test")
    assert allowed.is_success
    assert allowed.headers["access-control-allow-origin"] == "https://front.test"
    assert "access-control-allow-credentials" not in allowed.headers
    assert "access-control-allow-origin" not in (await preflight("https://other.test")).headers
