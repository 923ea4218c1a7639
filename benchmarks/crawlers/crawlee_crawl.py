"""Crawlee's Playwright crawl of one site: URL PAGES BROWSER. Runs in the peer's environment."""

import asyncio
import json
import sys
from datetime import timedelta

from crawlee.crawlers import PlaywrightCrawler

START, PAGES, BROWSER = sys.argv[1:]


async def main():
    crawler = PlaywrightCrawler(
        max_requests_per_crawl=int(PAGES),
        configure_logging=False,
        # On a busy machine the default would have it fetch large pages again, at its own cost.
        request_handler_timeout=timedelta(minutes=10),
        browser_launch_options={
            "executable_path": BROWSER,
            "chromium_sandbox": False,
            "args": ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        },
    )

    @crawler.router.default_handler
    async def record(context):
        page = context.page
        line = {
            "url": context.request.url,
            "status": context.response.status,
            "title": await page.title(),
            "text": await page.inner_text("body"),
            "links": await page.evaluate("[...document.links].map(link => link.href)"),
        }
        await context.push_data(line)
        print(json.dumps(line))
        await context.enqueue_links()

    await crawler.run([START])


asyncio.run(main())
