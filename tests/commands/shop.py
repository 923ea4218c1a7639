from tests.support.site import document


def product(name, price, stock="In stock"):
    shown = f"<p class=price>£{price}</p>" if price else ""
    return document(
        f"<nav><a href=/>All books</a></nav><main class=book><h1>{name}</h1>{shown}"
        f"<p class=stock>{stock}</p></main>",
        title=f"{name} | Bookshop",
    )


def shelf(*books):
    cards = "".join(
        f"<li class=card><h3><a href=/{name.lower()}>{name}</a></h3><p class=price>£{price}</p>"
        for name, price in books
    )
    return document(f"<main><h1>Novels</h1><ul>{cards}</ul></main>", title="Novels | Bookshop")
