"""One visit of a crawl: over HTTP, in the browser, or both."""

import asyncio
import logging
import secrets
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pagequilt.blobs.compression import pack_quickly
from pagequilt.blobs.crawls import Answer, Outcome, body_key
from pagequilt.crawls.policy import is_excluded, policy_of, why_not_redirected, why_unchecked
from pagequilt.errors import FetchError, UnavailableError
from pagequilt.ids import digest
from pagequilt.records.crawl_facts import Hop
from pagequilt.records.crawls import Crawl, CrawlProgress, Visit
from pagequilt.service.runtime import Runtime
from pagequilt.web.media_types import may_be_html
from pagequilt.web.outbound import Reply
from pagequilt.web.rendered import View
from pagequilt.web.urls import origin_of
from pagequilt_fetcher.pacing import NotYetError, Urgency
from pagequilt_fetcher.polite import MAX_PROBED_BYTES, Fetched, PoliteClient
from pagequilt_fetcher.polite_renders import permits_for
from pagequilt_fetcher.sheets.downloading import DownloadedSheets

if TYPE_CHECKING:
    from pagequilt_fetcher.browser import Renderer

log = logging.getLogger(__name__)

_PAGES = ("page", "example")  # the example is read as the others will be
_WORTH_TELLING_SECONDS = 20.0  # a shorter wait is just the site's pace
_CHECK_PATIENCE_SECONDS = 300.0  # a site that asks for a longer pause is left unchecked
_INLINE_PACK_BYTES = 2 * 1024 * 1024  # about 5 ms of the event loop


class _RedirectRefusedError(FetchError):
    def __init__(self, code: str, url: str) -> None:
        why = (
            "is outside the crawl's scope"
            if code == "redirected-outside"
            else "the crawl's patterns leave out"
        )
        super().__init__(code, f"It redirects to {url}, which {why}.")
        self.url = url


