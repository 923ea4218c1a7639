"""The site that the files in `saved/` were made on."""

import json

from tests.support.site import document

JSON = {"content_type": "application/json"}
XML = {"content_type": "application/rss+xml"}
STORIES = ("Bridge reopens after repairs", "Library extends its hours", "Market moves to the quay")


def news(stories=STORIES, views=10, updated="9:00", forecast="Sun", low="12:25"):
    items = "".join(
        f"<li><a class=headline href='/{s.split()[0]}'>{s}</a> "
        f"<span class=views>{views} views</span></li>"
        for s in stories
    )
    return document(
        "<header><h1>Harbour Town</h1><p>The paper of the town since the first ferry</p></header>"
        f"<main><section id=news><h2>Headlines</h2><ul>{items}</ul>"
        f"<p>Last updated at {updated}</p></section>"
        f"<section id=weather><h2>Forecast</h2><p>{forecast} over the harbour today.</p></section>"
        f"<table id=tides><tr><td>High</td><td>06:10</td></tr><tr><td>Low</td><td>{low}</td></tr>"
        "</table></main><footer><p>Printed on the quay.</p></footer>",
        title="Harbour Town",
    )


def lantern(price=120, stock="In stock"):
    offer = {"@type": "Offer", "price": price, "availability": "https://schema.org/InStock"}
    product = {"@context": "https://schema.org", "@type": "Product", "name": "Storm lantern"}
    return document(
        f"<main><h1>Storm lantern</h1><p class=price>${price}.00</p><p class=stock>{stock}</p>"
        "<p>Brass, with a wick that no gale puts out.</p></main>",
        title="Storm lantern",
        head=f"<script type=application/ld+json>{json.dumps(product | {'offers': offer})}</script>",
    )


def fish(cod=12, served="9:00"):
    prices = [{"name": "Cod", "price": cod}, {"name": "Hake", "price": 9}]
    return json.dumps({"served": served, "fish": prices})


def feed(stories=STORIES):
    items = "".join(f"<item><title>{s}</title><guid>{s}</guid></item>" for s in stories)
    return f'<rss version="2.0"><channel><title>Harbour news</title>{items}</channel></rss>'


def open_market(site):
    for path in ("/news", "/whole", "/members", "/paused", "/steps"):
        site.publish(news(), path)
    site.publish(lantern(), "/lantern")
    site.publish(fish(), "/fish.json", **JSON)
    site.publish(feed(), "/feed.xml", **XML)
    site.publish("Taken", "/notify")
