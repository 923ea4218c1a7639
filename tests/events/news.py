"""Events made from two versions of a block, with no service running."""

from pagequilt.engine.content import compare
from pagequilt.engine.values import Value
from pagequilt.messages.events import EventData, new_event
from tests.events.blocks import content


def price(text):
    return Value(kind="price", number=float(text[1:]), currency="GBP", text=text)


def event(old, new, title="Books", type="component.updated", **data):
    before, after = content(old), content(new)
    change = compare(before, after)
    facts = {"seq": 1, "source_id": "s", "url": "https://site.test/", "snapshot": 1, "reason": ""}
    facts |= {"clip": None, "previous_clip": None, "confidence": 1, "text": after.text}
    change = change and change.model_copy(update={"columns": list(after.columns)})
    return new_event(type, "s-c", 0, EventData(**facts | data, title=title, change=change))


def cards(**prices):
    return "".join(
        f"<article><h3><a href=/{name}>{name}</a></h3><p>{price}</p><p>In stock</p></article>"
        for name, price in prices.items()
    )
