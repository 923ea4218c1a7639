"""Getting a page as a visitor would see it: by plain HTTP, or in the browser where need be."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from http import HTTPStatus

from pagequilt.errors import FetchError
from pagequilt.ids import digest
from pagequilt.records.sources import RenderMode
from pagequilt.records.targets import Problem, Untried
from pagequilt.settings.fetching import Lane
from pagequilt.web.media_types import NO_STEPS, format_of, may_be_readable
from pagequilt.web.outbound import Reply
from pagequilt.web.rendered import Rendered
from pagequilt.workers.pool import TooCostlyError, Workers
from pagequilt_fetcher.answers import Answer, Loaded, as_loaded, as_plain, require_success
from pagequilt_fetcher.browser import Renderer
from pagequilt_fetcher.browser.driver import Script
from pagequilt_fetcher.browser_need import body_lacks_what_visitor_sees, may_need_browser
from pagequilt_fetcher.pacing import Urgency
from pagequilt_fetcher.polite import PoliteClient, Secrets, Validators
from pagequilt_fetcher.polite_renders import permits_for

# Renders that checks of the http lane may have under way or waiting, each with its page in memory.
MOST_STRAY_RENDERS = 8


class NeedsRenderLaneError(Exception):
    """This replica leaves rendering to others, or the check would wait long for the browser."""


@dataclass(frozen=True)
class LoadOptions:
    url: str
    render: RenderMode = "auto"
    secrets: Secrets | None = None
    validators: Validators | None = None
    needs_browser: bool | None = None  # for auto: the last comparison's answer; None to compare
    was_rendered: bool = False  # then a comparison that fails must not fall back on plain HTTP
    was_html: bool = True  # if not, the browser is spared until it is
    has_steps: bool = False
    # Why the last comparison skipped the browser; compare again if that changes.
    untried: Untried | None = None
    scripts: str = ""  # the last comparison's digest of the scripts; compare again if they differ
    last_digest: str = ""  # of the last body; the same bytes need no new comparison
    needs_its_data: bool = False  # a render fails if a script's request to the site does
    urgency: Urgency = Urgency.REFRESH
    lane: Lane = "render"  # whose slot the check holds
    sheets_of: "Callable[[Loaded], Awaitable[bytes | None]] | None" = None  # its packed bundle
    inspect: Callable[[Answer], Awaitable[None]] | None = None  # sees each first, and may raise
    script: Script | None = None  # uses the page in the browser, before it is read


class Loader:
    def __init__(self, client: PoliteClient, renderer: Renderer | None, workers: Workers) -> None:
        self.client = client
        self._renderer = renderer
        self._workers = workers
        self._stray_renders = 0

    @property
    def has_browser(self) -> bool:
        """Here, or in the replicas that render."""
        return self._renderer is None or self._renderer.is_expected

    async def load(self, options: LoadOptions) -> Loaded | None:
        """None if the page is not modified. Raises FetchError or NotYetError."""
        if options.render == "always" or (options.render == "auto" and options.needs_browser):
            return await self._rendered_if_html(options)
        has_browser_now = (
            options.untried == "no_browser" and self._renderer and self._renderer.is_expected
        )
        if options.render == "auto" and (options.needs_browser is None or has_browser_now):
            return await self._the_better(
                options, await self._get(replace(options, validators=None))
            )
        reply = await self._get(options)
        if reply.status == HTTPStatus.NOT_MODIFIED and options.validators:
            return None
        plain = as_plain(reply)
        if plain.digest == options.last_digest:
            return plain
        if options.untried == "no_scripts" or (
            options.scripts and options.scripts != _scripts_of(reply)
        ):
            return await self._the_better(options, reply)
        return plain

    async def _rendered_if_html(self, options: LoadOptions) -> Loaded:
        """Other formats have nothing to render, and are read as they are sent."""
        if not options.was_html and (document := await self._other_format(options)):
            return document
        try:
            rendered = await self._render(options)
        except FetchError as error:
            if error.code == "not_html" and (document := await self._other_format(options)):
                return document
            raise
        # Data that is sent as text/html is shown as a page, whose text then gives it away.
        is_data = options.was_html and _reads_as_data(rendered)
        return (is_data and await self._other_format(options)) or as_loaded(rendered)

    async def _other_format(self, options: LoadOptions) -> Loaded | None:
        plain = as_plain(await self._get(replace(options, validators=None)))
        if plain.is_html:
            return None
        if options.has_steps:
            raise FetchError("not_html", NO_STEPS)
        return plain

    async def _the_better(self, options: LoadOptions, reply: Reply) -> Loaded:
        plain = as_plain(reply)
        if not (plain.is_html and may_need_browser(plain.body)):
            return replace(plain, compared=True, untried="no_scripts")
        if self._renderer and not self._renderer.is_expected and not options.was_rendered:
            return replace(plain, compared=True, untried="no_browser")
        try:
            rendered = await self._render(replace(options, urgency=Urgency.UNDER_WAY), reply)
            sheets = await options.sheets_of(plain) if options.sheets_of else None
            lacking = await self._workers.run(
                body_lacks_what_visitor_sees,
                plain.body,
                plain.content_type,
                plain.url,
                sheets,
                rendered,
            )
        except FetchError as error:
            if options.was_rendered:
                raise
            return replace(plain, trial_problem=Problem(code=error.code, message=error.message))
        except TooCostlyError as error:
            return replace(plain, trial_problem=Problem(code="too_large", message=str(error)))
        if lacking:
            return replace(as_loaded(rendered), compared=True)
        if rendered.outage:
            return replace(plain, trial_problem=_outage_of(rendered))
        return replace(plain, compared=True, scripts=_scripts_of(reply))

    async def _get(self, options: LoadOptions) -> Reply:
        reply = await self.client.get_page(
            options.url.partition("#")[0],
            urgency=options.urgency,
            secrets=options.secrets,
            validators=options.validators,
            wanted=may_be_readable,
        )
        if options.inspect:
            await options.inspect(Answer.of(reply))
        return reply

    async def render(self, options: LoadOptions, reply: Reply | None = None) -> Rendered:
        """Any status is a result. A `reply` already fetched from its URL spares a request."""
        if self._renderer is None:
            raise NeedsRenderLaneError
        secrets = options.secrets or Secrets(options.url)
        async with (
            self._place_for_render(options),
            permits_for(self.client, options.url, options.urgency) as permits,
        ):
            rendered = await self._renderer.render(
                options.url,
                user_agent=self.client.user_agent,
                cookies=secrets.cookies,
                headers=secrets.headers,
                jar=secrets.jar,
                storage=secrets.storage,
                script=options.script,
                check_url=permits.check_url,
                on_answer=permits.on_answer,
                answer=reply if reply and reply.url == options.url else None,
            )
            await self.client.pause_if_asked(rendered.url, rendered.status, rendered.headers)
        return rendered

    async def _render(self, options: LoadOptions, reply: Reply | None = None) -> Rendered:
        rendered = await self.render(options, reply)
        if options.inspect:
            await options.inspect(Answer.of(rendered))
        require_success(rendered.status)
        if rendered.outage and options.needs_its_data:
            outage = _outage_of(rendered)
            raise FetchError(outage.code, outage.message)
        return rendered

    @asynccontextmanager
    async def _place_for_render(self, options: LoadOptions) -> AsyncIterator[None]:
        """Keeps the http lane's slots from filling up with checks that wait for the browser."""
        is_stray = options.lane == "http"
        if is_stray and self._stray_renders >= MOST_STRAY_RENDERS:
            raise NeedsRenderLaneError
        self._stray_renders += is_stray
        try:
            yield
        finally:
            self._stray_renders -= is_stray


def _outage_of(rendered: Rendered) -> Problem:
    message = f"The site answered HTTP {rendered.outage} when the page asked for its data."
    return Problem(code="http_error", message=message)


def _reads_as_data(rendered: Rendered) -> bool:
    text = rendered.text.encode(errors="replace")
    return format_of("text/html", text) == "json"


def _scripts_of(reply: Reply) -> str:
    scripts = (each.partition(b"</script")[0] for each in reply.body.split(b"<script")[1:])
    return digest(b"".join(scripts))
