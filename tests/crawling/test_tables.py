"""Crawls that take fields: their tables, their runs, and what changed between two."""

import asyncio
import csv
import io
import threading
from dataclasses import replace

import pytest

from pagequilt.crawls.series import KEPT_RUNS
from pagequilt.records.crawls import Crawl
from pagequilt_composer.crawls.schedules import start_due_runs
from tests.crawling.test_api import finished, until
from tests.support.site import Answer, document

PRICES = {"Dune": 19.99, "Emma": 8.99, "Ulysses": 120, "Walden": 5}
FIELDS = {"title": "h1", "price": ".price"}


def publish_shop(site, prices):
    cards = "".join(
        f'<li class=card><h3><a href="/{name}">{name}</a></h3><p class=cost>£{price:.2f}</p></li>'
        for name, price in prices.items()
    )
    site.publish(document(f"<h2>All books</h2><ul class=books>{cards}</ul>", "Shop"))
    for name, price in prices.items():
        product = f"""<nav><a href=/>Shop</a></nav><main class=product><h1>{name}</h1>
            <p class=price>£{price:.2f}</p><p class=stock>In stock</p>
            <button>Add to basket</button></main>"""
        site.publish(document(product, name), f"/{name}")


def values(table, *names):
    return [tuple(row["fields"][name]["value"] for name in names) for row in table["items"]]


def counts(crawl):
    return {kind: rows for kind, rows in crawl["changes"].items() if rows}


async def run_again(quilt, path):
    path = f"/v1/crawls/{(await quilt.post(f'{path}/runs'))['id']}"
    return path, await until(quilt, path, lambda crawl: crawl["ended_at"])


async def test_a_table_is_sorted_downloaded_and_compared_with_the_last_run(quilt, site):
    publish_shop(site, PRICES)
    path = await finished(quilt, site.url, like=f"{site.origin}/Dune", fields=FIELDS)

    table = await quilt.get(f"{path}/table", sort="price", descending=True, limit=3)
    assert values(table, "title", "price") == [("Ulysses", 120), ("Dune", 19.99), ("Emma", 8.99)]
    assert (table["total"], table["next"]) == (4, "3")
    file = await quilt.api.get(f"{path}/table/csv", params={"search": "emma"})
    assert list(csv.reader(io.StringIO(file.content.decode("utf-8-sig")))) == [
        ["url", "title", "price", "price.currency"],
        [f"{site.origin}/Emma", "Emma", "8.99", "GBP"],
    ]

    publish_shop(site, {"Emma": 7.5, "Ulysses": 120, "Ivanhoe": 3})
    gone = document("Gone", head="<meta name=robots content=noindex>")
    site.publish(gone, "/Dune", status=404)  # the example page, at that
    site.publish("", "/Ulysses", status=500)
    path, crawl = await run_again(quilt, path)

    assert counts(crawl) == {"added": 1, "removed": 1, "changed": 1, "unconfirmed": 1}
    changes = (await quilt.get(f"{path}/table", rows="changes"))["items"]
    assert {row["fields"]["title"]["text"]: row["change"] for row in changes} == {
        "Emma": "changed",
        "Ivanhoe": "added",
        "Dune": "removed",
    }
    assert changes[0]["before"]["price"]["value"] == 8.99
    report = await quilt.get(f"{path}/report")
    (failed,) = [each["cases"] for each in report["findings"] if each["code"] == "failed"]
    assert [case["url"] for case in failed] == [f"{site.origin}/Ulysses"]
    assert report["coverage"]["unchecked"] == []

    publish_shop(site, {"Emma": 7.5, "Ulysses": 120, "Ivanhoe": 3})
    _, crawl = await run_again(quilt, path)
    assert not any(crawl["changes"].values())


async def test_rows_of_a_list_of_products_and_of_pinned_blocks(quilt, site):
    publish_shop(site, PRICES)
    listed = {"title": ".card:first-child h3", "price": ".card:first-child .cost"}
    source = await quilt.add_source(f"{site.origin}/Emma")
    pin = await quilt.post(f"/v1/sources/{source}/components", {"selector": ".price"})
    await until(quilt, f"/v1/components/{pin['id']}", lambda each: each["state"] == "current")

    items = await finished(quilt, site.url, like=site.url, fields=listed)
    products = await finished(quilt, site.url, products=True, components={"cost": pin["id"]})

    assert values(await quilt.get(f"{items}/table"), "title", "price") == list(PRICES.items())
    assert values(await quilt.get(f"{products}/table"), "name", "price", "in_stock", "cost") == [
        (name, price, True, price) for name, price in PRICES.items()
    ]
    publish_shop(site, {"Walden": 4, "Dune": 19.99, "Emma": 8.99})
    _, crawl = await run_again(quilt, items)
    assert counts(crawl) == {"removed": 1, "changed": 1}


