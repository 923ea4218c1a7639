"""Bytes on the wire for a 20-tile page, against visiting its 20 sources.

    python -m benchmarks.page_bytes

The sources are pages of Debian's documentation packages, served with gzip. Both sides are loaded
by Chromium, first with an empty cache and then again.
"""

import asyncio
import gzip
import mimetypes
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from tests.support.browser import driven_browser
from tests.support.quilt import ADMIN_TOKEN, environment_for, quilt_in_process
from tests.support.site import Answer, running_site
from tests.support.waiting import eventually

SHARE = Path("/usr/share")
# By package: its folder, then two pages with the block that a reader might follow on each.
SITES = {
    "python3.11-doc": (
        "doc/python3.11/html",
        ("index.html", "table.contentstable:nth-of-type(1)"),
        ("whatsnew/3.11.html", "#summary-release-highlights"),
    ),
    "python-django-doc": (
        "doc/python-django-doc/html",
        ("index.html", "#s-first-steps"),
        ("releases/index.html", "#s-final-releases > :nth-child(4)"),
    ),
    "mkdocs-doc": (
        "doc/mkdocs/html",
        ("index.html", ".pt-2.pb-4, .jumbotron"),
        ("about/release-notes.html", "[role=main] > ul:nth-of-type(1)"),
    ),
    "python-scrapy-doc": (
        "doc/python-scrapy-doc/html",
        ("index.html", "#first-steps"),
        ("news.html", "#release-notes > section:nth-of-type(1)"),
    ),
    "python-flask-doc": (
        "doc/python-flask-doc/html",
        ("quickstart.html", "#a-minimal-application"),
        ("changes.html", "#changes > section:nth-of-type(1)"),
    ),
    "python-attr-doc": (
        "doc/python-attr-doc/html",
        ("index.html", "#getting-started"),
        ("changelog.html", "#changelog > section:nth-of-type(1)"),
    ),
    "sqlite3-doc": (
        "doc/sqlite3",
        ("index.html", ".rightsidebar"),
        ("chronology.html", "#chrontab > tbody > tr:nth-child(1)"),
    ),
    "postgresql-doc-15": (
        "doc/postgresql-doc-15/html",
        ("datatype-numeric.html", "#DATATYPE-NUMERIC-TABLE"),
        ("release.html", "div.toc"),
    ),
    "git-doc": (
        "doc/git-doc",
        ("git-log.html", "#content > .sect1:nth-child(2)"),
        ("gittutorial.html", "#content > .sect1:nth-child(3)"),
    ),
    "debian-reference-en": (
        "debian-reference",
        ("index.en.html", ".abstract"),
        ("pr01.en.html", "div.toc"),
    ),
}


def serve_folder(site, folder):
    """Make the site answer from files, as a well set-up server would."""

    def answer(request):
        site.requests.append(request)
        path = folder / request.path.partition("?")[0].lstrip("/")
        if not path.is_file():
            return Answer("Not found", status=404)
        kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
        body, headers = path.read_bytes(), {"ETag": f'"{path.stat().st_mtime_ns}"'}
        if kind != "text/html":
            headers["Cache-Control"] = "max-age=86400"
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Answer(status=304, headers=headers)
        if not kind.endswith(("png", "jpeg", "gif", "woff", "woff2")):
            body, headers = gzip.compress(body, 6), headers | {"Content-Encoding": "gzip"}
        return Answer(body, headers=headers, content_type=kind)

    site.answer = answer


async def bytes_of_visits(browser, urls, headers):
    """What the browser receives, headers included, on a first and a second visit to them all."""
    # Tall enough that every tile is in view, so that lazy loading spares nothing.
    context = await browser.new_context(
        viewport={"width": 1280, "height": 4000}, extra_http_headers=headers
    )
    page = await context.new_page()
    devtools = await context.new_cdp_session(page)
    await devtools.send("Network.enable")
    received = []
    devtools.on("Network.loadingFinished", lambda e: received.append(e["encodedDataLength"]))
    totals = []
    for _ in range(2):
        received.clear()
        for url in urls:
            await page.goto(url, wait_until="networkidle")
        totals.append(sum(received))
        await page.goto("about:blank")
    await context.close()
    return totals


async def has_its_look(quilt, tile_url):
    return "/v1/assets/" in (await quilt.api.get(tile_url)).text


async def main():
    if absent := [name for name, (folder, *_) in SITES.items() if not (SHARE / folder).is_dir()]:
        sys.exit(f"First run: apt-get install {' '.join(absent)}")
    with tempfile.TemporaryDirectory() as data, ExitStack() as stack:
        sites, blocks = [], []
        for folder, *pages in SITES.values():
            sites.append(site := stack.enter_context(running_site()))
            serve_folder(site, SHARE / folder)
            blocks += [(site.url + path, selector) for path, selector in pages]
        async with quilt_in_process(environment_for(data)) as quilt, driven_browser() as browser:
            pinned = [await quilt.pin(await quilt.add_source(url), css) for url, css in blocks]
            for component in pinned:
                url = (await quilt.component(component))["tile_url"]
                await eventually(partial(has_its_look, quilt, url))
            page = await quilt.post("/v1/pages", {"title": "Twenty", "components": pinned})
            asked_before = sum(len(site.requests) for site in sites)
            signed_in = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
            ours = await bytes_of_visits(browser, [f"{quilt.url}/p/{page['id']}"], signed_in)
            asked = sum(len(site.requests) for site in sites) - asked_before
            theirs = await bytes_of_visits(browser, [url for url, _ in blocks], {})
    print(f"Requests to the sources while the page was viewed: {asked}")
    for visit, page_bytes, source_bytes in zip(("First", "Second"), ours, theirs, strict=True):
        print(
            f"{visit} visit: the page {page_bytes / 1000:,.0f} KB, its sources "
            f"{source_bytes / 1000:,.0f} KB ({page_bytes / source_bytes:.1%})"
        )


if __name__ == "__main__":
    asyncio.run(main())
