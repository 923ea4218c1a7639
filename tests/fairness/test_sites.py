"""A site's turns are shared out, last as long as their answers, and stop only for its pages."""

import asyncio
import socket
import time
from itertools import pairwise

import pytest

from pagequilt.fairness import Claim, current_claim
from pagequilt.records.sites import Pace
from pagequilt.records.targets import Target
from pagequilt.settings.fetching import FetchSettings
from pagequilt.web.guard import AddressGuard
from pagequilt.web.outbound import Outbound
from pagequilt_fetcher.browser import Renderer
from pagequilt_fetcher.loading import Loader, LoadOptions
from pagequilt_fetcher.pacing import NotYetError, Pacer, Urgency
from pagequilt_fetcher.polite import PoliteClient
from tests.support.browser import require_browser
from tests.support.site import Answer, document
from tests.support.waiting import eventually


class Turns:
    """Asks for one site's turns, on a clock that the test moves."""

    def __init__(self, runtime):
        self.now = 1000.0
        self.taken = []
        self._pacer = Pacer(runtime.settings, runtime.store, lambda: self.now)

    async def ask(self, owner, purpose="schedule"):
        """The time that is booked, unless it is this owner's turn."""
        current_claim.set(Claim(owner, purpose))
        try:
            async with self._pacer.permit("site", 0, Urgency.REFRESH):
                self.taken.append(owner)
        except NotYetError as booking:
            return booking.until


@pytest.mark.settings(host_delay=60)
@pytest.mark.parametrize("owner", ["other", "busy"])
async def test_a_refresh_gets_the_sites_next_turn_before_a_hundred_bookings(runtime, owner):
    turns = Turns(runtime)
    booked = [await turns.ask("busy") for _ in range(100)]

    assert await turns.ask(owner, "refresh") == booked[1]

    turns.now = booked[1]
    early = asyncio.create_task(turns.ask("busy"))
    await asyncio.wait([early], timeout=0.2)
    assert await turns.ask(owner, "refresh") is None
    assert await early > booked[-1]
    assert turns.taken == ["busy", owner]


@pytest.mark.settings(host_delay=60)
async def test_scheduled_checks_of_many_users_come_back_one_by_one(runtime):
    turns = Turns(runtime)
    booked = [await turns.ask(f"user {number}") for number in range(10)][1:]
    assert all(later - earlier == 60 for earlier, later in pairwise(booked))


@pytest.mark.settings(host_delay=0.05)
async def test_a_refresh_does_not_wait_for_its_own_sources_far_booking(quilt, site):
    source = await quilt.add_source(site.publish("page"))
    put_off = {"started": 2, "due": time.time() + 3600}
    await quilt.runtime.store.update(Target, f"{source}-1", lambda target: target.but(**put_off))
    await quilt.refresh(source)


@pytest.mark.settings(host_delay=0.05, lease_seconds=3)
async def test_a_turn_lasts_for_as_long_as_a_slow_answer(runtime):
    pacer = Pacer(runtime.settings, runtime.store, runtime.clock)

    async def take_a_turn():
        async with pacer.permit("site", 0, Urgency.UNDER_WAY):
            pass

    async with pacer.permit("site", 0, Urgency.REFRESH):
        first_end = (await runtime.store.get(Pace, "site")).busy_until
        second = asyncio.create_task(take_a_turn())
        await asyncio.wait([second], timeout=first_end - runtime.clock() + 0.5)
        assert not second.done()
    second.cancel()


@pytest.mark.settings(host_delay=0.05)
async def test_a_rendered_crawl_makes_one_request_at_a_time(quilt, site):
    require_browser()
    spans = []

    def slow_page(request):
        time.sleep(0.3)
        spans.append((request.at, time.time()))
        return Answer(document(f"Page {request.path}"))

    site.publish(slow_page, "/page")
    site.publish(document("".join(f"<a href=/page?{name}>{name}</a>" for name in "abcd")))
    await quilt.post("/v1/crawls", {"url": site.url, "mode": "rendered"})

    await eventually(lambda: len(spans) >= 4)
    assert all(earlier[1] < later[0] for earlier, later in pairwise(sorted(spans)))


@pytest.mark.settings(host_delay=0.05, render_timeout=560)
async def test_a_page_that_has_come_and_still_loads_leaves_its_site_free(quilt, site, gate):
    require_browser()
    site.publish(gate, "/poll")
    url = site.publish(document("<script>fetch('/poll')</script>"))
    await quilt.post("/v1/sources", {"url": url, "render": "always"})
    await eventually(lambda: gate.held)
    try:
        await quilt.add_source(site.publish("plain", "/plain"))
    finally:
        gate.open()


async def test_pages_and_sheets_go_on_when_a_picture_is_told_to_wait_a_day(quilt, site):
    def publish(text, sheet):
        site.publish("p { color: red }", sheet, content_type="text/css")
        head = f"<link rel=stylesheet href={sheet}>"
        return site.publish(document(f"<p id=card>{text} <img src=/picture width=90>", head=head))

    site.publish("", "/picture", status=429, headers={"Retry-After": 86400})
    source = await quilt.add_source(publish("Old news", "/old.css"))
    block = await quilt.pin(source, "#card")
    await eventually(lambda: quilt.runtime.store.find(Pace), "the pause to be noted")

    publish("Fresh news", "/new.css")
    await quilt.refresh(source)

    assert await quilt.text_of(block) == "Fresh news"
    assert site.requests_for("/new.css")
    assert len(site.requests_for("/picture")) == 1


@pytest.mark.settings(render_concurrency=1)
async def test_a_render_that_waits_for_its_sites_pace_lets_the_next_run(runtime, site, other_site):
    require_browser()
    site.publish("User-agent: *\nCrawl-delay: 3600", "/robots.txt", content_type="text/plain")
    settings = runtime.settings
    async with Outbound(settings) as outbound, Renderer(settings, outbound.guard) as renderer:
        client = PoliteClient(settings, runtime.store, runtime.clock, outbound)
        load = Loader(client, renderer, runtime.workers).load
        waiting = asyncio.create_task(load(LoadOptions(site.redirect("/", "/home"), "always")))
        await eventually(lambda: site.requests_for("/"))

        page = await load(LoadOptions(other_site.publish(document("Free")), "always"))

        assert b"Free" in page.body
        assert waiting.cancel()
        await asyncio.wait([waiting])
    assert not site.requests_for("/home")


async def test_names_that_hang_hold_up_no_other_look_up(gate, monkeypatch):
    def name_server(host, port, *_):
        if host != "quick.test":
            gate(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", port))]

    monkeypatch.setattr(socket, "getaddrinfo", name_server)
    guard = AddressGuard(FetchSettings(allow_networks="127.0.0.0/8"))
    slow = asyncio.gather(*(guard.resolve(f"slow{number}.test", 80) for number in range(64)))
    try:
        await eventually(lambda: len(gate.held) == 64)
        assert await guard.resolve("quick.test", 80) == ["127.0.0.1"]
    finally:
        gate.open()
        await slow
