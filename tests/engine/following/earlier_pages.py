"""The picks whose signatures, as the first release made them, are in earlier_signatures.json.

That file cannot be made again by today's code: never change a pick here.
"""

MENU = "<header><a href=/>Bookshop</a><nav><a href=/new>New</a></nav></header>"


def card(name, price):
    return f"<div class=card><h3>{name}</h3><span class=price>{price}</span></div>"


def product(name, price, related="Ivanhoe", between=""):
    return f"""<title>{name} | Bookshop</title>{MENU}<main><h1>{name}</h1>{between}
        <p class=price>{price}</p><p class=stock>In stock</p></main>
        <aside><h2>Others also bought</h2>{card(related, "£4.00")}{card("Kim", "£6.00")}</aside>"""


def rates(*rows, head="Buy Sell"):
    cells = ("".join(f"<td>{cell}</td>" for cell in row.split()) for row in rows)
    columns = "".join(f"<th>{each}</th>" for each in head.split())
    return (
        f"<table><tr><th>Currency</th>{columns}{''.join(f'<tr>{each}' for each in cells)}</table>"
    )


def offer(was, now):
    return f"<h1>Kettle</h1><p><del class=was>{was}</del> <b class=now>{now}</b></p>"


def dashboard(heading, visitors):
    return f"""<title>{heading}</title><h1>{heading}</h1><div class=tile><b>{visitors}</b>
        <span>Visitors</span></div><div class=tile><b>2</b><span>Orders</span></div>"""


BUY_NEW = "<h2>Buy new</h2>"
PICKS = {
    "price": (product("Dune", "£19.99", "Emma"), "main > .price"),
    "stock": (product("Dune", "£19.99", "Emma"), ".stock"),
    "price under a heading": (product("Dune", "£19.99", between=BUY_NEW), "main > .price"),
    "card": (
        card("Kettle", "€30") + card("Mug", "€5") + card("Pan", "€18"),
        ".card:first-child span",
    ),
    "cell": (rates("Pound 85 87", "Dollar 108 110"), "tr:last-child > td:last-child"),
    "struck": (offer("€49.90", "€27.90"), "del"),
    "tile": (dashboard("Storm closes the harbour", 5), "h1 + .tile b"),
}
