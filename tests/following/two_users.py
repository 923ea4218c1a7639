"""Two users of one shop, and for each a model of the events that they must get.

A model knows nothing of the other user, so a run that fits both shows that neither can tell what
the other does.
"""

import copy
import io
import json
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from itertools import groupby
from xml.etree import ElementTree

from pagequilt.records.sources import Source
from pagequilt.records.targets import Target
from pagequilt.settings import read_settings
from pagequilt_launcher.backup_file import Backup, write_backup
from pagequilt_launcher.keys import load_keys
from pagequilt_launcher.restoring import restore
from pagequilt_launcher.wiring import BUS_FILE, open_unchecked_store
from tests.support.quilt import Quilt, client_for, quilt_in_process
from tests.support.site import Answer, document
from tests.support.waiting import eventually

BLOCKS = {
    "offer": "<h2>Offer of the day</h2><p>A steel kettle that holds two litres, for {} EUR</p>",
    "hours": "<h2>Opening hours</h2><p>From Monday to Friday we stay open for {} hours</p>",
}
PATHS = ("/north", "/south")
ATOM = "{http://www.w3.org/2005/Atom}"


class NoStepError(Exception):
    """The step does not apply in the present state."""


def skip_if(condition):
    if condition:
        raise NoStepError


class Shop:
    """Its figures are few, so old ones come back. Members and each branch see their own."""

    def __init__(self, site):
        self.origin = site.origin
        self.figures = dict.fromkeys(BLOCKS, 10)
        for path in PATHS:
            site.publish(self._answer, path)

    def shows(self, path, is_member):
        extra = 100 * PATHS.index(path) + is_member
        return {block: figure + extra for block, figure in self.figures.items()}

    def _answer(self, request):
        shown = self.shows(request.path, "cookie" in request.headers)
        blocks = (f"<section id={b}>{BLOCKS[b].format(shown[b])}</section>" for b in BLOCKS)
        return Answer(document("<h1>The corner shop</h1>" + "".join(blocks)))


@dataclass
class Following:
    """What one source must be like."""

    id: str
    path: str
    render: str = "never"
    is_member: bool = False
    paused: bool = False
    checks: int = 0
    read_path: str | None = None
    seen: dict | None = None  # each block's figure at the last check
    pins: dict = field(default_factory=dict)  # by block
    log: list = field(default_factory=list)  # for each check with news, its (pin, figure)s

    def checked(self, shop, *, is_news=True):
        shown = shop.shows(self.path, self.is_member)
        if is_news and self.read_path == self.path:
            news = {(id, shown[b]) for b, id in self.pins.items() if shown[b] != self.seen[b]}
            self.log.append(news)
        self.seen, self.read_path = shown, self.path
        self.checks += 1


