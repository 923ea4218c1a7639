"""What was mailed after a backup is not mailed again when that backup is restored."""

import io
from datetime import UTC, datetime

import pytest

from pagequilt.settings import read_settings
from pagequilt_launcher.backup_file import Backup, write_backup
from pagequilt_launcher.keys import load_keys
from pagequilt_launcher.restoring import restore
from pagequilt_launcher.wiring import BUS_FILE, STORE_FILE, open_revocations, open_unchecked_store
from tests.events.subscribers import follow, page_with, until
from tests.support.mail import running_mailbox, text_of
from tests.support.quilt import quilt_in_process
from tests.support.waiting import eventually


def clock():
    return datetime.now(UTC).strftime("<p>Server time %H:%M:%S.%f</p>")


async def restore_from(file, environment):
    settings = read_settings(environment)
    for path in [*settings.data.glob(f"{BUS_FILE}*"), *settings.data.glob(f"{STORE_FILE}*")]:
        path.unlink()
    async with open_unchecked_store(settings) as store, open_revocations(settings, store) as kept:
        backup, keys = Backup(io.BytesIO(file.getvalue()), "it"), load_keys(settings, make=False)
        await restore(store, backup, keys, revocations=kept, replace=True)


@pytest.mark.parametrize("store", ["SQLite", pytest.param("MongoDB", marks=pytest.mark.long)])
async def test_each_change_is_mailed_once_across_a_restore(store, environment, site, request):
    if store == "MongoDB":
        environment["PAGEQUILT_MONGO_URL"] = request.getfixturevalue("mongo_url")
    file, names = io.BytesIO(), ("Kept", "Lost", "Unsent", "Meanwhile")

    async def change(name, words="changed"):
        blocks[name].quilt = quilt
        await blocks[name].becomes(f"<p>{name} {words}</p>{clock() * (name == 'Lost')}")

    async def mailed(alert, *expected):
        """The blocks that its mails name, once they name those that are expected."""

        async def named():
            if (await quilt.get(alert))["digest"]:
                await quilt.post(f"{alert}/retry")
            texts = [text for text in map(text_of, box.mails) if alert.split("/")[-1] in text]
            found = [name for text in texts for name in names if f"/{name}" in text]
            return {*expected} <= {*found} and not (await quilt.get(alert))["waiting"] and found

        return sorted(await eventually(named, f"mails about {expected}"))

    with running_mailbox() as box:
        async with quilt_in_process(environment) as quilt:
            await quilt.call("PUT", "/v1/mail-server", box.server)
            await box.confirm(quilt)
            blocks = {n: await follow(quilt, site, f"<p>{n} at first</p>", f"/{n}") for n in names}
            at_once, digest = [
                f"/v1/subscriptions/{(await quilt.post('/v1/subscriptions', fields))['id']}"
                for fields in ({"mail": True}, {"mail": True, "digest": {"every": "week"}})
            ]
            await change("Kept")
            await until(quilt, digest, waiting=1)
            await write_backup(file, quilt.runtime.store.export())

            await change("Lost")
            await change("Meanwhile")
            await mailed(digest, "Kept", "Lost", "Meanwhile")
            await change("Unsent")
            await mailed(at_once, *names)

        box.mails.clear()
        site.publish(page_with("<p>Meanwhile changed again</p>"), "/Meanwhile")
        await restore_from(file, environment)
        async with quilt_in_process(environment) as quilt:
            await change("Lost")  # only its clock is new
            for block in blocks.values():
                await quilt.refresh(block.source)
            assert await mailed(digest, "Meanwhile", "Unsent") == ["Meanwhile", "Unsent"]
            assert await mailed(at_once, "Meanwhile") == ["Meanwhile"]

            box.mails.clear()
            await change("Lost", "at first")
            await change("Lost")
            await quilt.post(f"{at_once}/replay", {"source_id": blocks["Kept"].source, "after": 0})
            await eventually(lambda: len(box.mails) == 3, "the same change anew, and a replay")
