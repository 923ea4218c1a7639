"""The one way in: a URL goes in, and what a visitor sees comes out."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Self

from pagequilt.engine.visit.rendered import Rendered
from pagequilt.guard import AddressGuard
from pagequilt.outbound import FetchError
from pagequilt.settings import Settings
from pagequilt_fetcher.browser.program import find_browser, how_to_install


class Renderer:
    def __init__(self, settings: Settings, guard: AddressGuard) -> None:
        self._settings = settings
        self.available = find_browser(settings.browser) is not None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        pass

    async def render(
        self,
        url: str,
        *,
        user_agent: str,
        cookies: str = "",
        headers: Mapping[str, str] | None = None,
        vet: Callable[[str], Awaitable[object]] | None = None,
        session: str | None = None,
        looks: bool = True,
    ) -> Rendered:
        raise FetchError("no_browser", how_to_install(self._settings.browser))