class User:
    """Each method whose name starts with `do_` is a step."""

    def __init__(self, world, name, client):
        self.world, self.name, self.client = world, name, client
        self.following = None
        self.exported = None
        self.positions = {}  # by source: how far a subscriber to its log has read
        self.polled, self.logged = set(), {}

    @property
    def path(self):
        return f"/v1/sources/{self.following.id}"

    async def do_follow(self, choice):
        path = choice(PATHS)
        source = await self.client.post(
            "/v1/sources",
            {"url": self.world.shop.origin + path, "render": "never", "min_interval": 3600},
        )
        self.following = Following(source["id"], path)
        self.following.checked(self.world.shop)
        await self.settled()
        await self.do_pin(choice)

    async def do_pin(self, choice):
        following, block = self.following, choice(list(BLOCKS))
        skip_if(following.read_path != following.path or not await self._snapshot())
        id = await self.client.pin(following.id, f"#{block}")
        assert following.pins.setdefault(block, id) == id

    async def do_confirm(self, choice):
        """As a picker does that has been open for a while."""
        latest = await self._snapshot()
        skip_if(not (latest and self.following.pins))
        block, id = choice(sorted(self.following.pins.items()))
        pick = {"selector": f"#{block}", "snapshot": choice([max(1, latest - 2), latest])}
        await self.client.call("PATCH", f"/v1/components/{id}", pick | {"confirms": True})

    async def do_unpin(self, choice):
        skip_if(len(self.following.pins) < 2)
        id = self.following.pins.pop(choice(list(BLOCKS)))
        self.following.log = [{e for e in news if e[0] != id} for news in self.following.log]
        await self.client.call("DELETE", f"/v1/components/{id}")

    async def do_refresh(self, _):
        skip_if(self.following.paused)
        await self.client.post(f"{self.path}/refresh")
        self.following.checked(self.world.shop)

    async def do_pause_or_resume(self, _):
        following = self.following
        following.paused = not following.paused
        await self.client.call("PATCH", self.path, {"paused": following.paused})
        if not following.paused:
            following.checked(self.world.shop)

    async def do_edit(self, choice):
        following, shop = self.following, self.world.shop
        is_checked_around = not following.paused and following.pins
        if is_checked_around:
            following.checked(shop)
        # While a source is paused, what other cookies show cannot be told from news.
        match choice(["url", "render"] + ["cookies"] * (not following.paused)):
            case "url":
                following.path = PATHS[1 - PATHS.index(following.path)]
                edit = {"url": shop.origin + following.path}
            case "render":
                following.render = "auto" if following.render == "never" else "never"
                edit = {"render": following.render}
            case _:
                following.is_member = not following.is_member
                edit = {"cookies": "member=1" * following.is_member}
        await self.client.call("PATCH", self.path, edit)
        if not following.paused:
            following.checked(shop, is_news=False)

    async def do_delete(self, _):
        await self.do_export(_)
        await self.client.call("DELETE", self.path)
        del self.positions[self.following.id]  # its subscriber is told that the log is gone
        self.following = None

    async def do_export(self, _):
        self.exported = await self.client.get("/v1/export"), copy.deepcopy(self.following)

    async def do_import(self, choice):
        """Either user's export, of whatever age, unless it would add a second source."""
        exported, was = choice(self.world.users).exported or (None, None)
        following = self.following
        skip_if(not was or not was.pins)
        skip_if(following and not (following.id == was.id or following.path == was.path))
        skip_if(following and not await self._snapshot())
        # The other user's webhook would get this user's events too.
        imported = await self.client.post("/v1/import", exported | {"alerts": []})
        if following is None:
            paused = was.paused or was.is_member
            following = Following(*imported["sources"], was.path, was.render, paused=paused)
            self.following = following
            if not paused:
                following.checked(self.world.shop)
        assert imported["sources"] == [following.id]
        for block, old in was.pins.items():
            id = imported["components"][old]
            assert following.pins.setdefault(block, id) == id

    async def _snapshot(self):
        return (await self.client.source(self.following.id))["snapshot"]

    async def settled(self):
        following = self.following

        async def is_read():
            source = await self.client.source(following.id)
            if source["checks"] < following.checks:
                return False
            pins = [await self.client.component(id) for id in following.pins.values()]
            is_done = source["pinned"] == len(pins) and "pending" not in {p["state"] for p in pins}
            return [pins] if is_done or not source["snapshot"] else False

        return (await eventually(is_read, f"{self.name}'s source: {following}"))[0]

    async def verify(self):
        if not (following := self.following):
            return
        for block, pin in zip(following.pins, await self.settled(), strict=True):
            if following.seen:
                assert (pin["state"], figure_in(pin["text"])) == ("current", following.seen[block])

        events = await self.client.events(following.id)
        events = [event for event in events if event["subject"] in following.pins.values()]
        assert {event["type"] for event in events} <= {"component.updated"}
        checks = groupby(events, lambda event: event["time"])
        told = [sorted((e["subject"], figure_in(e["data"]["text"])) for e in c) for _, c in checks]
        assert told == [sorted(news) for news in following.log if news]

        for event in events:
            assert self.logged.setdefault(event["id"], event) == event
        for event in await self.client.events(
            following.id, self.positions.setdefault(following.id, 0)
        ):
            self.positions[following.id] = event["data"]["seq"]
            self.polled.add(event["id"])
        assert self.polled >= self.logged.keys()
        await eventually(self._has_all_webhooks, f"{self.name}'s webhooks")

    async def _has_all_webhooks(self):
        requests = self.world.site.requests_for(f"/{self.name}")
        for request in requests:
            event = json.loads(request.body)
            assert request.headers["webhook-id"] == event["id"]
            assert self.logged[event["id"]] == event
        return len({request.headers["webhook-id"] for request in requests}) == len(self.logged)

    async def read_feeds(self, entries):
        """An entry for each event and for the first clip, and no id for two different ones."""
        for id in self.following.pins.values() if self.following and self.following.seen else ():
            feed = await self.client.post("/v1/feeds", {"component_id": id})
            root = ElementTree.fromstring((await self.client.api.get(feed["url"])).content)
            await self.client.call("DELETE", f"/v1/feeds/{feed['id']}")
            found = root.findall(f"{ATOM}entry")
            assert len(found) == 1 + sum(e[0] == id for news in self.following.log for e in news)
            for entry in found[:-1]:
                content = entry.findtext(f"{ATOM}updated"), entry.findtext(f"{ATOM}content")
                assert entries.setdefault(entry.findtext(f"{ATOM}id"), content) == content


