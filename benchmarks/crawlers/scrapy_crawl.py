"""Scrapy's crawl of one site: URL [own-filter]. Runs in the peer's environment."""

import sys
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor

START = sys.argv[1]
OWN_FILTER = "own-filter" in sys.argv[2:]


class Site(Spider):
    name = "site"
    start_urls = (START,)
    extractor = LinkExtractor()
    seen = {START}  # noqa: RUF012

    def parse(self, response):
        is_html = isinstance(response, HtmlResponse)
        links = self.extractor.extract_links(response) if is_html else []
        if is_html:
            response.xpath("//body//script | //body//style").drop()
        yield {
            "url": response.url,
            "status": response.status,
            "title": response.css("title::text").get() if is_html else "",
            "text": response.xpath("normalize-space(//body)").get() if is_html else "",
            "links": [{"url": link.url, "text": link.text} for link in links],
        }
        for link in links:
            url = link.url.partition("#")[0]
            # Scrapy filters duplicates too, but only after it has built a request for each.
            if urlsplit(url).netloc == urlsplit(START).netloc and url not in self.seen:
                if OWN_FILTER:
                    self.seen.add(url)
                yield Request(url)


process = CrawlerProcess(
    {
        "FEEDS": {"stdout:": {"format": "jsonlines"}},
        # Like pagequilt, it keeps each page and can be resumed. Both folders start empty.
        "HTTPCACHE_ENABLED": True,
        "JOBDIR": "job",
        "HTTPERROR_ALLOW_ALL": True,
        "ROBOTSTXT_OBEY": True,
        "DOWNLOAD_DELAY": 0,
        "LOG_LEVEL": "ERROR",
        "COOKIES_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }
)
process.crawl(Site)
process.start()
