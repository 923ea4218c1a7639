"""Generated documents in other formats, each with one place for changing news."""

import json
from random import Random

_WORDS = "harbour ferry tide quay gull anchor market lantern pilot cargo north island".split()  # noqa: SIM905


def sentence(random: Random, words: int) -> str:
    return " ".join(random.choices(_WORDS, k=words)).capitalize()


def catalogue(records: int, news: str) -> str:
    """JSON of about 250 bytes a record. The middle one's `note` is the news."""
    random = Random(records)
    products = [
        {
            "id": 1000 + number,
            "name": f"{sentence(random, 2)} {number}",
            "price": {"amount": random.randrange(100, 9999) / 100, "currency": "EUR"},
            "in_stock": number % 7 > 0,
            "tags": random.sample(_WORDS, 2),
            "url": f"https://shop.example/products/{number}",
            "note": news if number == records // 2 else sentence(random, 9),
        }
        for number in range(records)
    ]
    return json.dumps({"count": records, "products": products})


def landings(rows: int, news: str) -> list[list[str]]:
    """A header and rows. The middle one's `note` is the news."""
    random = Random(rows)
    return [["id", "boat", "day", "kg", "note"]] + [
        [
            str(1000 + number),
            sentence(random, 2),
            f"2027-03-{1 + number % 28:02}",
            str(random.randrange(900)),
            news if number == rows // 2 else sentence(random, 2),
        ]
        for number in range(rows)
    ]


def as_csv(rows: list[list[str]]) -> str:
    return "".join(f"{','.join(row)}\n" for row in rows)


def as_html(rows: list[list[str]]) -> str:
    head, *body = rows
    cells = "".join(f"<tr><td>{'<td>'.join(row)}" for row in body)
    return f"<table><thead><tr><th>{'<th>'.join(head)}</thead>{cells}</table>"


def feed(entries: int, news: str) -> str:
    """RSS of about 2 KB an entry. The first one's title is the news."""
    random = Random(entries)
    items = "".join(
        f"<item><title>{sentence(random, 7) if number else news}</title><guid>{number}</guid>"
        f"<link>https://news.example/{number}</link>"
        "<pubDate>Tue, 09 Mar 2027 08:00:00 GMT</pubDate>"
        f"<description><![CDATA[{''.join(f'<p>{sentence(random, 50)}.</p>' for _ in range(5))}]]>"
        "</description></item>"
        for number in range(entries)
    )
    return f'<?xml version="1.0"?><rss><channel><title>News</title>{items}</channel></rss>'


def report(pages: int, news: str) -> str:
    """HTML that prints as so many pages, each with prose and a table. The first has the news."""
    random = Random(pages)
    return "".join(
        f'<h2 style="break-before: page">Chapter {number + 1}</h2>'
        f"<p>Notice: {sentence(random, 3) if number else news}</p>"
        + "".join(f"<p>{sentence(random, 70)}.</p>" for _ in range(3))
        + as_html(landings(8, "none"))
        for number in range(pages)
    )