def figure_in(text):
    return int(text.split()[-2])


class World(AsyncExitStack):
    def __init__(self, environment, site):
        super().__init__()
        self.environment, self.site, self.shop = environment, site, Shop(site)
        self.users, self.backup, self.entries = [], None, {}
        self._running = AsyncExitStack()

    async def start(self):
        self.push_async_callback(self._running.aclose)
        self.quilt = await self._running.enter_async_context(quilt_in_process(self.environment))
        for name in ("ann", "bob"):
            api = await self.enter_async_context(client_for(self.environment))
            link = (await self.quilt.post("/v1/users", {"name": name}))["link"]
            del api.headers["Authorization"]
            client = Quilt(api)
            session = await client.post("/v1/session/link", {"token": link.partition("=")[2]})
            api.headers["X-CSRF-Token"] = session["csrf_token"]
            await client.post("/v1/subscriptions", {"url": self.site.publish("", f"/{name}")})
            self.users.append(User(self, name, client))

    def _active(self):
        return [u.following for u in self.users if u.following and not u.following.paused]

    async def do_change(self, choice):
        for block in choice([["offer"], ["hours"], list(BLOCKS)]):
            others = [each for each in (10, 20, 30) if each != self.shop.figures[block]]
            self.shop.figures[block] = choice(others)

    async def do_schedule(self, _):
        """Both sources fall due, and so may share a fetch."""
        store = self.quilt.runtime.store
        for following in self._active():
            source = await store.get(Source, following.id)
            await store.update(Target, source.target_id, lambda target: target.but(due=0.0))
            following.checked(self.shop)

    async def do_backup(self, _):
        file = io.BytesIO()
        await write_backup(file, self.quilt.runtime.store.export())
        self.backup = file.getvalue(), [copy.deepcopy(user.following) for user in self.users]

    async def do_restore(self, _):
        skip_if(not self.backup)
        await self.read_feeds()
        await self._running.aclose()
        settings, (content, models) = read_settings(self.environment), self.backup
        async with open_unchecked_store(settings) as store:
            backup = Backup(io.BytesIO(content), "the backup")
            await restore(store, backup, load_keys(settings, make=False), replace=True)
        for path in settings.data.glob(f"{BUS_FILE}*"):
            path.unlink()
        self.quilt = await self._running.enter_async_context(quilt_in_process(self.environment))
        for user, model in zip(self.users, models, strict=True):
            user.following = copy.deepcopy(model)
        for following in self._active():
            following.checked(self.shop)

    async def read_feeds(self):
        for user in self.users:
            await user.read_feeds(self.entries)
