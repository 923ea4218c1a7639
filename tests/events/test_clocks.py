"""A clock on a page is no news, and any other time is."""

from datetime import datetime, timedelta, timezone

import pytest

from pagequilt.engine.content import compare, read_content
from pagequilt.engine.content.clocks import with_clocks_moved, without_clocks
from pagequilt.engine.content.gist import Gists
from pagequilt.engine.html.page import Page
from pagequilt_segmenter.changes import next_clip
from tests.formats.documents import page_of

START = datetime.fromisoformat("2027-12-31T22:32:07Z")
HOUR = timedelta(hours=1)


def content_of(block):
    page = Page(f"<main>{block}</main>", "https://site.test/")
    return read_content(page, page.select("main"))


def gist(block, at):
    return Gists().of_all(without_clocks(content_of(block), at.timestamp()))


def change(old, new, start=START, gap=HOUR, is_page=True):
    was, now = content_of(old), content_of(new)
    fetches = start.timestamp(), (start + gap).timestamp()
    return compare(with_clocks_moved(was, now, fetches, is_page=is_page), now)


@pytest.mark.parametrize("zone", [0, 1, -8, 5.5, 5.75])
@pytest.mark.parametrize("gap", [timedelta(seconds=3), HOUR, timedelta(days=3, minutes=7)])
@pytest.mark.parametrize(
    "clock",
    [
        "<p>%H:%M:%S</p>",
        "<p>Server time: <b>%H:%M</b></p>",
        "<p>It is currently %a %b %d, %Y %I:%M %p</p>",
        "<p>%A %d %B %Y, %H:%M GMT</p>",
        "<p>Forecast for Saltmouth, %H:%M, %d %B %Y</p>",
        "<a href=/changes?from=%Y%m%d%H%M%S&as=%H%%3A%M+%B>Show new changes from %H:%M</a>",
        "Stand: %d.%m.%y %H:%M:%S Uhr",
        "<footer>Shop 2.1 · %Y-%m-%dT%H:%M:%S.%f+00:00 · generated in 0.%S s</footer>",
        "<p><time datetime=%H:%M:%S>%I:%M:%S%p</time></p>",
        "<table><tr><th>What<th>State<tr><td>Gate<td>Open<tr><td>Now<td>%H:%M:%S</table>",
    ],
)
def test_a_clock_is_no_news_and_hides_none(clock, gap, zone):
    zone = timezone(timedelta(hours=zone))
    old, new = (at.astimezone(zone).strftime(clock) for at in (START, START + gap))

    assert change(f"<h1>Dune £9</h1>{old}", f"<h1>Dune £9</h1>{new}", gap=gap) is None
    assert gist(old, START) == gist(new, START + gap)
    told = change(f"<h1>Dune £9</h1>{old}", f"<h1>Dune £7</h1>{new}", gap=gap)
    assert ([line.text for line in told.diff], told.changed) == (["Dune £9", "Dune £7"], [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Last backup 03:00:12", "Last backup 23:32:05"),
        ("Last backup 22:32:05", "Last backup 23:10:05"),
        ("Departure 22:32", "Departure 23:32"),
        ("Server time 22:32:07", "Server time 21:32:07"),
        ("4 online at 22:32:07", "5 online at 23:32:07"),
        ("Due 3 January, asked 22:32:07", "Due 4 January, asked 23:32:07"),
        ("<a href=/?v=20271231090000>22:32:07</a>", "<a href=/?v=20271231100000>23:32:07</a>"),
        ("22:32:07 Ada came", "23:32:07 Bob came"),
        ("22:32:07 ping", "23:32:07 ping<p>22:32:07 ping"),
    ],
)
def test_other_times_dates_and_numbers_are_news(old, new):
    assert change(f"<h1>Board</h1><p>{old}", f"<h1>Board</h1><p>{new}")
    assert gist(old, START) != gist(new, START + HOUR) or old.startswith("Server")


def test_a_round_time_may_be_a_timetable_and_a_clock_alone_was_picked_for_itself():
    start = START.replace(minute=30)
    assert change("<h1>Kick-off</h1>22:30", "<h1>Kick-off</h1>23:30", start)
    assert change("22:32:07", "23:32:07")


@pytest.mark.parametrize(
    "time",
    [
        "<dl><dt>Next departure<dd>%H:%M</dl>",
        "<p>Departure %H:%M, %d %B %Y",
        "<p>Match at %H:%M local time",
        "<p>Last orders: the time is now %H:%M",
        "<p>Your boarding time is %H:%M",
        "<p>The ferry is now %H:%M",
        "<p>Doors at %H:%M o'clock",
        "<p>Market %H:%M",
        "<p>Open until %H:%M",
        "<p>Last backup %H:%M:%S",
        "<h2>Auction ends</h2><p>%H:%M:%S",
    ],
)
def test_an_hourly_event_is_news_though_it_keeps_step_with_the_checks(time):
    assert change(*(f"<h1>Board</h1>{at.strftime(time)}" for at in (START, START + HOUR)))


@pytest.mark.parametrize(
    ("block", "is_news"),
    [
        ("<h2>Sicherung</h2><p>Gelungen<p>%H:%M:%S", True),
        ("<h2>Abfahrt</h2><p>%H:%M<p>Gleis 2", True),
        ("<h2>Server time</h2><p>%H:%M:%S", True),
        ("<h2>Gate</h2><p>Shut<p>Server time: %H:%M", False),
        ("<h2>Gate</h2><p>Shut<dl><dt>Current time<dd>%H:%M</dl>", False),
        ("<p>%H:%M:%S" + "<p>News" * 12, False),
    ],
)
def test_a_time_in_a_small_block_counts_unless_it_says_that_it_is_the_clock(block, is_news):
    versions = (at.strftime(block) for at in (START, START + HOUR))
    assert bool(change(*versions, is_page=False)) == is_news


def test_a_countdown_is_news():
    assert change("<h1>Sale</h1><p>22:32:07", "<h1>Sale</h1><p>21:32:07")


@pytest.mark.parametrize(
    ("document", "content_type", "is_news"),
    [
        ("<p>Gate open<p>%H:%M:%S", "text/html", False),
        ("Gate open\n%a %b %d %H:%M:%S UTC %Y", "text/plain", False),
        ('{"gate": "open", "at": "%Y-%m-%dT%H:%M:%SZ"}', "application/json", False),
        ('{"gate": "open", "planned_departure": "%H:%M:%S"}', "application/json", True),
    ],
)
def test_a_whole_document_of_any_format_may_have_a_clock(document, content_type, is_news):
    clip, told, times = None, None, (START, START + HOUR)
    for at in times:
        page = page_of(at.strftime(document), content_type)
        fetches = START.timestamp(), at.timestamp()
        clip, told = next_clip(page, page.select("body"), None, clip, fetches=fetches)
    assert bool(told) == is_news