async def test_a_schedule_runs_once_when_due_keeps_few_runs_and_is_exported(quilt, site, invite):
    publish_shop(site, {"Dune": 1})
    plan = {"like": f"{site.origin}/Dune", "fields": FIELDS, "repeat_seconds": 3600}
    await finished(quilt, site.url, **plan)
    runtime, seen = quilt.runtime, set()

    for hours in range(1, KEPT_RUNS + 2):
        later = replace(runtime, clock=lambda hours=hours: runtime.clock() + 3600 * hours)
        await asyncio.gather(*(start_due_runs(later) for _ in range(3)))
        crawls = (await quilt.get("/v1/crawls"))["items"]
        seen |= {crawl["id"] for crawl in crawls}
        path = f"/v1/crawls/{crawls[0]['id']}"
        await until(quilt, path, lambda crawl: crawl["changes"])
        assert (len(seen), len(crawls)) == (hours + 1, min(hours + 1, KEPT_RUNS))

    guest, setup = await invite("guest"), await quilt.get("/v1/export")
    for added in (1, 0):
        assert (await guest.post("/v1/import", setup))["added"]["crawls"] == added
    await quilt.call("DELETE", f"{path}?all_runs=true")
    await start_due_runs(replace(runtime, clock=lambda: runtime.clock() + 86_400))
    [imported] = await runtime.store.find(Crawl)
    assert (imported.owner_id, bool(imported.picks)) == (guest.id, True)


def test_the_command_gives_fields_a_table_and_changes(command_line, site):
    publish_shop(site, PRICES)
    crawl = (site.url, "--mode", "static", "--like", f"{site.origin}/Dune", "--field")
    status, _, messages = command_line.run(*crawl, "price=.absent")
    assert (status, "price: The selector '.absent' matches nothing" in messages) == (1, True)

    crawl = (*crawl, "price=.price", "--keep", "state", "--again", "--changes", "c.csv", "--json")
    _, lines, _ = command_line.run(*crawl)
    assert [line["fields"]["price"]["value"] for line in lines] == [None, *PRICES.values()]

    publish_shop(site, PRICES | {"Dune": 9})
    command_line.run(*crawl)
    [row] = csv.DictReader(io.StringIO((command_line.folder / "c.csv").read_text("utf-8-sig")))
    assert (row["change"], row["price"], row["price.before"]) == ("changed", "9", "19.99")


@pytest.mark.parametrize("limit", [{"max_pages": 1}, {"max_depth": 0}, {"exclude": ["page="]}])
async def test_an_item_that_moves_across_the_crawls_reach_is_in_doubt(quilt, site, limit):
    def publish(*names, more):
        cards = "".join(f"<li class=card><a href=/{n}>{n}</a> <b>£5.00</b></li>" for n in names)
        site.publish(document(f"<h2>Books</h2><ul>{cards}</ul><a href='{more}'>More</a>", "Shop"))

    publish("Dune", "Emma", "Kim", more="?page=2")
    path = await finished(quilt, site.url, like=site.url, fields={"title": ".card a"}, **limit)
    publish("Walden", "Dune", "Emma", more="?page=2")
    path, crawl = await run_again(quilt, path)
    assert counts(crawl) == {"discovered": 1, "unconfirmed": 1}

    publish("Walden", "Dune", "Emma", more="?sort=name")  # now the list has one page
    _, crawl = await run_again(quilt, path)
    assert counts(crawl) == {"removed": 1}

    publish("Walden", "Dune", "Emma", "Ivanhoe", more="?sort=name")
    assert counts((await run_again(quilt, path))[1]) == {"added": 1}


async def test_an_old_page_that_a_cut_run_reaches_for_the_first_time_is_not_added(quilt, site):
    publish_shop(site, PRICES)
    plan = {"like": f"{site.origin}/Dune", "fields": FIELDS}
    cut = await finished(quilt, site.url, max_pages=3, **plan)
    site.publish("", "/Walden", status=500)
    failing = await finished(quilt, site.url, **plan)

    publish_shop(site, dict(reversed(PRICES.items())))
    path, crawl = await run_again(quilt, cut)
    assert counts(crawl) == {"discovered": 2, "unconfirmed": 2}
    changes = (await quilt.get(f"{path}/table", rows="changes"))["items"]
    assert [row["change"] for row in changes] == ["discovered"] * 2
    assert counts((await run_again(quilt, failing))[1]) == {"discovered": 1}


async def test_a_sitemap_that_failed_or_a_cancelled_run_makes_no_old_page_new(quilt, site):
    publish_shop(site, PRICES)
    publish_shop(site, {"Dune": 19.99})  # the others stay, with no link to them
    site.publish("", "/sitemap.xml", status=500)
    path = await finished(quilt, site.url, like=f"{site.origin}/Dune", fields=FIELDS)
    listed = f"<urlset><url><loc>{site.origin}/Emma</loc></url></urlset>"
    site.publish(listed, "/sitemap.xml", content_type="application/xml")
    assert counts((await run_again(quilt, path))[1]) == {"discovered": 1}

    answer = threading.Event()
    site.publish(lambda _: answer.wait(30) and Answer(status=500), "/")
    cancelled = f"/v1/crawls/{(await quilt.post(f'{path}/runs'))['id']}"
    await quilt.post(f"{cancelled}/cancel")
    assert (await until(quilt, cancelled, lambda crawl: crawl["ended_at"]))["changes"] is None
    answer.set()
    publish_shop(site, {"Dune": 19.99, "Kim": 3})
    assert counts((await run_again(quilt, path))[1]) == {"added": 1}
