"""A data folder, a MongoDB store, a backup and an export that version 0.1.0 wrote.

Each secret in them starts with PLAIN. Never write the archive again.
"""

import json
import shutil
import sqlite3
import tarfile
from contextlib import closing

import bson
import pytest
from pymongo import MongoClient
from standardwebhooks import Webhook

from pagequilt.errors import UnavailableError
from pagequilt.records.kinds import record_kinds
from pagequilt.settings import read_settings
from pagequilt_launcher.wiring import open_runtime
from tests.operating.make_stored_format import STORED
from tests.support.quilt import quilt_in_process
from tests.support.site import document, running_site
from tests.support.traces import traces, traces_in_files
from tests.support.waiting import eventually

pytestmark = pytest.mark.settings(allow_networks="127.0.0.113/32", keep_history_days=1e6)
KEY = "a-key-for-the-tests-0123456789abcdef"


def statement(balance, visits=1):
    news = "".join(f"<li><a href=/story>Harbour story number {n}</a></li>" for n in range(6))
    return document(
        f"<section id=news><h2>News</h2><ul>{news}</ul></section>"
        f"<div id=account><h2>Account</h2><p>The balance is {balance}</p>"
        f"<p class=gone>Session about to expire</p></div><footer>Visit {visits}</footer>",
        "Harbour bank",
        "<link rel=stylesheet href=/a.css>",
    )


@pytest.fixture
def site():
    """At the address that is stored, since secrets go nowhere else."""
    with running_site("127.0.0.113", port=28113) as site:
        site.publish(".gone { display: none }", "/a.css", content_type="text/css")
        site.publish(statement("high", visits=2), "/statement")
        site.publish(statement("public"), "/public")
        site.publish("", "/hook")
        site.publish("", "/chat")
        yield site


@pytest.fixture
def old(tmp_path):
    with tarfile.open(STORED / "format-1-with-secrets.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path / "old")
    return tmp_path / "old"


def copy_as_if_killed(old, folder):
    """With a deleted source in the file's free pages, and another in its write-ahead log."""
    with closing(sqlite3.connect(old / "store.sqlite", isolation_level=None)) as db:
        db.execute("PRAGMA secure_delete = FAST")
        for body, ending in (("PLAIN-freed" * 99_000, "TRUNCATE"), ("PLAIN-logged", "PASSIVE")):
            db.execute("INSERT INTO sources (id, body) VALUES ('deleted', ?)", [body])
            db.execute("DELETE FROM sources WHERE id = 'deleted'")
            db.execute(f"PRAGMA wal_checkpoint({ending})")
        shutil.copytree(old, folder)
    left = traces_in_files(folder, "PLAIN-freed", "PLAIN-logged")
    assert {"store.sqlite: PLAIN-freed", "store.sqlite-wal: PLAIN-logged"} <= set(left)


def load_into_mongodb(dump, url):
    with MongoClient(url) as client:
        for name, stored in bson.decode(dump.read_bytes()).items():
            collection = client.get_default_database()[name]
            if stored["documents"]:
                collection.insert_many(stored["documents"])
                for keys in stored["indexes"]:
                    collection.create_index([tuple(key) for key in keys])


@pytest.mark.parametrize("form", ["data folder", "backup", "MongoDB"])
async def test_it_opens_whole_with_its_secrets_encrypted(
    form, old, environment, pagequilt, site, tmp_path, request
):
    ids, folder = json.loads((old / "ids.json").read_text()), tmp_path / "data"
    source, component = ids["source"], ids["component"]
    secrets = ["PLAIN", *ids["signing_secrets"], *ids["private_targets"]]
    if form == "data folder":
        copy_as_if_killed(old / "data", folder)
    elif form == "backup":
        assert "entered again" not in (await pagequilt("restore", old / "backup")).said
        assert not traces_in_files(folder, *secrets)
    else:
        url = request.getfixturevalue("mongo_url")
        load_into_mongodb(old / "mongodb.bson", url)
        environment |= {"PAGEQUILT_MONGO_URL": url, "PAGEQUILT_SECRET_KEY": KEY}

    async with quilt_in_process(environment) as quilt:
        store = quilt.runtime.store
        assert not await traces(store, *secrets)
        assert not traces_in_files(folder, *secrets)
        for kind in record_kinds().values():
            await store.find(kind, limit=1000)  # raises if a record no longer fits its kind
        assert (await quilt.source(source))["header_names"] == ["X-Api-Key"]
        assert len((await quilt.get(f"/v1/components/{component}/history"))["items"]) == 3
        for path in (ids["link"], ids["feed"], f"/v1/sources/{source}/snapshot/page"):
            assert "high" in (await quilt.api.get(path)).text
        bearer = {"Authorization": f"Bearer {ids['token']}"}
        assert len((await quilt.api.get("/v1/users", headers=bearer)).json()["items"]) == 2
        await quilt.post("/v1/session", {"name": "admin", "password": "an old password"})
        assert len((await quilt.get("/v1/catalogue"))["items"]) == 1

        await quilt.refresh(source)  # only the footer has changed
        assert [event["id"] for event in await quilt.events(source)] == ids["events"]
        site.publish(statement("soaring"), "/statement")
        await quilt.refresh(source)

        (hook,) = await eventually(lambda: site.requests_for("/hook"))
        event = Webhook(ids["signing_secrets"][1]).verify(hook.body, hook.headers)
        assert event["data"]["seq"] == 3 and "soaring" in event["data"]["text"]
        assert hook.headers["authorization"] == "Bearer PLAIN-authorization"
        (chat,) = await eventually(lambda: site.requests_for("/chat"))
        assert chat.headers["authorization"] == "Basic Ym90OlBMQUlOLXBhc3N3b3Jk"
        sent = {
            (r.headers["cookie"], r.headers["x-api-key"]) for r in site.requests_for("/statement")
        }
        assert sent == {("session=PLAIN-cookie", "PLAIN-header")}


async def test_a_service_without_the_key_leaves_the_upgrade_to_one_that_has_it(old, environment):
    environment["PAGEQUILT_DATA"] = str(old / "data")

    async def start(**settings):
        async with open_runtime(read_settings(environment, **settings), makes_key=False) as runtime:
            return await traces(runtime.store, "PLAIN")

    with pytest.raises(UnavailableError, match="PAGEQUILT_SECRET_KEY"):
        await start()
    assert await start(secret_key=KEY) == await start() == []


async def test_its_export_is_imported_and_its_blocks_are_found(old, quilt, site):
    site.publish(statement("high").replace("id=account", "class=renamed"), "/statement")

    imported = await quilt.post("/v1/import", json.loads((old / "export.json").read_text()))

    assert [imported["added"][kind] for kind in ("sources", "components", "pages")] == [2, 2, 1]
    (private,) = imported["needs_secrets"]
    await quilt.call("PATCH", f"/v1/sources/{private}", {"cookies": "a=1", "paused": False})
    for source in imported["sources"]:
        await quilt.refresh(source)
    account, news = imported["components"].values()

    async def are_found():
        texts = await quilt.text_of(account), await quilt.text_of(news)
        return "balance is high" in texts[0] and "story number 5" in texts[1]

    await eventually(are_found)
