"""Tabs, and the profiles that keep one source's cookies, storage and cache from another's."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from msgspec import Raw

from pagequilt.errors import FetchError
from pagequilt.proxies import Proxy, chosen_proxy
from pagequilt_fetcher.browser.chromium import Chromium
from pagequilt_fetcher.browser.devtools import Connection, DevToolsError, Json, Listener, decoded
from pagequilt_fetcher.browser.identity import Identity
from pagequilt_fetcher.browser.watcher import watcher_script

WIDTH, HEIGHT = 1280, 720
PAGES_PER_TAB = 40  # a tab's memory only grows; a new one costs about as much as a page


@dataclass(frozen=True)
class Purpose:
    """Renders may share a profile only if they have a session, and all of this in common."""

    session: str | None
    identity: Identity
    with_styles: bool
    proxy: Proxy | None = field(default_factory=chosen_proxy.get)


class Tab:
    def __init__(self, connection: Connection, target: str, session: str) -> None:
        self.id = target  # its main frame's id as well
        self.url = ""
        self.pages = 0
        self.draws = False
        self.is_reusable = False
        self.listener: Listener | None = None
        self.worlds: dict[int, str] = {}  # where each frame's scripts run, with the frame's id
        self._connection = connection
        self._session = session
        connection.listeners[session] = self._on_event

    def tell(self, method: str, /, **params: object) -> None:
        self._connection.tell(self._session, method, **params)

    async def ask(self, method: str, /, **params: object) -> Json:
        return await self._connection.ask(self._session, method, **params)

    async def ask_raw(self, method: str, /, **params: object) -> Raw:
        return await self._connection.ask_raw(self._session, method, **params)

    def set_drawing(self, draws: bool) -> None:
        if draws != self.draws:
            self.draws = draws
            self.tell("Emulation.setFocusEmulationEnabled", enabled=draws)

    def close(self) -> None:
        del self._connection.listeners[self._session]
        self._connection.tell("", "Target.closeTarget", targetId=self.id)

    async def prepare(self, purpose: Purpose) -> None:
        kinds = ["Document", "Media", *([] if purpose.with_styles else ["Font"])]
        patterns = [{}] if purpose.identity.headers else [{"resourceType": k} for k in kinds]
        await asyncio.gather(
            self.ask("Page.enable"),
            self.ask("Runtime.enable"),
            self.ask("Network.enable", maxTotalBufferSize=1, maxResourceBufferSize=1),
            self.ask("Fetch.enable", patterns=patterns),
            self.ask("Emulation.setUserAgentOverride", userAgent=purpose.identity.user_agent),
            # Freezing hides a tab, and thawing leaves it hidden.
            self.ask("Page.setWebLifecycleState", state="frozen"),
            self.ask("Page.setWebLifecycleState", state="active"),
            self.ask(
                "Emulation.setDeviceMetricsOverride",
                width=WIDTH,
                height=HEIGHT,
                deviceScaleFactor=1,
                mobile=False,
            ),
            self.ask("Page.addScriptToEvaluateOnNewDocument", source=watcher_script()),
        )
        if script := purpose.identity.first_script:
            await self.ask("Page.addScriptToEvaluateOnNewDocument", source=script)

    def _on_event(self, method: str, raw: Raw) -> None:
        if method == "Runtime.executionContextCreated":
            world = decoded(raw)["context"]
            if world["auxData"]["isDefault"]:
                self.worlds[world["id"]] = world["auxData"]["frameId"]
        elif method == "Runtime.executionContextDestroyed":
            self.worlds.pop(decoded(raw)["executionContextId"], None)
        elif method == "Runtime.executionContextsCleared":
            self.worlds.clear()
        elif method == "Page.javascriptDialogOpening":
            self.tell("Page.handleJavaScriptDialog", accept=decoded(raw)["type"] == "beforeunload")
        elif self.listener:
            self.listener(method, raw)
        elif method == "Fetch.requestPaused":
            request = decoded(raw)["requestId"]
            self.tell("Fetch.failRequest", requestId=request, errorReason="Aborted")
        elif method == "Inspector.targetCrashed":
            self.is_reusable = False


@dataclass
class _Profile:
    id: str = ""
    opening: asyncio.Lock = field(default_factory=asyncio.Lock)
    idle: list[Tab] = field(default_factory=list)
    lent: int = 0
    last_used: float = 0.0


class Tabs:
    """The tabs of one browser."""

    def __init__(self, browser: Chromium, most_idle: int) -> None:
        self.browser = browser
        self._connection = browser.connection
        self._most_idle = most_idle
        self._shared: dict[Purpose, _Profile] = {}

    @asynccontextmanager
    async def lend(self, purpose: Purpose, url: str) -> AsyncIterator[Tab]:
        profile = self._shared.setdefault(purpose, _Profile()) if purpose.session else _Profile()
        profile.lent += 1
        tab = None
        try:
            tab = self._reuse(profile, url) or await self._open(profile, purpose)
            tab.is_reusable = False
            tab.pages += 1
            yield tab
        finally:
            profile.lent -= 1
            profile.last_used = time.monotonic()
            if tab and purpose.session and tab.is_reusable and tab.pages < PAGES_PER_TAB:
                profile.idle.append(tab)
                self._trim()
            elif tab:
                tab.close()
            if not purpose.session:
                self._discard(profile)

    def end_sessions(self, idle_seconds: float) -> None:
        for purpose, profile in list(self._shared.items()):
            if not profile.lent and time.monotonic() - profile.last_used > idle_seconds:
                self._discard(self._shared.pop(purpose))

    def _reuse(self, profile: _Profile, url: str) -> Tab | None:
        while profile.idle:
            tab = profile.idle.pop()
            # Going to another fragment of the same page would load nothing.
            if tab.is_reusable and tab.url.partition("#")[0] != url.partition("#")[0]:
                return tab
            tab.close()
        return None

    def _trim(self) -> None:
        waiting = [profile for profile in self._shared.values() if profile.idle]
        if sum(len(profile.idle) for profile in waiting) > self._most_idle:
            min(waiting, key=lambda profile: profile.last_used).idle.pop(0).close()

    def _discard(self, profile: _Profile) -> None:
        for tab in profile.idle:
            tab.close()
        if profile.id:
            self._connection.tell("", "Target.disposeBrowserContext", browserContextId=profile.id)

    async def _open(self, profile: _Profile, purpose: Purpose) -> Tab:
        ask = self._connection.ask
        async with profile.opening:
            if not profile.id:
                made = await ask(
                    "",
                    "Target.createBrowserContext",
                    proxyServer=self.browser.proxies.way_through(purpose.proxy).url,
                    proxyBypassList="<-loopback>",
                )
                profile.id = made["browserContextId"]
                await ask(
                    "", "Browser.setDownloadBehavior", behavior="deny", browserContextId=profile.id
                )
            await self._give_cookies(profile, purpose.identity)
        created = await ask(
            "", "Target.createTarget", url="about:blank", browserContextId=profile.id
        )
        target = created["targetId"]
        attached = await ask("", "Target.attachToTarget", targetId=target, flatten=True)
        tab = Tab(self._connection, target, attached["sessionId"])
        try:
            await tab.prepare(purpose)
        except BaseException:
            tab.close()
            raise
        return tab

    async def _give_cookies(self, profile: _Profile, identity: Identity) -> None:
        if cookies := identity.cookie_jar():
            try:
                await self._connection.ask(
                    "", "Storage.setCookies", cookies=cookies, browserContextId=profile.id
                )
            except DevToolsError:
                raise FetchError(
                    "bad_cookies", "The browser refuses the cookies. Write them as a=1; b=2."
                ) from None
