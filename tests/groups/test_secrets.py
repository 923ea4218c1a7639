"""The settings and the sign-in that a group's pages take from their example."""

import pytest

from tests.groups.shop import IN_STOCK, book, examples, settled, shelve, texts
from tests.support.site import Answer, document
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("quick_finder")


async def test_settings_carry_over_to_the_same_site_alone(quilt, site, other_site):
    secrets = {"cookies": "member=yes", "headers": {"X-Key": "k"}, "min_interval": 900}
    dune, price, _ = await examples(quilt, site, **secrets)
    addresses = [shelve(site, "Emma"), shelve(other_site, "Walden")]
    site.redirect("/away", shelve(other_site, "Ulysses"))
    draft = {"components": [price], "addresses": [*addresses, f"{site.origin}/away"]}

    group = await quilt.post("/v1/groups", draft)
    rows = await settled(quilt, group)

    (sent,) = site.requests_for("/Emma")
    assert (sent.headers["cookie"], sent.headers["x-key"]) == ("member=yes", "k")
    assert not any({"cookie", "x-key"} & each.headers.keys() for each in other_site.requests)
    emma, walden = [await quilt.source(rows[name]["source_id"]) for name in ("Emma", "Walden")]
    assert (emma["render"], emma["min_interval"]) == ("never", 900)
    assert (walden["render"], walden["min_interval"]) == ("auto", None)

    await quilt.call("PATCH", f"/v1/sources/{dune}", {"cookies": "member=renewed"})
    copied = await quilt.post(f"/v1/groups/{group['id']}/rows/{dune}/copy-settings")
    assert copied == {"changed": 2}
    await eventually(lambda: site.requests_for("/Emma")[-1].headers["cookie"] == "member=renewed")
    assert (await quilt.source(walden["id"]))["cookie_names"] == []


async def test_siblings_share_one_sign_in_so_that_no_account_is_locked(quilt, site):
    account = {"password": "first-password"}

    def sign_in(request):
        form = (
            "<form method=post><input name=user><input type=password name=password>"
            "<button>Sign in</button></form>"
        )
        if request.method == "GET":
            return Answer(document(form))
        if f"password={account['password']}" not in request.body.decode():
            return Answer(document(f"<p role=alert class=error>Wrong password.</p>{form}"))
        cookie = f"session={account['password']}; Path=/"
        return Answer(status=302, headers={"Location": "/Dune", "Set-Cookie": cookie})

    def for_members(name):
        def answer(request):
            if request.headers.get("cookie") != f"session={account['password']}":
                return Answer(status=302, headers={"Location": "/login"})
            return Answer(book(name, "£5.00", IN_STOCK, "<a href=/logout>Sign out</a>"))

        return site.publish(answer, f"/{name}")

    def tries():
        return sum(each.method == "POST" for each in site.requests_for("/login"))

    async def check_all(state):
        await quilt.post(f"/v1/groups/{group['id']}/refresh")
        await settled(quilt, group, lambda rows: {r["state"] for r in rows.values()} == {state})

    site.publish(sign_in, "/login")
    dune, *others = map(for_members, ("Dune", "Emma", "Ulysses", "Walden"))
    source = await quilt.add_source(dune, sign_in={"username": "ada"} | account)
    draft = {"components": [await quilt.pin(source, ".price")], "addresses": others}
    group = await quilt.post("/v1/groups", draft)
    assert texts(await settled(quilt, group))["Walden"] == ["£5.00"] and tries() == 1

    account["password"] = "second-password"
    await check_all("blocked")
    assert tries() == 2
    await quilt.call("PATCH", f"/v1/sources/{source}", {"sign_in": {"username": "ada"} | account})
    await check_all("current")
    assert tries() == 3

    await quilt.call("DELETE", f"/v1/sources/{source}")
    for row in (await settled(quilt, group)).values():
        assert (await quilt.refresh(row["source_id"]))["state"] == "ok"
    assert tries() == 4


@pytest.mark.long
async def test_after_an_import_secrets_are_entered_once(quilt, site, invite):
    _, price, _ = await examples(quilt, site, cookies="member=yes")
    draft = {"components": [price], "addresses": shelve(site, "Emma")}
    await settled(quilt, await quilt.post("/v1/groups", draft))
    user = await invite("reader")
    dune, _ = (await user.post("/v1/import", await quilt.get("/v1/export")))["sources"]
    (group,) = (await user.get("/v1/groups"))["items"]
    path = f"/v1/groups/{group['id']}/rows"
    added = await user.post(path, {"addresses": shelve(site, "Walden")})
    assert [row["state"] for row in added["rows"]] == ["paused"] * 3

    await user.call("PATCH", f"/v1/sources/{dune}", {"cookies": "member=moved"})
    await user.post(f"{path}/{dune}/copy-settings")

    await settled(user, group, lambda rows: {r["state"] for r in rows.values()} == {"current"})
    assert [each.headers["cookie"] for each in site.requests_for("/Walden")] == ["member=moved"]
