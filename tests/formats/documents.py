"""Small documents in each format, and what a check makes of them."""

import json
from html import escape

from pagequilt.engine.content import compare, read_content
from pagequilt.engine.following import Found, addresses_of, follow, train
from pagequilt.engine.formats import read_page, selector_for
from pagequilt.engine.segmentation import segment
from pagequilt.engine.values import find_value, read_values

JSON = "application/json"
BOOKS = [
    {"id": 17, "title": "Dune", "price": 9.99, "stock": 4},
    {"id": 23, "title": "Emma", "price": 9.99, "stock": 4},
    {"id": 31, "title": "Ulysses", "price": 12.5, "stock": 0},
]


def page_of(body, content_type=JSON, only=None):
    body = body if isinstance(body, str | bytes) else json.dumps(body)
    body = body.encode() if isinstance(body, str) else body
    return read_page(body, content_type, "https://example.org/file", only=only)


def content_at(body, pointer, content_type=JSON):
    page = page_of(body, content_type, [selector := selector_for(pointer)])
    return read_content(page, page.select(selector))


def value_at(body, pointer, content_type=JSON):
    page = page_of(body, content_type, [selector := selector_for(pointer)])
    node = page.select(selector)
    known = find_value(read_values(page, node, read_content(page, node)))
    return known and known.value


def change_at(old, new, pointer, content_type=JSON):
    return compare(*(content_at(each, pointer, content_type) for each in (old, new)))


def best_offer(body, content_type=JSON):
    page = page_of(body, content_type)
    return read_content(page, segment(page)[0].node)


def followed(old, new, pointer, content_type=JSON, follows=None):
    """The text that a pick in `old` has in `new`, or None if it is missing."""
    selectors = [selector_for(pointer)]
    signatures = train([page_of(old, content_type, selectors)], selectors, follows=follows)
    page = page_of(new, content_type, addresses_of(signatures))
    (answer,) = follow(page, signatures)
    return read_content(page, answer.node).text if isinstance(answer, Found) else None


def rss(*entries):
    """Each entry is a guid, a title and a summary in HTML."""
    items = "".join(
        f"<item><title>{escape(title)}</title><link>https://example.org/{guid}</link>"
        f'<guid isPermaLink="false">{guid}</guid><description>{escape(summary)}</description>'
        "<pubDate>Tue, 09 Mar 2027 08:00:00 GMT</pubDate></item>"
        for guid, title, summary in entries
    )
    return f'<?xml version="1.0"?><rss><channel><title>Harbour</title>{items}</channel></rss>'


def atom(*entries):
    items = "".join(
        f'<entry><title>{escape(title)}</title><link rel="edit" href="/edit"/><id>urn:{guid}</id>'
        f'<link href="https://example.org/{guid}"/><updated>2027-03-09T08:00:00Z</updated>'
        f'<summary type="html">{escape(summary)}</summary></entry>'
        for guid, title, summary in entries
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><title>Harbour</title>{items}</feed>'


def rdf(*entries):
    items = rss(*entries).partition("</title>")[2].removesuffix("</channel></rss>")
    names = 'xmlns:rdf="urn:rdf" xmlns="http://purl.org/rss/1.0/"'
    return f"<rdf:RDF {names}><channel><title>Harbour</title></channel>{items}</rdf:RDF>"


def json_feed(*entries):
    items = [
        {"id": guid, "title": title, "url": f"https://example.org/{guid}", "content_html": summary}
        for guid, title, summary in entries
    ]
    version = "https://jsonfeed.org/version/1.1"
    return json.dumps({"version": version, "title": "Harbour", "items": items})
