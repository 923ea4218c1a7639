"""Backups, restores and upgrades."""

import importlib
import io
import pkgutil
import random
import re
import shutil

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.encryption import Keyring
from pagequilt.errors import InputError, PagequiltError
from pagequilt.records.kinds import record_kinds, untyped
from pagequilt.records.sites import RobotsFile
from pagequilt.settings import read_settings
from pagequilt.store import Record
from pagequilt.store.port import BLOBS, Exported
from pagequilt.store.sqlite import open_sqlite
from pagequilt_launcher.backup_file import Backup, write_backup
from pagequilt_launcher.options import SERVICES
from pagequilt_launcher.restoring import restore
from pagequilt_launcher.upgrades.format import UPGRADES, Upgrade, ensure_format
from pagequilt_launcher.upgrades.mark import StoredFormat
from pagequilt_launcher.wiring import open_runtime
from tests.support.quilt import environment_for, quilt_in_process
from tests.support.site import document

KEYS = Keyring()


def weather(forecast):
    return document(f"<div id=weather><h2>Weather</h2><p>{forecast} over the hills</p></div>")


async def packed(entries):
    async def each():
        for entry in entries:
            yield entry

    file = io.BytesIO()
    await write_backup(file, each())
    return file.getvalue()


def opened(content):
    return Backup(io.BytesIO(content), "the file")


async def test_a_running_installation_moves_to_mongodb_and_back(
    quilt, pagequilt, site, mongo_url, tmp_path
):
    site.publish(weather("Snow"))
    source = await quilt.add_source(site.url, cookies="session=mine")
    component = await quilt.pin(source, "#weather")
    site.publish(weather("Rain"))
    await quilt.refresh(source)
    file = tmp_path / "backup"

    assert (await pagequilt("backup", file)).returncode == 0
    assert (await pagequilt("restore", file, mongo_url=mongo_url)).returncode == 0
    piped = await pagequilt("backup", "-", mongo_url=mongo_url)
    restored = await pagequilt("restore", "-", "--data", tmp_path / "new", stdin=piped.stdout)

    assert restored.returncode == 0, restored.said
    shutil.copy(tmp_path / "data" / "secret.key", tmp_path / "new")
    assert file.stat().st_mode & 0o077 == 0
    async with quilt_in_process(environment_for(tmp_path / "new")) as moved:
        assert await moved.events(source) == await quilt.events(source)
        assert "Rain" in await moved.text_of(component)
        site.publish(weather("Fog"))
        await moved.refresh(source)
        assert [event["data"]["seq"] for event in await moved.events(source)] == [1, 2]
        assert site.requests_for()[-1].headers["cookie"] == "session=mine"


async def test_a_subscriber_that_is_ahead_of_a_restored_log_misses_nothing(quilt, site, tmp_path):
    async def change(quilt, forecast):
        site.publish(weather(forecast))
        await quilt.refresh(source)

    async def feed_ids(quilt):
        return set(re.findall("<id>(.*?)</id>", (await quilt.api.get(feed)).text))

    source = await quilt.add_source(site.publish(weather("Snow")))
    made = await quilt.post("/v1/feeds", {"component_id": await quilt.pin(source, "#weather")})
    feed = made["url"].removeprefix(quilt.url)
    await change(quilt, "Rain")
    backup = await packed([entry async for entry in quilt.runtime.store.export()])
    await change(quilt, "Fog")
    await change(quilt, "Hail")
    known = await feed_ids(quilt)

    environment = environment_for(tmp_path / "new")
    async with open_runtime(read_settings(environment)) as runtime:
        await restore(runtime.store, opened(backup), KEYS)
    site.publish(weather("Sleet"))
    async with quilt_in_process(environment) as restored:
        await restored.checked(source, 3)
        (polled,) = await restored.events(source, after=3)
        assert "Sleet" in polled["data"]["text"]
        assert len(await feed_ids(restored) - known) == 1
        path, headers = f"/v1/sources/{source}/events/stream", {"Last-Event-ID": "3"}
        async with restored.api.stream("GET", path, headers=headers) as stream:
            data = await anext(line async for line in stream.aiter_lines() if "specversion" in line)
        assert polled["id"] in data


