"""Data folders and backups of every format so far still open, and their blocks are followed."""

import json
import tarfile

import pytest

from pagequilt.blobs.index_trees import read_subtree
from pagequilt.records.kinds import record_kinds
from pagequilt.records.tracks import PageIndex
from pagequilt_launcher.keys import KEY_FILE
from pagequilt_launcher.upgrades.mark import FORMAT
from tests.operating.make_stored_format import STORED, front_page
from tests.support.quilt import quilt_in_process


# The stored URLs are on 127.0.0.1, at a port that may be anyone's by now.
@pytest.mark.settings(allow_networks="127.0.0.2/32", keep_history_days=1e6, keep_crawls_days=1e6)
@pytest.mark.parametrize("form", ["data folder", "backup"])
@pytest.mark.parametrize("version", range(1, FORMAT + 1))
async def test_it_opens_and_carries_on(version, form, environment, pagequilt, other_site, tmp_path):
    folder = tmp_path if form == "data folder" else tmp_path / "unpacked"
    with tarfile.open(STORED / f"format-{version}.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    if form == "backup":
        if (key := folder / "data" / KEY_FILE).exists():
            (tmp_path / "data").mkdir()
            key.rename(tmp_path / "data" / KEY_FILE)
        assert (await pagequilt("restore", folder / "backup")).returncode == 0
    ids = json.loads((folder / "ids.json").read_text())

    async with quilt_in_process(environment) as quilt:
        store = quilt.runtime.store
        for kind in record_kinds().values():
            await store.find(kind, limit=1000)  # raises if a record no longer fits its kind
        assert [event["id"] for event in await quilt.events(ids["source"])] == ids["events"]
        assert "Fog" in (await quilt.api.get(f"/p/{ids['page']}")).text
        tides = await quilt.component(ids["tides"])
        assert tides["state"] == "missing" and "10:05" in tides["text"]
        assert len((await quilt.get(f"/v1/components/{ids['weather']}/history"))["items"]) == 3
        assert len((await quilt.get(f"/v1/crawls/{ids['crawl']}/pages"))["items"]) == 2
        assert (await quilt.get(f"/v1/subscriptions/{ids['subscription']}"))["url"]
        # Read directly, since asking the API would replace this tree with a newer snapshot's.
        index = await store.get(PageIndex, ids["source"])
        tree = read_subtree(await store.get_blob(index.blob), "", depth=1)
        assert [node.row.tag for node in tree] == ["body", "section", "div", "table"]

        if version == 1:
            changes = await quilt.get("/v1/changes")
            assert [each["id"] for each in changes["items"]] == ids["events"][::-1]
            assert changes["unread"] == 0 and (await quilt.get("/v1/changes", q="fog"))["items"]

        if version >= 2:
            series = await quilt.get(f"/v1/components/{ids['price']}/values")
            assert [point["number"] for point in series["items"]][::25] == [60.99, 35.99]
            assert (await quilt.component(ids["fee"]))["value"]["number"] == 12.5
            first, *_, last = [each["data"]["clip"] for each in await quilt.events(ids["shop"])]
            between = {"from": first, "to": last}
            assert "59.99" in str(await quilt.get(f"/v1/components/{ids['price']}/diff", **between))
            rows = (await quilt.get(f"/v1/groups/{ids['group']}"))["rows"]
            assert [row["cells"][0]["text"] for row in rows] == ["£19.99", "£108.50"]
            assert "Buy rope" in (await quilt.api.get(f"/p/{ids['board']}")).text

        other_site.publish(front_page("Sun", "11:40"))
        await quilt.call("PATCH", f"/v1/sources/{ids['source']}", {"url": other_site.url})
        await quilt.refresh(ids["source"])

        assert "Sun" in await quilt.text_of(ids["weather"])
        assert "11:40" in await quilt.text_of(ids["tides"])
