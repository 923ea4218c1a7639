"""Each query that the running product makes, as its store really plans it."""

import re
from contextlib import closing
from dataclasses import replace

import pytest
from pymongo import MongoClient

from pagequilt.crawls.control import delete_old_crawls
from pagequilt.records.kinds import record_kinds
from pagequilt.store import sqlite_file
from pagequilt.store.indexes import indexes_of
from pagequilt_composer.delivery.housekeeping import tidy
from pagequilt_composer.imports.saving import expire_reports
from pagequilt_fetcher import retention as fetcher
from pagequilt_fetcher.assets.retention import remove_unused
from pagequilt_segmenter import retention as segmenter
from pagequilt_trainer import retention as trainer
from tests.api.test_privacy import bodies_for, furnish, requests_for, send
from tests.support.quilt import quilt_in_process

PASSES = (
    expire_reports,
    *(fetcher.trim, remove_unused, segmenter.trim_history),
    *(trainer.trim, tidy, delete_old_crawls),
)
# Read only in a case that the tour does not bring about.
OFF_THE_TOUR = {
    ("group_rows", "group_id", "address", "id"),  # a row whose address redirects
    ("assets", "recipe", "id"),  # a web font
    ("deliveries", "subscription_id", "succeeded", "id"),  # days of failed deliveries
    ("sources", "target_id", "id"),  # the upgrade from format 1
    ("targets", "share_key", "shared_at", "id"),  # a check that the schedule starts
    ("tracks", "has_missing", "id"),  # a scrape of the metrics
}


async def tour(environment, site):
    """Make one of everything, call every route, and run retention before and after deleting."""
    async with quilt_in_process(environment) as quilt:
        next_year = replace(quilt.runtime, clock=lambda: quilt.runtime.clock() + 365 * 86_400)
        quilt.id = (await quilt.post("/v1/users", {"name": "guest"}))["id"]
        values = await furnish(quilt, quilt, site)
        await quilt.get("/v1/sources", url=site.url)
        for work in PASSES:
            await work(quilt.runtime)
        document = await quilt.get("/openapi.json")
        for route, request in requests_for(document, values, bodies_for(values, site)).items():
            assert (await send(quilt, request))[0] < 500, route
        for work in PASSES:
            await work(next_year)


def assert_every_index_is_among(used):
    """So the tour has missed no kind of query, and no index is written in vain."""
    declared = {(name, *index) for name, k in record_kinds().items() for index in indexes_of(k)}
    assert declared - used - OFF_THE_TOUR == set()


async def test_sqlite_neither_scans_nor_sorts(environment, site, monkeypatch):
    statements, connect = {}, sqlite_file._connect

    def traced(path):
        def note(statement):
            if re.match(r"\s*(SELECT|UPDATE|DELETE|INSERT.*SELECT)", statement):
                shape = re.sub(r"x?'[^']*'|-?\b\d[\d.e+]*", "?", statement)
                statements.setdefault((path, shape), re.sub(r"\bInf\b", "9e999", statement))

        db = connect(path)
        db.set_trace_callback(note)
        return db

    monkeypatch.setattr(sqlite_file, "_connect", traced)
    await tour(environment, site)

    used, slow = set(), {}
    for (path, shape), statement in statements.items():
        if "json_extract" in shape:
            continue  # fills a new table's column, once
        with closing(connect(path)) as db:
            plan = [row[3] for row in db.execute(f"EXPLAIN QUERY PLAN {statement}")]
        for step in plan:
            if index := re.search(r"INDEX (\w+) by ([\w ]+)", step):
                used.add((index[1], *index[2].split()))
            # To read on in an index's order up to a limit is how a list is paged.
            is_paged = "USING INDEX" in step and " IS ?" not in shape and "LIMIT" in shape
            if "TEMP B-TREE" in step or (re.match(r"SCAN (?!json_each)", step) and not is_paged):
                slow[shape] = plan
    print(f"\nSQLite: {len(statements)} kinds of query")
    assert slow == {}
    assert_every_index_is_among(used)


@pytest.mark.timeout(900)
async def test_mongodb_neither_scans_nor_sorts(environment, mongo_url, site):
    with MongoClient(mongo_url) as client:
        database = client.get_default_database()
        database.create_collection("system.profile", capped=True, size=100 << 20)
        database.command("profile", 2)
        await tour(environment | {"PAGEQUILT_MONGO_URL": mongo_url}, site)
        database.command("profile", 0)
        queries = list(database.system.profile.find({"planSummary": {"$exists": True}}))

    used = set()
    for query in queries:
        plan, collection = query["planSummary"], query["ns"].partition(".")[2]
        assert "COLLSCAN" not in plan and not query.get("hasSortStage"), query
        if "find" in query["command"] and "errCode" not in query:
            assert query["docsExamined"] <= query["nreturned"] + 1, query
        fields = re.findall(r"(\w+): 1", plan)
        used.add((collection, *(field.removeprefix("_") for field in fields)))
    print(f"\nMongoDB: {len(queries)} queries, with {len(used)} plans")
    assert_every_index_is_among(used)