async def test_neither_command_overwrites_what_it_should_not(runtime, pagequilt, tmp_path):
    await runtime.store.put_blobs({"clip/a": b"precious"})
    file, notes, copy = tmp_path / "backup", tmp_path / "notes", tmp_path / "copy"
    notes.write_text("my notes")

    assert "exists and is not a backup" in (await pagequilt("backup", notes)).said
    assert "No such file" in (await pagequilt("backup", tmp_path / "no" / "folder")).said
    assert [(await pagequilt("backup", file)).returncode for _ in range(2)] == [0, 0]
    assert "not a pagequilt backup" in (await pagequilt("restore", notes, data=copy)).said
    assert "already using" in (await pagequilt("restore", file)).said
    assert (await pagequilt("restore", file, data=copy)).returncode == 0
    assert "not empty" in (await pagequilt("restore", file, data=copy)).said
    assert notes.read_text() == "my notes"


@given(
    st.lists(
        st.builds(Exported, st.just(BLOBS), st.text(), st.none() | st.binary())
        | st.builds(Exported, st.just("robots"), st.text(), st.sampled_from([None, b'{"a":"\\n"}']))
    ),
    st.integers(0, 10**6),
)
async def test_a_backup_reads_back_exactly_or_not_at_all(entries, somewhere):
    content = await packed(entries)
    assert list(opened(content).entries()) == entries

    at = somewhere % len(content)
    for spoilt in (content[:at], content[:at] + bytes([content[at] ^ 4]) + content[at + 1 :]):
        try:
            assert list(opened(spoilt).entries()) == entries
        except PagequiltError as error:
            assert str(error).startswith("the file ")


async def test_a_damaged_or_interrupted_restore_is_never_mistaken_for_data(tmp_path):
    chance = random.Random(3)
    blobs = [Exported(BLOBS, f"clip/{number}", chance.randbytes(999)) for number in range(2000)]
    whole = await packed([*blobs, Exported(BLOBS, "clip/7", None)])

    class Unplugged(io.BytesIO):
        def read(self, size):
            if self.tell() > len(whole) * 0.9:
                raise OSError("the disk went away")
            return super().read(size)

    async with open_sqlite(tmp_path / "store") as store:
        with pytest.raises(InputError, match="damaged or incomplete"):
            await restore(store, opened(whole[:-9]), KEYS)
        assert await store.list_blobs("") == []

        with pytest.raises(OSError, match="went away"):
            await restore(store, Backup(Unplugged(whole), "the file"), KEYS)
        assert await store.list_blobs("")
        with pytest.raises(PagequiltError, match="has not finished"):
            await ensure_format(store, upgrade=True)

        await restore(store, opened(whole), KEYS)
        await ensure_format(store, upgrade=False)
        assert len(await store.list_blobs("", limit=5000)) == 1999


async def test_a_backup_in_a_newer_format_is_refused(runtime):
    newer = zstandard.compress(b'{"pagequilt_backup":1,"format":99}\n')

    with pytest.raises(PagequiltError, match="newer pagequilt"):
        await restore(runtime.store, opened(newer), KEYS)


def renaming(old, new):
    return Upgrade(
        {"robots": lambda record, _: {new if k == old else k: v for k, v in record.items()}}
    )


async def test_upgrades_carry_a_store_and_a_backup_through_every_later_format(tmp_path):
    upgrades = [*UPGRADES, renaming("seen", "at"), renaming("at", "fetched_at")]
    async with open_sqlite(tmp_path / "old") as store:
        await ensure_format(store, upgrade=True)
        await store.put(untyped("robots")(id="old", text="", seen=5.0))
        # As an upgrade that was interrupted leaves it.
        await store.put(untyped("robots")(id="done", text="", fetched_at=6.0))
        backup = await packed([entry async for entry in store.export()])

        with pytest.raises(PagequiltError, match=r"Start this version .* once"):
            await ensure_format(store, upgrade=False, upgrades=upgrades)
        await ensure_format(store, upgrade=True, upgrades=upgrades)
    async with open_sqlite(tmp_path / "restored") as store:
        await restore(store, opened(backup), KEYS, upgrades)

    for name in ("old", "restored"):
        async with open_sqlite(tmp_path / name) as store:
            files = await store.find(RobotsFile, order="fetched_at")
            assert [(file.id, file.fetched_at) for file in files] == [("old", 5), ("done", 6)]
            assert (await store.get(StoredFormat, "format")).version == len(upgrades) + 1


def test_restore_knows_every_kind_of_record_that_the_services_store():
    for name in SERVICES:
        package = importlib.import_module(f"pagequilt_{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)

    def descendants(kind):
        return {kind}.union(*map(descendants, kind.__subclasses__()))

    stored = {
        kind
        for kind in descendants(Record)
        if "collection" in vars(kind)
        and kind.__module__.startswith("pagequilt")
        and not kind.__module__.startswith(("pagequilt.store", "pagequilt.records.kinds"))
    }
    assert stored - {StoredFormat} == set(record_kinds().values())
