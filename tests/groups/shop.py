"""A bookshop whose pages share one template, and waiting for a group to settle."""

from tests.support.site import document
from tests.support.waiting import eventually

BOOKS = {"Dune": "£19.99", "Emma": "£108.50", "Ulysses": "£24.00", "Walden": "£9.25"}
IN_STOCK = "In stock (25 available)"


def book(name, price, stock=IN_STOCK, extra=""):
    price = f"<p class=price>{price}</p>" if price else ""
    return document(
        f"<header><a href='/'>Quay Books</a>{extra}</header><main><article class=product>"
        f"<h1>{name}</h1>{price}<p class=stock>{stock}</p><button>Add to basket</button>"
        f"<p>A paperback edition of {name}, printed on the quay and sewn by hand.</p>"
        "</article></main><footer><p>Orders are posted on weekdays.</p></footer>",
        f"{name} | Quay Books",
        "<meta property=og:type content=product>",
    )


def about():
    return document(
        "<main><h1>About us</h1><p>We opened with the first ferry.</p></main>", "About us"
    )


def shelve(site, name, price=None, *more):
    return site.publish(book(name, BOOKS[name] if price is None else price, *more), f"/{name}")


async def examples(user, site, **source_fields):
    """Follow Dune, and return the ids of its source, its price and its stock."""
    source = await user.add_source(shelve(site, "Dune"), **source_fields)
    return source, await user.pin(source, ".price"), await user.pin(source, ".stock")


async def settled(user, group, is_done=lambda rows: True):
    """The group's rows by name, once none is being read."""

    async def rows():
        listed = (await user.get(f"/v1/groups/{group['id']}"))["rows"]
        named = {row["name"]: row for row in listed}
        is_read = all(cell["state"] != "pending" for row in listed for cell in row["cells"])
        return is_read and is_done(named) and named

    return await eventually(rows, "the group's pages to be read", seconds=40)


async def group_of(user, site, *names, **fields):
    """Dune's price and stock, followed on these books too."""
    _, *components = await examples(user, site)
    addresses = [shelve(site, name) for name in names]
    group = await user.post(
        "/v1/groups", {"components": components, "addresses": addresses} | fields
    )
    return group, await settled(user, group)


def texts(rows):
    return {name: [cell["text"] for cell in row["cells"]] for name, row in rows.items()}


async def followed_urls(user):
    return sorted(source["url"] for source in (await user.get("/v1/sources"))["items"])
