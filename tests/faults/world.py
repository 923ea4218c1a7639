"""Life around the product while it is hurt: pages change, crawls run, and a user adds sources.

Each page names its edition, so a history can be compared with what the site really served.
"""

import asyncio
import re
import threading
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass

from tests.crawling.crawls import publish_tree
from tests.events.subscribers import Receiver
from tests.faults.fleet import PATIENCE_SECONDS
from tests.support.site import Answer, document, running_site
from tests.support.waiting import eventually

CRAWL_PAGES = 12
MOST_ADDED = 40
NOTICE_EVERY = 3  # editions
NEVER = 86_400  # seconds: an interval that no run reaches


def edition_page(edition):
    return document(
        f"""<main><section id=news><h2>Top story</h2><p>This is edition {edition}</p></section>
        <section id=notice><h2>Notices</h2><p>See bulletin {edition // NOTICE_EVERY}</p></section>
        <section id=about><h2>About us</h2><p>Written in the valley</p></section></main>"""
    )


def edition_in(text):
    return int(re.search(r"edition (\d+)", text)[1])


class Paper:
    """A page. One that is `restless` has a new edition for every request."""

    def __init__(self, site, path):
        self.edition = 0
        self.restless = False
        self.served = set()
        self.url = site.publish(self._answer, path)
        self._hold = None

    @contextmanager
    def holding_next_answer(self):
        """Gives a list, in which the request appears."""
        requests, released = [], threading.Event()
        self._hold = requests, released
        try:
            yield requests
        finally:
            self._hold = None
            released.set()

    def _answer(self, request):
        if hold := self._hold:
            hold[0].append(request)
            hold[1].wait()
        self.edition = edition = self.edition + self.restless
        self.served.add(edition)
        return Answer(edition_page(edition))


@dataclass
class Following:
    paper: Paper
    source: str
    news: str
    notice: str


class World:
    def __init__(self, fleet, sites):
        self.fleet = fleet
        self.quilt = fleet.quilt
        self.crawled_site, self.other_site, self.added_site, hooks = sites
        self.paced_sites = sites[:3]
        self.receiver = Receiver(hooks)
        self.asked = []  # checked only when a user asks, once for each edition
        self.scheduled = []  # checked only by the schedule
        self.added = []  # components that were acknowledged while things went wrong
        self.faults = []
        self.thaws = []  # the name of a frozen replica, and when it went on
        # Where leases must be long because the store is slow, so must the time between checks.
        self._beat = float(fleet.environment["PAGEQUILT_LEASE_SECONDS"])
        self._ending = asyncio.Event()
        self._tasks = []

    @property
    def followings(self):
        return self.asked + self.scheduled

    async def begin(self):
        await self.quilt.post("/v1/subscriptions", {"url": self.receiver.url})
        shared = Paper(self.other_site, "/shared")
        papers = [Paper(self.crawled_site, "/asked"), Paper(self.other_site, "/asked")]
        papers += [Paper(self.crawled_site, "/scheduled"), shared, shared]
        followings = await asyncio.gather(*map(self._follow, papers))
        self.asked, self.scheduled = followings[:2], followings[2:]
        for following in self.scheduled:
            following.paper.restless = True
            await self._check_every(following, self._beat)
        activities = [self._crawl(), self._add_sources(), *map(self._edit, self.asked)]
        self._tasks = [asyncio.create_task(each) for each in activities]
        await self.goes_on()

    async def survives(self, fault):
        """Note a fault that has just ended, and see that all work goes on after it."""
        print(f"after {fault}")
        self.faults.append(fault)
        await self.fleet.until_started()
        await self.goes_on()

    async def goes_on(self):
        """Wait until an edition that no page has yet is delivered for each, and a crawl moves."""
        marks = {each.source: each.paper.edition for each in self.followings}
        crawled = self._crawl_requests()

        def has_gone_on():
            for task in self._tasks:
                if task.done():
                    task.result()
            heard = {
                event["data"]["source_id"]
                for event in tuple(self.receiver.taken)
                if "edition" in (text := event["data"]["text"])
                and edition_in(text) > marks[event["data"]["source_id"]]
            }
            return len(heard) == len(marks) and self._crawl_requests() > crawled

        await eventually(has_gone_on, f"work to go on after {self.faults}", PATIENCE_SECONDS)

    async def end(self):
        """Let what has begun finish."""
        self._ending.set()
        for following in self.scheduled:
            following.paper.restless = False
        await asyncio.gather(*self._tasks)
        for following in self.scheduled:
            await self._until_shown(following)

    async def abandon(self):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def until(self, path, holds):
        async def probe():
            found = await self.quilt.get(path)
            return found if holds(found) else await asyncio.sleep(0.5)

        return await eventually(probe, f"{path} after {self.faults}", PATIENCE_SECONDS)

    async def _follow(self, paper):
        source = await self.quilt.add_source(paper.url, min_interval=NEVER)
        pins = [await self.quilt.pin(source, selector) for selector in ("#news", "#notice")]
        return Following(paper, source, *pins)

    async def _check_every(self, following, seconds):
        bounds = {"min_interval": seconds, "max_interval": seconds}
        await self.quilt.call("PATCH", f"/v1/sources/{following.source}", bounds)

    async def _edit(self, following):
        while not self._ending.is_set():
            following.paper.edition += 1
            # Once this is acknowledged, nothing else will have the page fetched.
            await self.quilt.post(f"/v1/sources/{following.source}/refresh")
            await self._until_shown(following)
            await asyncio.sleep(0.5)  # refreshes go first, so leave the crawl some turns

    async def _until_shown(self, following):
        await self.until(
            f"/v1/components/{following.news}",
            lambda shown: edition_in(shown["text"]) == following.paper.edition,
        )

    async def _crawl(self):
        url = publish_tree(self.crawled_site, CRAWL_PAGES)
        while not self._ending.is_set():
            plan = {"url": url, "mode": "static", "sitemaps": False}
            crawl = await self.quilt.post("/v1/crawls", plan)
            await self.until(f"/v1/crawls/{crawl['id']}", lambda it: it["state"] != "running")

    def _crawl_requests(self):
        return sum(request.path.startswith("/n?") for request in self.crawled_site.requests)

    async def _add_sources(self):
        while not self._ending.is_set() and len(self.added) < MOST_ADDED:
            url = self.added_site.publish(edition_page(len(self.added)), f"/{len(self.added)}")
            draft = {"url": url, "render": "never", "min_interval": NEVER}
            source = await self.quilt.post("/v1/sources", draft)
            pin = await self.quilt.post(
                f"/v1/sources/{source['id']}/components", {"selector": "#news"}
            )
            self.added.append(pin["id"])
            await asyncio.sleep(2 * self._beat)


@asynccontextmanager
async def living_world(fleet):
    with ExitStack() as stack:
        world = World(
            fleet, [stack.enter_context(running_site(f"127.0.0.{n}")) for n in (1, 2, 3, 4)]
        )
        try:
            await world.begin()
            yield world
        finally:
            await world.abandon()
