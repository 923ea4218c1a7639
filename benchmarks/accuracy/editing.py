"""Finding the parts of a page that can be changed together, and making new ones."""

from collections.abc import Callable
from random import Random

from benchmarks.accuracy.markup import Element, element
from benchmarks.accuracy.wording import Writer, is_label, is_value
from pagequilt.engine.html.outline import HEADINGS

FIXED = frozenset({"html", "head", "body", "title"})
_TABLE_PARTS = frozenset({"thead", "tbody", "tfoot", "tr", "td", "th", "caption"})
BOXES = ("div", "section", "article", "aside")
_LABELS = HEADINGS | {"dt"}


def root_of(block: Element) -> Element:
    return [block, *block.ancestors()][-1]


def line_of(block: Element) -> list[Element]:
    """The block and its ancestors, as far as they can be moved."""
    return [each for each in [block, *block.ancestors()] if each.tag not in FIXED and each.parent]


def nearby(block: Element, random: Random, fits: Callable[[Element], object]) -> Element | None:
    """The block or an ancestor that fits, most often the nearest."""
    line = [each for each in line_of(block) if fits(each)]
    return line[min(len(line) - 1, int(random.expovariate(1.0)))] if line else None


def is_free(each: Element) -> bool:
    return each.tag not in _TABLE_PARTS and each.tag not in ("li", "dt", "dd")


def is_item(each: Element) -> bool:
    """One of several alike, with text of its own to be known by."""
    texts = each.texts()
    named = any(not is_value(text) for text in texts) and (len(texts) > 1 or not each.choices)
    return named and each.tag not in ("td", "th", "span") and len(each.twins()) > 1


def is_header(row: Element | str) -> bool:
    return isinstance(row, Element) and all(cell.tag == "th" for cell in row.elements)


def has_label(block: Element) -> bool:
    texts = block.texts()
    first = next((text for text in texts if sum(map(str.isalpha, text)) > 1), "")
    owner = next((each for each in block.walk() if first in each.children), block)
    return len(texts) > 1 and is_label(first) and not owner.volatile


def groups_in(parent: Element) -> list[list[Element | str]]:
    """The children that belong together: a heading among others keeps what follows it."""
    headed = sum(child.tag in _LABELS for child in parent.elements) > 1
    groups: list[list[Element | str]] = []
    for child in parent.children:
        if groups and (isinstance(child, str) or (headed and child.tag not in _LABELS)):
            groups[-1].append(child)
        else:
            groups.append([child])
    return groups


def group_of(item: Element) -> list[Element | str]:
    return (
        next(group for group in groups_in(item.parent) if item in group) if item.parent else [item]
    )


def look_alike(item: Element, writer: Writer) -> Element:
    """Another block of the same shape. What its twins have in common stays."""
    twins = [twin for twin in item.twins() if twin is not item][:3]
    common = {text for twin in twins for text in twin.texts()}
    shared = {word for twin in twins for v in twin.attributes.values() for word in v.split()}
    inner = {c for t in twins for e in t.walk() for c in e.attributes.get("class", "").split()}
    made = item.copy(same_keys=False)
    for each in made.walk():
        own = [child for child in each.children if isinstance(child, str)]
        if each.volatile or not own or not common.issuperset(own):
            writer.rewrite(each)
        if "id" in each.attributes:
            each.attributes["id"] = writer.word()
        if each is not made and twins and "class" in each.attributes:
            each.attributes["class"] = " ".join(
                w for w in each.attributes["class"].split() if w in inner
            )
    for name, value in made.attributes.items():
        if twins and name not in ("href", "src"):
            own_words = (word if word in shared else writer.word() for word in value.split())
            made.attributes[name] = " ".join(own_words)
    for each in made.walk():
        if len(each.elements) > 2 and each.tag != "tr" and writer.random.random() < 0.2:
            each.elements[-1].replace_with()
    return made


def promotion(writer: Writer) -> Element:
    random = writer.random
    heading = element("h2", writer.name()) if random.random() < 0.4 else None
    text = element("p", writer.words(2, 12)) if random.random() < 0.6 else writer.words(1, 8)
    name = random.choice(["banner", "promo", None])
    return element(random.choice(BOXES), heading, text, class_=name)
