"""Crawls that take fields: their tables, their runs, and what changed between two."""

import asyncio
import csv
import io
import random
from dataclasses import replace

import pytest

from pagequilt.crawls.series import KEPT_RUNS
from pagequilt.crawls.table.assembling import rows_of
from pagequilt.crawls.table.comparing import Run, compare
from pagequilt.crawls.table.model import Cell, PageRows, Row
from pagequilt.crawls.table.paging import is_later_page
from pagequilt.records.crawls import Crawl
from pagequilt_composer.crawls.schedules import start_due_runs
from tests.crawling.test_api import finished, until
from tests.support.site import document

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

    assert crawl["changes"] == {"added": 1, "removed": 1, "changed": 1, "unconfirmed": 1}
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
    assert crawl["changes"] == {"added": 0, "removed": 1, "changed": 1, "unconfirmed": 0}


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


@pytest.mark.parametrize("each", [False, True])
@pytest.mark.parametrize("seed", range(20))
def test_changes_replayed_give_the_site_and_no_failure_removes_a_row(seed, each):
    chance, site, told, last = random.Random(seed), {}, {}, Run([])

    def read(url, names, state):
        cells = {name: {"price": Cell("", site[name])} for name in names if state == "read"}
        return PageRows(0, url, url, state, rows=[Row(n, url, 0, c, n) for n, c in cells.items()])

    for run in range(12):
        site = {name: chance.choice((1, 2)) for name in "abcdefgh" if chance.random() < 0.8}
        names = sorted(site)
        shown = {f"/{n}": names[3 * n : 3 * n + 3] for n in range(3)}
        if not each:
            shown = {f"/{name}": [name] * (name in site) for name in "abcdefgh"}
        pages = []
        for url, held in shown.items():
            luck = chance.random() if run < 11 else 1
            if luck > 0.1 or each:  # a list's next page is linked, so it is tried
                pages.append(
                    read(url, held, "failed" if luck < 0.2 else "read" if held else "gone")
                )

        last = Run(pages, compare(last, pages, each=each))

        for change in last.changes:
            key = change.row.key
            if change.kind == "removed":
                assert key not in site
                del told[key]
            elif change.kind != "unconfirmed":
                assert (key in told) == (change.kind == "changed")
                told[key] = change.row.cells["price"].value
    assert told == site


def listed(url, *names, state="read"):
    return PageRows(0, url, url, state, rows=[Row(name, url, 0, {}, name) for name in names])


def test_an_empty_page_holds_up_only_its_own_list_and_only_once():
    last = Run([listed("/books/", "a"), listed("/books/page/2", "b"), listed("/toys/", "c", "d")])
    pages = [listed("/books/", "a"), listed("/books/page/2"), listed("/toys/", "c")]

    for expected in ({"b": "unconfirmed", "d": "removed"}, {"b": "removed"}):
        last = Run(pages, compare(last, pages, each=True))
        assert {change.row.key: change.kind for change in last.changes} == expected


@pytest.mark.parametrize("limit", [{"max_pages": 1}, {"max_depth": 0}, {"exclude": ["page="]}])
async def test_an_item_that_moves_out_of_the_crawls_reach_is_not_removed(quilt, site, limit):
    def publish(*names, more):
        cards = "".join(f"<li class=card><a href=/{n}>{n}</a> <b>£5.00</b></li>" for n in names)
        site.publish(document(f"<h2>Books</h2><ul>{cards}</ul><a href='{more}'>More</a>", "Shop"))

    publish("Dune", "Emma", "Kim", more="?page=2")
    path = await finished(quilt, site.url, like=site.url, fields={"title": ".card a"}, **limit)
    publish("Walden", "Dune", "Emma", more="?page=2")
    path, crawl = await run_again(quilt, path)
    assert crawl["changes"] == {"added": 1, "removed": 0, "changed": 0, "unconfirmed": 1}

    publish("Walden", "Dune", "Emma", more="?sort=name")  # now the list has one page
    _, crawl = await run_again(quilt, path)
    assert crawl["changes"] == {"added": 0, "removed": 1, "changed": 0, "unconfirmed": 0}


@pytest.mark.parametrize(
    ("link", "is_later"),
    [
        *((each, True) for each in ("/a/?page=2", "/a/page/2/", "/a/page-3.html", "/a?_next=x")),
        *((each, False) for each in ("/a/?page=1", "/a/?sort=2", "/a?page_size=50", "/b/?page=2")),
    ],
)
def test_a_lists_later_pages_are_known_by_their_address(link, is_later):
    assert is_later_page(f"http://shop.test{link}", "http://shop.test/a/") == is_later


def product(url, price, subject="Dune", canonical=""):
    rows = [Row(url, url, 0, {"price": Cell(price)})]
    return PageRows(
        0, url, url, "read", rows=rows, subject=subject, canonical=canonical, keys=[url]
    )


def test_a_page_that_repeats_another_is_no_row_until_it_differs():
    def pages(price, of_red):
        return [
            product("/sale/dune", price, canonical="/dune/"),
            product("/dune/review", price),
            product("/dune/", price),
            product("/dune/?colour=red", of_red),
            product("/dune/messiah", "9", "Dune Messiah"),
            product("/dune-2", "9"),
        ]

    assert list(rows_of(pages("9", "9"))) == ["/dune/", "/dune/messiah", "/dune-2"]
    for before, now, changed in [
        (("9", "9"), ("8", "8"), "/dune/"),
        (("9", "9"), ("9", "7"), "/dune/?colour=red"),
        (("9", "7"), ("9", "9"), "/dune/?colour=red"),
    ]:
        changes = compare(Run(pages(*before)), pages(*now), each=False)
        assert [(change.kind, change.row.key) for change in changes] == [("changed", changed)]


def test_a_page_that_has_moved_is_the_same_row():
    moved = PageRows(0, "/old", "/new", "read", has_moved=True, rows=listed("/new", "new").rows)

    assert compare(Run([listed("/old", "old")]), [moved], each=False) == []


def test_namesakes_are_rows_of_their_own_but_a_list_in_another_order_is_not():
    def page(url, *times):
        rows = [Row("Monday", url, 0, {"time": Cell(time)}) for time in times]
        return PageRows(0, url, url, "read", rows=rows)

    rows = rows_of([page("/", "9", "9", "10"), page("/?sort", "10", "9"), page("/?page=2", "11")])

    assert [row.cells["time"].text for row in rows.values()] == ["9", "9", "10", "11"]


@pytest.mark.parametrize("seed", range(10))
def test_a_namesake_that_goes_or_changes_leaves_the_others_alone(seed):
    def pages(weights):
        cells = [{"boat": Cell(boat), "kg": Cell(kg)} for boat, kg in weights.items()]
        return [PageRows(0, "/", "/", "read", rows=[Row("Monday", "/", 0, each) for each in cells])]

    chance, weights = random.Random(seed), {boat: f"{ord(boat)}" for boat in "abcdef"}
    gone, changed = chance.sample(sorted(weights), 2)
    later = chance.sample(
        [each for each in (weights | {changed: "1"}).items() if each[0] != gone], 5
    )

    changes = compare(Run(pages(weights)), pages(dict(later)), each=True)

    told = [(change.kind, change.row.cells["boat"].text) for change in changes]
    assert told == [("changed", changed), ("removed", gone)]