class Visitor:
    """Makes the visits of one batch, and collects their bodies."""

    def __init__(
        self,
        runtime: Runtime,
        client: PoliteClient,
        renderer: "Renderer | None",
        crawl: Crawl,
        progress: CrawlProgress,
        sheets: DownloadedSheets,
    ) -> None:
        self.bodies: dict[str, bytes] = {}
        self._clock = runtime.clock
        self._client = client
        self._renderer = renderer
        self._crawl_id = crawl.id
        self._mode = progress.mode
        self._policy = policy_of(crawl.plan, progress)
        self._sheets = sheets

    async def visit(self, visit: Visit) -> Outcome:
        outcome = Outcome(fetched_at=self._clock())
        try:
            await self._fill(outcome, visit)
        except NotYetError as error:
            seconds = error.until - self._clock()
            if visit.kind == "check" and seconds > _CHECK_PATIENCE_SECONDS:
                outcome.error_code = "busy"
            else:
                outcome.not_before = error.until
            if seconds > _WORTH_TELLING_SECONDS:
                outcome.error = str(error)
        except _RedirectRefusedError as error:
            outcome.error_code, outcome.error = error.code, error.message
            outcome.refused_url = error.url
        except FetchError as error:
            outcome.error_code, outcome.error = error.code, error.message
        except UnavailableError:
            raise
        except Exception:
            log.exception("fetching %s failed", visit.url)
            outcome.error_code = "internal"
            outcome.error = "pagequilt failed on this page. The log has the cause."
        return outcome

    async def _fill(self, outcome: Outcome, visit: Visit) -> None:
        if visit.kind == "robots":
            rules = await self._client.rules_for(visit.url)
            outcome.sitemaps = rules.sitemaps or [f"{origin_of(visit.url)}/sitemap.xml"]
        elif visit.kind == "check":
            outcome.static = await self._check(visit)
        elif visit.kind not in _PAGES or self._mode != "rendered":
            outcome.static, fetched = await self._get(visit, Urgency.BACKGROUND)
            is_page = visit.kind in _PAGES and fetched.body and fetched.status not in (429, 503)
            if self._mode == "both" and is_page:
                # The browser starts from the same bytes, so the site is asked only once.
                rendered = await self._render(visit, outcome.static.url, fetched)
                hops = (*outcome.static.redirects, *rendered.redirects)
                outcome.rendered = replace(rendered, redirects=hops)
        else:
            try:
                outcome.rendered = await self._render(visit, visit.url)
            except FetchError as error:
                if error.code != "not_html":
                    raise
                outcome.static, _ = await self._get(visit, Urgency.UNDER_WAY)

    def _before_redirect(self, visit: Visit, url: str) -> None:
        policy = self._policy
        if visit.kind == "check":
            refusal = why_unchecked(url, "file", policy).replace("outside", "redirected-outside")
        elif visit.kind == "page" and visit.via != "start":
            refusal = why_not_redirected(url, policy)
        else:  # where the first page leads is in scope, and images and sitemaps may be anywhere
            refusal = "excluded" * is_excluded(url, policy)
        if refusal:
            raise _RedirectRefusedError(refusal, url)

    async def _check(self, visit: Visit) -> Answer:
        url = visit.url.partition("#")[0]
        fetched = self._sheets.answers.get(url)
        if fetched is None or fetched.status >= 429:
            fetched = await self._client.probe(url, partial(self._before_redirect, visit))
        answer = _answer_of(visit, fetched)
        is_page = fetched.status < 300 and may_be_html(answer.header("content-type"))
        has_anchors = is_page and len(fetched.body) < MAX_PROBED_BYTES
        return await self._with_body(answer, visit, fetched.body) if has_anchors else answer

    async def _get(self, visit: Visit, urgency: Urgency) -> tuple[Answer, Reply]:
        wanted = may_be_html if visit.kind in _PAGES else None
        fetched = await self._client.get_page(
            visit.url.partition("#")[0],
            urgency=urgency,
            wanted=wanted,
            before_redirect=partial(self._before_redirect, visit),
        )
        answer = _answer_of(visit, fetched)
        if visit.kind in _PAGES and (
            bundle := await self._sheets.bundle_for(
                fetched.body, answer.header("content-type"), fetched.url
            )
        ):
            answer.sheets = f"sheets-{digest(bundle)}"
            self.bodies[body_key(self._crawl_id, answer.sheets)] = bundle
        return await self._with_body(answer, visit, fetched.body), fetched

    async def _render(self, visit: Visit, url: str, fetched: Reply | None = None) -> Answer:
        # A visit that has made one request waits for its next permit, or that request would be
        # wasted.
        urgency = Urgency.UNDER_WAY if fetched else Urgency.BACKGROUND
        assert self._renderer
        async with permits_for(self._client, url, urgency) as permits:

            async def check_url(asked: str) -> None:
                if asked != url.partition("#")[0]:
                    self._before_redirect(visit, asked)
                await permits.check_url(asked)

            page = await self._renderer.render(
                url,
                user_agent=self._client.user_agent,
                check_url=check_url,
                on_answer=permits.on_answer,
                session=self._crawl_id,
                with_styles=False,
                answer=fetched,
            )
            await self._client.pause_if_asked(page.url, page.status, page.headers)
        answer = Answer(
            url=page.url,
            status=page.status,
            headers=list(page.headers.items()),
            redirects=tuple(Hop(hop.url, hop.status, hop.by) for hop in page.redirects),
            view=View("", page.title, page.text, page.hidden_text, page.links),
        )
        return await self._with_body(answer, visit, page.html.encode(errors="replace"))

    async def _with_body(self, answer: Answer, visit: Visit, body: bytes) -> Answer:
        is_image = answer.status == 200 and answer.header("content-type").startswith("image/")
        if not body or (visit.kind == "image" and not is_image):
            return answer
        # A request that is delivered twice must not replace what the first one stored.
        name = visit.key if visit.kind == "image" else f"{visit.number}-{secrets.token_hex(4)}"
        is_small = len(body) < _INLINE_PACK_BYTES
        packed = pack_quickly(body) if is_small else await asyncio.to_thread(pack_quickly, body)
        self.bodies[body_key(self._crawl_id, name)] = packed
        return replace(answer, body=name, size=len(body))


def _answer_of(visit: Visit, fetched: Fetched) -> Answer:
    return Answer(
        url=fetched.url if fetched.redirects else visit.url,
        status=fetched.status,
        headers=fetched.headers.multi_items(),
        redirects=tuple(Hop(url, status) for url, status in fetched.redirects),
    )
