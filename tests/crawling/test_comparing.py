"""What is a row of a crawl's table, and what is said of it from one run to the next."""

import random
from collections import Counter

import pytest
from msgspec.structs import replace

from pagequilt.crawls.table.assembling import rows_of
from pagequilt.crawls.table.comparing import MAX_MISSED_RUNS, compare
from pagequilt.crawls.table.coverage import Run
from pagequilt.crawls.table.model import Cell, PageRows, Row
from pagequilt.crawls.table.paging import is_later_page


def after(last, run, *, each):
    compared = compare(last, run, each=each)
    return run._replace(changes=compared.changes, baseline=compared.baseline)


def kinds(run):
    return {change.row.key: change.kind for change in run.changes}


def shop_of(prices, chance):
    """Each page's products and links. Two lists show the products in any order, three a page."""
    shop = {name: ([name], []) for name in prices} | {"/": ([], ["/books", "/toys"])}
    for first in shop["/"][1]:
        names = [name for name in prices if name.startswith(first)]
        chance.shuffle(names)
        urls = [first, *(f"{first}?page={n}" for n in range(2, (len(names) + 2) // 3 + 1))]
        for at, url in enumerate(urls):
            shown = names[3 * at : 3 * at + 3]
            shop[url] = (shown, urls[at + 1 : at + 2] + shown)
    return shop


def crawl(shop, prices, last, *, each, max_pages=99, max_depth=99, fails=lambda: False):
    queue, pages, is_cut = {"/": 0}, [], False
    while len(pages) < min(len(queue), max_pages):
        url, depth = list(queue.items())[len(pages)]
        state = "failed" if url != "/" and fails() else "read" if url in shop else "gone"
        names, links = shop[url] if state == "read" else ([], [])
        names = [name for name in names if (name != url) == each]
        rows = [Row(name, url, depth, {"price": Cell("", prices[name])}, name) for name in names]
        later = [link for link in links if each and is_later_page(link, url)]
        pages.append(PageRows(len(pages) + 1, url, url, state, rows=rows, keys=[url]))
        pages[-1].later_pages = later
        is_cut |= depth >= max_depth and bool(links)
        queue |= {link: depth + 1 for link in links if link not in queue and depth < max_depth}
        if len(pages) == len(queue):
            queue |= {row.url: 0 for row in last.known_rows().values() if row.url not in queue}
    return Run(pages, is_cut=is_cut or len(pages) >= max_pages)


@pytest.mark.parametrize("each", [False, True])
def test_whatever_cuts_a_run_short_only_what_happened_is_told(each):
    everything = [f"/{kind}/{letter}" for kind in ("books", "toys") for letter in "abcdefgh"]
    met = Counter()
    for seed in range(150):
        chance, last, told, lacked, was_whole = random.Random(seed), Run([]), {}, set(), False
        for number in range(9):
            prices = {name: chance.choice((1, 2)) for name in everything if chance.random() < 0.85}
            cuts = [
                {},
                {"max_pages": chance.randint(1, 18)},
                {"max_depth": chance.randint(0, 3)},
                {"fails": lambda chance=chance: chance.random() < 0.2},
            ]
            cut = chance.choice(cuts) if number < 7 else {}
            run = crawl(shop_of(prices, chance), prices, last, each=each, **cut)
            last = after(last, run, each=each) if number else run
            if not number:
                told = {key: prices[key] for key in rows_of(run.pages)}

            for key, kind in kinds(last).items():
                met[kind] += 1
                assert (key in told) == (kind not in ("added", "discovered")), seed
                assert kind != "added" or key in lacked, seed
                assert kind != "discovered" or not was_whole, seed
                if kind == "removed":
                    assert key not in prices, seed
                    del told[key]
                elif kind != "unconfirmed":
                    told[key] = prices[key]
            lacked = (lacked | (set(everything) - prices.keys())) - rows_of(run.pages).keys()
            was_whole = not cut and "unconfirmed" not in kinds(last).values()
        assert told == prices, seed
    assert len(met) == 5 and min(met.values()) > 100


def test_a_page_that_never_answers_does_not_hide_an_addition():
    closed = listed("/account", state="failed")
    last = Run([closed, listed("/a", "a")])

    for account, kind in ((closed, "added"), (listed("/account"), "discovered")):
        run = Run([account, listed("/a", "a"), listed("/b", "b")])
        assert kinds(after(last, run, each=False)) == {"b": kind}


def test_a_row_that_was_forgotten_does_not_come_back_as_added():
    last = whole = Run([listed("/a", "a")])
    for _ in range(MAX_MISSED_RUNS + 1):
        last = after(last, Run([], is_cut=True), each=False)

    assert kinds(after(last, whole, each=False)) == {"a": "discovered"}


def test_an_item_is_not_removed_while_another_of_its_lists_is_unread():
    last = Run([listed("/sale", "a", "b", "c"), listed("/books", "a")])

    last = after(last, Run([listed("/sale", "c")], is_cut=True), each=True)
    assert kinds(last) == {"a": "unconfirmed", "b": "removed"}
    last = after(last, Run([listed("/sale", "c")], is_cut=True), each=True)
    assert kinds(last) == {"a": "unconfirmed"}


def test_a_list_that_a_cut_run_enters_in_the_middle_is_not_read_to_its_end():
    last, run = (Run([listed("/books?page=2", name)], is_cut=True) for name in "ab")

    assert kinds(after(last, run, each=True)) == {"a": "unconfirmed", "b": "discovered"}


def listed(url, *names, state="read"):
    return PageRows(0, url, url, state, rows=[Row(name, url, 0, {}, name) for name in names])


def test_an_empty_page_holds_up_only_its_own_list_and_only_once():
    last = Run([listed("/books/", "a"), listed("/books/page/2", "b"), listed("/toys/", "c", "d")])
    pages = [listed("/books/", "a"), listed("/books/page/2"), listed("/toys/", "c")]

    for expected in ({"b": "unconfirmed", "d": "removed"}, {"b": "removed"}):
        last = after(last, Run(pages), each=True)
        assert kinds(last) == expected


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
        changes = after(Run(pages(*before)), Run(pages(*now)), each=False).changes
        assert [(change.kind, change.row.key) for change in changes] == [("changed", changed)]


def test_a_page_that_has_moved_is_the_same_row():
    moved = PageRows(0, "/old", "/new", "read", has_moved=True, rows=listed("/new", "new").rows)
    last = Run([listed("/old", "old")])

    assert after(last, Run([moved]), each=False).changes == []
    failing = replace(moved, state="failed", rows=[])
    assert kinds(after(last, Run([failing]), each=False)) == {"old": "unconfirmed"}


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

    changes = after(Run(pages(weights)), Run(pages(dict(later))), each=True).changes

    told = [(change.kind, change.row.cells["boat"].text) for change in changes]
    assert told == [("changed", changed), ("removed", gone)]
