"""Crawlee's Playwright crawl: BROWSER FIRST_URL OTHER_URL... Runs in the peer's environment."""

import asyncio
import json
import sys
from datetime import timedelta
from itertools import count

from crawlee import ConcurrencySettings
from crawlee.crawlers import PlaywrightCrawler

BROWSER, START, *WANTED = sys.argv[1:]


async def main():
    seen, numbers = {START}, count()
    crawler = PlaywrightCrawler(
        configure_logging=False,
        concurrency_settings=ConcurrencySettings(min_concurrency=4, desired_concurrency=4),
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
        pages = await context.get_key_value_store()
        await pages.set_value(f"page-{next(numbers)}", await page.content(), "text/html")
        print(json.dumps(line))
        # enqueue_links would ask the browser for each link in turn, which costs the peer far more.
        urls = dict.fromkeys(link.partition("#")[0] for link in line["links"])
        new = [url for url in urls if url in WANTED and url not in seen]
        seen.update(new)
        await context.add_requests(new)

    await crawler.run([START])


asyncio.run(main())
