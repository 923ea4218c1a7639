"""Made-up shops, tables and dashboards, and what is shown of them."""

import json

from pagequilt.engine.following import Missing, advance, follow, train
from pagequilt.engine.html.page import Page
from tests.engine.following.small_pages import text_of

URL = "https://shop.example/item"
MENU = (
    "<header><a href=/>Bookshop</a><nav><a href=/new>New</a><a href=/cart>Cart</a></nav></header>"
)
PRICE = "main > .price"


def card(name, price, link=None):
    title = f"<a href={link}>{name}</a>" if link else name
    return f"<div class=card><h3>{title}</h3><span class=price>{price}</span></div>"


def product(name, price, *, title=None, related=(), head="", above="", tag="h1"):
    cards = "".join(card(*each) for each in related)
    price = price if "<" in price else f"<p class=price>{price}</p>"
    return f"""<head><title>{f"{name} | Bookshop" if title is None else title}</title>{head}</head>
        {MENU}<main><{tag}>{name}</{tag}>{above}{price}<p class=stock>In stock</p>
        <button>Add to basket</button><section id=about><h2>About it</h2><p>All about {name}.</p>
        </section></main><aside><h2>Others also bought</h2>{cards}</aside>"""


def declared(name, sku):
    data = json.dumps({"@type": "Product", "name": name, "sku": sku})
    return f"<script type=application/ld+json>{data}</script>"


def canonical(path):
    return f"<link rel=canonical href=https://shop.example{path}>"


def table(*rows, caption=""):
    """Each row is its cells with | between them. The first is the header."""
    head, *body = ([cell.strip() for cell in row.split("|")] for row in rows)
    lines = ["".join(f"<th>{cell}</th>" for cell in head)]
    lines += ["".join(f"<td>{cell}</td>" for cell in row) for row in body]
    caption = caption and f"<caption>{caption}</caption>"
    return f"<table>{caption}{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def cell(row, column):
    """Both count from 1, and the header is no row."""
    return f"tr:nth-child({row + 1}) > td:nth-child({column})"


def tiles(**figures):
    inside = (f"<div class=tile><b>{n}</b><span>{name}</span></div>" for name, n in figures.items())
    return f"<div class=tiles>{''.join(inside)}</div>"


def answer_to(before, selector, after, *, url=URL, follows=None):
    page = Page(after, url)
    (answer,) = follow(page, train([Page(before, URL)], [selector], follows=follows))
    return page, answer


def found(before, selector, after, **options):
    return text_of(*answer_to(before, selector, after, **options))


def why_missing(before, selector, after, **options):
    _, answer = answer_to(before, selector, after, **options)
    assert isinstance(answer, Missing)
    return answer.reason


def found_in_turn(signatures, *pages):
    """With learning between the pages."""
    texts = []
    for html in pages:
        page = Page(html, URL)
        (answer,), signatures = advance(page, signatures)
        texts.append(text_of(page, answer))
    return texts


def picked(html, selector, follows=None):
    return train([Page(html, URL)], [selector], follows=follows)
