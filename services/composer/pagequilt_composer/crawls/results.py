"""A crawl's pages, report and workbench. All can be read while it still runs."""

import asyncio
import re
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Response
from fastapi.responses import StreamingResponse

from pagequilt.crawls import offline, report
from pagequilt.crawls.archive import unpack_details
from pagequilt.crawls.exports import EXPORTS, Format
from pagequilt.crawls.extraction import Search, check_search, matches_by_page
from pagequilt.crawls.lines import line_of, summary_of
from pagequilt.crawls.report.differences import differences
from pagequilt.crawls.table.showing import FileFormat, Rows, TableQuery, table_file, table_part
from pagequilt.crawls.views import CrawlView
from pagequilt.errors import InputError
from pagequilt.records.crawls import CrawledPage, page_id
from pagequilt.records.sources import RenderMode, Source
from pagequilt.web.urls import read_typed_url
from pagequilt_composer.crawls.owned import Opened, OwnedCrawl
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser
from pagequilt_composer.http.locks import lock
from pagequilt_composer.http.paging import DEFAULT_LIMIT, Limit, Listing, Offset, cut_part
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.sources.drafts import SourceDraft
from pagequilt_composer.sources.lifecycle import create_source

MAX_SEARCHED = 2000  # pages for one answer, however few of them match

AfterPage = Annotated[int, Query(ge=0, le=10**12, description="The last answer's `next`.")]
PageNumber = Annotated[int, Path(ge=0, le=10**12)]
Text = Annotated[str | None, Query(max_length=2000)]
Item = dict[str, Any]

# A sandbox without allow-same-origin gives the document an origin of its own.
_SANDBOX = "sandbox allow-popups allow-popups-to-escape-sandbox"
_HTML: dict[int | str, Item] = {200: {"content": {"text/html": {}}}}
_FILES: dict[int | str, Item] = {
    200: {"content": {export.media_type.partition(";")[0]: {} for export in EXPORTS.values()}}
}

router = APIRouter(prefix="/v1/crawls/{crawl_id}")


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


def _saved_as(view: CrawlView, ending: str, how: str = "attachment") -> dict[str, str]:
    host = re.sub(r"[^a-z0-9.]+", "-", view.url.split("/")[2])
    return {"Content-Disposition": f'{how}; filename="{host}-{view.created_at[:10]}{ending}"'}


async def _load_page(crawl: Opened, number: int) -> CrawledPage:
    page = await crawl.archive.runtime.store.get(CrawledPage, page_id(crawl.view.id, number))
    if page is None:
        raise not_found("page")
    return page


@router.get("/pages", response_model=Listing[Item])
async def list_crawled_pages(
    crawl: OwnedCrawl, after: AfterPage = 0, limit: Limit = DEFAULT_LIMIT
) -> Response:
    """In order of visit, without their text and links. For newer ones, pass the last `number`."""
    pages = await crawl.archive.pages(after, limit + 1, settled=True)
    pages, next = cut_part(pages, limit, lambda page: page.number)
    return _json({"items": [summary_of(page) for page in pages], "next": next})


@router.get("/pages/{number}", response_model=Item)
async def get_crawled_page(crawl: OwnedCrawl, number: PageNumber) -> Response:
    """The page's line of the JSON Lines export, with `only_visitor` and `only_crawler`."""
    page = await _load_page(crawl, number)
    [packed] = await crawl.archive.packed_details([page])

    def answer() -> Response:
        details = unpack_details(packed)
        visitor, crawler = differences(details)
        return _json(line_of(page, details) | {"only_visitor": visitor, "only_crawler": crawler})

    return await asyncio.to_thread(answer)


@router.post("/pages/{number}/source", status_code=201)
async def follow_crawled_page(
    request: Request,
    crawl: OwnedCrawl,
    number: PageNumber,
    runtime: CurrentRuntime,
    user: CurrentUser,
) -> dict[str, str]:
    """Make a source of the page, unless you have one, and answer with its `id` and `url`."""
    page = await _load_page(crawl, number)
    seen = page.comparison
    render: RenderMode = "always" if seen and seen.only_rendered_links else "auto"
    url = read_typed_url(page.url)
    async with lock(request, user.id):
        known = await runtime.store.find(Source, {"owner_id": user.id, "url": url}, limit=1)
        source = (
            known[0]
            if known
            else await create_source(runtime, user, SourceDraft(url=url, render=render))
        )
    return {"id": source.id, "url": source.url}


