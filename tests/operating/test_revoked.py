"""What was revoked after a backup stays revoked when that backup is restored."""

import pytest

from tests.support.quilt import quilt_in_process
from tests.support.site import document

PASSWORD = "the first password"


async def grant(quilt, component, hook, name):
    """One of each thing that can be revoked."""
    page = await quilt.post("/v1/pages", {"title": name, "components": [component]})
    return {
        "page": page,
        "link": await quilt.post(f"/v1/pages/{page['id']}/links"),
        "feed": await quilt.post("/v1/feeds", {"component_id": component}),
        "token": await quilt.post("/v1/tokens", {"name": name}),
        "hook": await quilt.post("/v1/subscriptions", {"url": hook}),
        "target": await quilt.post("/v1/notification-targets", {"name": name, "url": "json://a/"}),
        "user": await quilt.post("/v1/users", {"name": name, "is_admin": True}),
    }


async def in_force(quilt, granted):
    bearer = {"Authorization": f"Bearer {granted['token']['token']}"}
    answers = {
        "link": await quilt.api.get(granted["link"]["url"]),
        "feed": await quilt.api.get(granted["feed"]["url"]),
        "token": await quilt.api.get("/v1/me", headers=bearer),
        "hook": await quilt.api.get(f"/v1/subscriptions/{granted['hook']['id']}"),
        "target": await quilt.api.get(f"/v1/notification-targets/{granted['target']['id']}"),
        "user": await quilt.api.get(f"/v1/users/{granted['user']['id']}"),
    }
    return {name for name, answer in answers.items() if answer.is_success}


async def sign_in(quilt, route, body):
    """The session's headers, or False if it is refused."""
    answer = await quilt.api.post(route, json=body)
    quilt.api.cookies.clear()
    return answer.is_success and {
        "Authorization": "",
        "Cookie": answer.headers["set-cookie"].partition(";")[0],
        "X-CSRF-Token": answer.json()["csrf_token"],
    }


@pytest.mark.parametrize("way", ["--replace", "store deleted", "--replace on MongoDB"])
async def test_a_restore_brings_back_nothing_revoked(
    way, environment, pagequilt, site, tmp_path, request
):
    if "MongoDB" in way:
        environment["PAGEQUILT_MONGO_URL"] = request.getfixturevalue("mongo_url")
    site.publish(document("<div id=weather><h2>Weather</h2><p>Snow over the hills</p></div>"))
    hook, file = site.publish("", "/hook"), tmp_path / "backup"
    async with quilt_in_process(environment) as quilt:
        source = await quilt.add_source(site.url, cookies="session=mine")
        component = await quilt.pin(source, "#weather")
        kept, deleted, renewed = [
            await grant(quilt, component, hook, name) for name in ("kept", "deleted", "renewed")
        ]
        link = {"token": renewed["user"]["link"].partition("#welcome=")[2]}
        await quilt.call("PUT", "/v1/me/password", {"password": PASSWORD})
        old_password = {"name": "admin", "password": PASSWORD}
        sessions = [await sign_in(quilt, "/v1/session", old_password) for _ in range(2)]
        assert (await pagequilt("backup", file)).returncode == 0

        for kind, path in {
            "link": f"pages/{deleted['page']['id']}/links",
            "feed": "feeds",
            "token": "tokens",
            "hook": "subscriptions",
            "target": "notification-targets",
            "user": "users",
        }.items():
            await quilt.call("DELETE", f"/v1/{path}/{deleted[kind]['id']}")
        await quilt.call("DELETE", f"/v1/pages/{renewed['page']['id']}")
        await quilt.post(f"/v1/feeds/{renewed['feed']['id']}/token")
        await quilt.post(f"/v1/subscriptions/{renewed['hook']['id']}/secret")
        await quilt.call("PATCH", f"/v1/users/{renewed['user']['id']}", {"is_admin": False})
        assert await sign_in(quilt, "/v1/session/link", link)
        assert (await quilt.api.delete("/v1/session", headers=sessions[0])).is_success
        change = {"password": "the second password", "current_password": PASSWORD}
        await quilt.call("PUT", "/v1/me/password", change)

    if way == "store deleted":
        (tmp_path / "data" / "store.sqlite").unlink()
        restored = await pagequilt("restore", file)
    else:
        restored = await pagequilt("restore", file, "--replace")

    assert "need a sign-in link: admin." in restored.said
    async with quilt_in_process(environment) as quilt:
        assert len(await in_force(quilt, kept)) == 6
        assert await in_force(quilt, deleted) == set()
        assert await in_force(quilt, renewed) == {"token", "hook", "target", "user"}
        assert (await quilt.get(f"/v1/pages/{renewed['page']['id']}"))["title"] == "renewed"
        assert not (await quilt.get(f"/v1/users/{renewed['user']['id']}"))["is_admin"]
        unsigned = await quilt.post(f"/v1/subscriptions/{renewed['hook']['id']}/test")
        assert "make a new signing secret" in unsigned["detail"] and not site.requests_for("/hook")
        assert not await sign_in(quilt, "/v1/session/link", link)
        assert not await sign_in(quilt, "/v1/session", old_password)
        for session in sessions:
            assert (await quilt.api.get("/v1/me", headers=session)).status_code == 401

        site.requests.clear()
        await quilt.refresh(source)
        assert site.requests_for()[-1].headers["cookie"] == "session=mine"


async def test_a_damaged_backup_replaces_nothing(environment, pagequilt, tmp_path):
    async with quilt_in_process(environment, ["composer"]) as quilt:
        whole = (await pagequilt("backup", "-")).stdout
        await quilt.post("/v1/pages", {"title": "Made since"})

    async def pages_after_restoring(backup):
        said = (await pagequilt("restore", "-", "--replace", stdin=backup)).said
        async with quilt_in_process(environment, ["composer"]) as quilt:
            return said.split()[0], len((await quilt.get("/v1/pages"))["items"])

    assert await pages_after_restoring(whole[:-9]) == ("pagequilt:", 1)
    assert await pages_after_restoring(whole) == ("Restored", 0)
