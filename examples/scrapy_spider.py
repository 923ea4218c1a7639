"""Pick a name and a price on one product's page, and get them from all of a shop's products.

scrapy runspider scrapy_spider.py -a example=URL -a price=.price -o products.csv
"""

from urllib.parse import urlsplit

import scrapy
from scrapy.linkextractors import LinkExtractor

import pagequilt


class Products(scrapy.Spider):
    name = "products"

    def __init__(self, example, price):
        super().__init__(example=example, price=price)
        self.allowed_domains = [urlsplit(example).hostname]

    async def start(self):
        yield scrapy.Request(self.example, self.learn)

    def learn(self, response):
        page = pagequilt.parse(response.text, response.url)
        picks = {"name": "h1", "price": self.price}
        self.fields = {name: pagequilt.learn(page, css) for name, css in picks.items()}
        yield from self.parse(response)

    def parse(self, response):
        if isinstance(response, scrapy.http.HtmlResponse):
            found = pagequilt.extract(pagequilt.parse(response.text, response.url), self.fields)
            if found["price"].value is not None:
                yield {"url": response.url} | {name: each.value for name, each in found.items()}
            yield from response.follow_all(LinkExtractor().extract_links(response))