def table_query(
    crawl: OwnedCrawl,
    rows: Annotated[Rows, Query(description="`complete` ones have every field.")] = "all",
    search: Text = None,
    sort: Annotated[Text, Query(description="The name of a field.")] = None,
    descending: bool = False,
) -> TableQuery:
    columns = crawl.view.columns
    if not columns:
        raise HTTPException(409, "This crawl takes no fields, so it has no table.")
    if sort and sort not in columns:
        raise InputError(f"sort: There is no field {sort!r}. Choose from: {', '.join(columns)}.")
    return TableQuery(columns, rows, search or "", sort, descending)


AskedRows = Annotated[TableQuery, Depends(table_query)]


@router.get("/table", response_model=Item)
async def get_table(
    crawl: OwnedCrawl, query: AskedRows, after: Offset = 0, limit: Limit = DEFAULT_LIMIT
) -> Response:
    """Its `columns`, the `total` of these rows, and a part of them as `items`."""
    body = await table_part(crawl.archive, query, after, limit)
    return Response(body, media_type="application/json")


@router.get("/table/{format}", response_class=Response, responses=_FILES)
async def export_table(crawl: OwnedCrawl, query: AskedRows, format: FileFormat) -> Response:
    """All of these rows, as a file."""
    export, name = EXPORTS[format], "table" if query.rows == "all" else query.rows
    return StreamingResponse(
        table_file(crawl.archive, query, format),
        headers=_saved_as(crawl.view, f"-{name}{export.ending}"),
        media_type=export.media_type,
    )


@router.get("/report", response_model=Item)
async def get_report(crawl: OwnedCrawl) -> Response:
    """The totals, curves, findings and link graph."""
    body = await report.report_as_json(await report.build_report(crawl.archive, crawl.view))
    return Response(body, media_type="application/json")


@router.get("/report.html", response_class=Response, responses=_HTML)
async def get_report_file(crawl: OwnedCrawl) -> Response:
    """The same, as one file that needs no server."""
    policy = f"{report.CONTENT_POLICY}; frame-ancestors 'self'; {_SANDBOX} allow-scripts"
    return Response(
        await report.report_as_html(await report.build_report(crawl.archive, crawl.view)),
        headers={"Content-Security-Policy": policy} | _saved_as(crawl.view, ".html", "inline"),
        media_type="text/html",
    )


@router.get("/exports/{format}", response_class=Response, responses=_FILES)
async def export_crawl(crawl: OwnedCrawl, format: Format) -> Response:
    """`offline` is a ZIP of pages for reading, and `joined` is all of them in one document."""
    export = EXPORTS[format]
    policy = {"Content-Security-Policy": f"{offline.CONTENT_POLICY}; {_SANDBOX}"}
    return StreamingResponse(
        export.chunks(crawl.archive),
        headers=policy | _saved_as(crawl.view, export.ending),
        media_type=export.media_type,
    )


@router.get("/extract", response_model=Listing[Item])
async def extract_from_crawl(
    crawl: OwnedCrawl,
    pattern: Text = None,
    selector: Text = None,
    attribute: Text = None,
    images: bool = False,
    after: AfterPage = 0,
    limit: Limit = DEFAULT_LIMIT,
) -> Response:
    """Matches of a regular expression in the visible text, of a CSS selector, or the images.

    An answer holds whole pages, so it may pass `limit`, or be empty and still have a `next`.
    """
    search = Search(pattern, selector, attribute, images)
    await check_search(crawl.archive.runtime, search)
    items: list[Item] = []
    async for page, matches in matches_by_page(crawl.archive, search, after):
        items += matches
        if len(items) >= limit or page.number >= after + MAX_SEARCHED:
            return _json({"items": items, "next": str(page.number)})
    return _json({"items": items, "next": None})
