"""Using a page that has loaded: looking at it, clicking, typing, and moving on."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from pagequilt.errors import FetchError
from pagequilt.web.rendered import Rendered
from pagequilt_fetcher.browser.devtools import DevToolsError, Json
from pagequilt_fetcher.browser.loading import Loading
from pagequilt_fetcher.browser.navigation import Navigation
from pagequilt_fetcher.browser.sight.markup import write_html
from pagequilt_fetcher.browser.sight.sight import Sight
from pagequilt_fetcher.browser.sight.snapshot import Document, read_snapshot
from pagequilt_fetcher.browser.tabs import Tab
from pagequilt_fetcher.cookie_jar import Cookie

# Characters. A longer value is a cache, not a session's token.
MAX_STORED_VALUE = 16_000
MAX_STORAGE = 200_000
_READ_STORAGE = f"""JSON.stringify([localStorage, sessionStorage].map((storage) =>
  Object.entries(storage).filter(([, value]) => value.length <= {MAX_STORED_VALUE})))"""


class Look(Rendered, frozen=True, kw_only=True):
    """The page at one moment."""

    html_with_nodes: str  # the same, each element with the number that the driver knows it by


@dataclass(frozen=True)
class Outgoing:
    method: str
    url: str = field(repr=False)
    text: str = field(repr=False)  # its URL, headers and body


class ActionError(FetchError):
    """An element cannot be used as asked. Nothing was done to it."""

    def __init__(self, reason: str) -> None:
        super().__init__("action_failed", f"A part of the page cannot be used: {reason}.")
        self.reason = reason


@cache
def _actions() -> str:
    return files(__package__).joinpath("actions.js").read_text()


class Driver:
    """A node is a number from the last look. Each action that may change the page waits for it."""

    def __init__(
        self,
        tab: Tab,
        loading: Loading,
        settle: Callable[[], Awaitable[None]],
        snapshot: Callable[[], Awaitable[bytes]],
    ) -> None:
        self._tab = tab
        self._loading = loading
        self.settle = settle
        self._snapshot = snapshot
        self._looked_at: Navigation | None = None
        self._document: Document | None = None

    @property
    def url(self) -> str:
        return self._loading.url

    @property
    def status(self) -> int:
        shown = self._loading.history.shown
        return shown.status if shown else 0

    async def look(self) -> Look:
        while True:
            shown, url = self._loading.history.shown, self.url
            snapshot = await self._snapshot()
            if shown and shown is self._loading.history.shown:
                break
            await self.settle()
        self._document, html, with_nodes = await asyncio.to_thread(_written, snapshot)
        self._looked_at = shown
        return Look(
            html=html,
            html_with_nodes=with_nodes,
            url=url,
            status=shown.status,
            headers=shown.headers,
        )

    def frame_url_of(self, node: int) -> str:
        documents = [self._document] if self._document else []
        while documents:
            if node in (document := documents.pop()).node_ids:
                return document.url
            documents += document.frames.values()
        raise ActionError("it has left the page")

    async def open(self, url: str) -> None:
        self._loading.start_afresh()
        await self._tab.ask("Page.navigate", url=url)
        await self.settle()

    async def click(self, node: int) -> None:
        await self._act(node, "click")
        await self.settle()

    async def select(self, node: int, option: str) -> None:
        await self._act(node, "select", option)
        await self.settle()

    async def type(self, node: int, text: str) -> None:
        """Replaces what the field holds. It does not wait, so one look serves a whole form."""
        await self._act(node, "focus")
        await self._act(node, "type", text)

    async def press_enter(self, node: int) -> None:
        await self._act(node, "focus")
        key = {"key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 13}
        await self._tab.ask("Input.dispatchKeyEvent", type="keyDown", text="\r", **key)
        await self._tab.ask("Input.dispatchKeyEvent", type="keyUp", **key)
        await self.settle()

    async def restrict(self, may_send: Callable[[Outgoing], bool]) -> None:
        """From now on each request, and each of its redirects, needs leave."""

        def allows(request: Json) -> bool:
            parts = [request["url"], *request["headers"].values(), request.get("postData", "")]
            return may_send(Outgoing(request["method"], request["url"], "\n".join(parts)))

        self._loading.may_send = allows
        await self._tab.ask("Fetch.enable", patterns=[{}])

    async def cookies(self) -> list[Cookie]:
        found = (await self._tab.ask("Network.getAllCookies"))["cookies"]
        return [
            Cookie(
                **{name: each[name] for name in ("name", "value", "domain", "path", "secure")},
                http_only=each["httpOnly"],
                expires=None if each["session"] else each["expires"],
            )
            for each in found
        ]

    async def storage(self) -> str:
        """The page's local and session storage, as JSON."""
        answer = await self._tab.ask("Runtime.evaluate", expression=_READ_STORAGE)
        text = answer["result"].get("value")
        return text if isinstance(text, str) and len(text) <= MAX_STORAGE else ""

    async def _act(self, node: int, action: str, text: str = "") -> None:
        tab = self._tab
        # The next document's nodes may have the same numbers.
        if self._loading.history.shown is not self._looked_at:
            raise ActionError("the page has moved on")
        self._loading.start_afresh()
        tab.set_drawing(True)
        try:
            element = (await tab.ask("DOM.resolveNode", backendNodeId=node))["object"]
            answer = await tab.ask(
                "Runtime.callFunctionOn",
                objectId=element["objectId"],
                functionDeclaration=_actions(),
                arguments=[{"value": action}, {"value": text}],
                userGesture=True,
            )
        except DevToolsError:
            raise ActionError("it has left the page") from None
        if "exceptionDetails" in answer:
            raise ActionError("it does not respond")
        if reason := answer["result"].get("value"):
            raise ActionError(str(reason)[:200])


def _written(snapshot: bytes) -> tuple[Document, str, str]:
    sight = Sight(read_snapshot(snapshot))
    return sight.document, write_html(sight), write_html(sight, with_nodes=True)


Script = Callable[[Driver], Awaitable[None]]
