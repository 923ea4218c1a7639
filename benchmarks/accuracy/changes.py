"""What sites do to their pages. Each change edits a page around one block, in place.

A block survives a change if its element is still in the page afterwards.
"""

from collections.abc import Callable

from benchmarks.accuracy.editing import (
    BOXES,
    FIXED,
    group_of,
    groups_in,
    has_label,
    is_free,
    is_header,
    is_item,
    line_of,
    look_alike,
    nearby,
    promotion,
    root_of,
)
from benchmarks.accuracy.markup import Element, element
from benchmarks.accuracy.wording import Writer, is_label, is_value

Change = Callable[[Element, Writer], None]


def banner(block: Element, writer: Writer) -> None:
    if beside := nearby(block, writer.random, lambda each: is_free(each) and len(each.texts()) > 1):
        pair = [promotion(writer), beside]
        beside.replace_with(*(pair if writer.random.random() < 0.75 else pair[::-1]))


def add_look_alike(block: Element, writer: Writer) -> None:
    item = nearby(block, writer.random, is_item)
    if item and item.parent:
        groups = groups_in(item.parent)
        group = next(group for group in groups if item in group)
        for _ in range(writer.random.choice([1, 1, 1, 2, 3])):
            made = [look_alike(each, writer) for each in group if isinstance(each, Element)]
            at = writer.random.choice([0, 0, 1]) + groups.index(group)
            groups.insert(at, [*made])
        item.parent.adopt([child for group in groups for child in group])


def swap(block: Element, writer: Writer) -> None:
    item = nearby(block, writer.random, is_item)
    if item and item.parent:
        groups, twins = groups_in(item.parent), set(item.twins())
        ours = next(at for at, group in enumerate(groups) if item in group)
        places = [
            at
            for at, group in enumerate(groups)
            if twins.intersection(group) and not (item.tag == "tr" and is_header(group[0]))
        ]
        others = sorted((at for at in places if at != ours), key=lambda at: abs(at - ours))
        if writer.random.random() < 0.3:
            shuffled = writer.random.sample([groups[at] for at in places], len(places))
            for at, group in zip(places, shuffled, strict=True):
                groups[at] = group
        elif others:
            theirs = writer.random.choice(others[:3])
            groups[ours], groups[theirs] = groups[theirs], groups[ours]
        item.parent.adopt([child for group in groups for child in group])


def move(block: Element, writer: Writer) -> None:
    moved = nearby(block, writer.random, lambda each: is_free(each) and has_label(each))
    if moved:
        inside = {*moved.walk(), *moved.ancestors()}
        homes = ("body", "main", "aside", "footer", "header")
        root = root_of(moved)
        places = [each for each in root.walk() if each.tag in homes and each not in inside]
        home = writer.random.choice(places or root.elements[-1:])
        moved.replace_with()
        home.adopt(writer.random.choice([[moved, *home.children], [*home.children, moved]]))


def wrap(block: Element, writer: Writer) -> None:
    if inner := nearby(block, writer.random, is_free):
        tag = "div" if inner.tag in BOXES or inner.elements else "span"
        wrapper = element(tag, class_=writer.random.choice([None, "wrapper", writer.word()]))
        if inner.children and inner.tag in BOXES and writer.random.random() < 0.3:
            wrapper.adopt(inner.children)
            inner.adopt([wrapper])
        else:
            inner.replace_with(wrapper)
            extra = [promotion(writer)] * (tag == "div" and writer.random.random() < 0.15)
            wrapper.adopt([inner, *extra])


def split(block: Element, writer: Writer) -> None:
    """Its container becomes two, or its children are set in two columns."""
    outer = nearby(block, writer.random, lambda each: each.tag in (*BOXES, "main", "ul"))
    if outer and len(groups := groups_in(outer)) > 1:
        at = writer.random.randint(1, len(groups) - 1)
        parts = [
            [child for group in part for child in group] for part in (groups[:at], groups[at:])
        ]
        if outer is block or outer.tag == "main":
            outer.adopt([Element("div", {"class": "column"}, part) for part in parts])
        else:
            outer.replace_with(*(Element(outer.tag, dict(outer.attributes), p) for p in parts))


def merge(block: Element, writer: Writer) -> None:
    """Its container is dissolved, or joined with the next."""
    outer = nearby(block, writer.random, lambda e: e is not block and e.tag in (*BOXES, "main"))
    if outer and outer.parent:
        siblings = outer.parent.elements
        after = [each for each in siblings[siblings.index(outer) + 1 :][:1] if each.tag in BOXES]
        if after and writer.random.random() < 0.5:
            after[0].replace_with()
            outer.replace_with(
                Element(outer.tag, outer.attributes, outer.children + after[0].children)
            )
        else:
            outer.replace_with(*outer.children)


def resize(block: Element, writer: Writer) -> None:
    """Its longest list grows or shrinks."""
    items = max(
        (each.elements[-1].twins() for each in block.walk() if each.elements), key=len, default=[]
    )
    if items and items[0].tag not in ("td", "th"):
        if len(items) > 2 and writer.random.random() < 0.4:
            for item in items[writer.random.randint(len(items) // 3 + 1, len(items) - 1) :]:
                item.replace_with()
        elif len(items) > 1 or items[0].tag in ("li", "p", "article"):
            count = writer.random.randint(1, min(30, writer.random.choice([1, 2, 8]) * len(items)))
            made = [look_alike(items[-1], writer) for _ in range(count)]
            if len(items) > 1 and items[0].tag != "tr" and writer.random.random() < 0.5:
                items[0].replace_with(*made, items[0])
            else:
                items[-1].replace_with(items[-1], *made)


def decorate(block: Element, writer: Writer) -> None:
    """A badge or an old price turns up beside it, or a column in its table."""
    random = writer.random
    table = next((each for each in line_of(block) if each.tag == "table"), None)
    if table and random.random() < 0.7:
        at, name = random.randint(0, 3), writer.name()
        for row in [each for each in table.walk() if each.tag == "tr"]:
            cell = (
                element("th", name) if is_header(row) else element("td", str(random.randint(0, 40)))
            )
            row.adopt([*row.children[:at], cell, *row.children[at:]])
    elif len(texts := block.texts()) == 1 and is_free(block) and block.tag not in FIXED:
        text = texts[0] if is_value(texts[0]) and random.random() < 0.6 else writer.name()
        extra = element(random.choice(["s", "span", "del"]), text, class_=writer.word())
        if text == texts[0]:
            for each in block.walk():
                writer.rewrite(each)
        block.replace_with(*random.choice([(extra, block), (block, extra)]))
    elif block.tag in BOXES:
        extra = element("span", writer.name(), class_="badge")
        block.adopt(random.choice([[extra, *block.children], [*block.children, extra]]))


def retitle(block: Element, writer: Writer) -> None:
    """Its first text gains a word or, if the rest stays, is replaced."""
    owner = next((e for e in block.walk() if any(isinstance(c, str) for c in e.children)), None)
    if owner and len(block.texts()) > 2:
        at, title = next((at, c) for at, c in enumerate(owner.children) if isinstance(c, str))
        lasting = sum(not each.volatile and not each.elements for each in block.walk()) > 3
        titles = [f"{title} {writer.words(1, 2)}", f"{writer.word()} {title}", f"{title} (12)"]
        owner.children[at] = writer.random.choice(titles + [writer.name()] * 2 * lasting)


def rewrite(block: Element, writer: Writer) -> None:
    """All of its text changes. A label changes too only where markup names the block."""
    classes = block.attributes.get("class")
    alone = (
        classes and sum(e.attributes.get("class") == classes for e in root_of(block).walk()) == 1
    )
    named_by_markup = "id" in block.attributes or alone
    is_a_name = is_item(block) and is_label(block.texts()[0]) and not block.volatile
    if (named_by_markup or not has_label(block)) and not is_a_name:
        for each in block.walk():
            writer.rewrite(each)


def delete(block: Element, writer: Writer) -> None:
    total = len(root_of(block).texts())
    doomed = nearby(
        block, writer.random, lambda e: e.tag not in ("td", "th") and len(e.texts()) < 0.7 * total
    )
    if doomed and (parent := doomed.parent):
        group = group_of(doomed) if writer.random.random() < 0.8 else [doomed]
        parent.adopt([child for child in parent.children if child not in group])


def delete_neighbour(block: Element, writer: Writer) -> None:
    near = nearby(block, writer.random, lambda e: is_free(e) or e.tag in ("li", "tr"))
    if near and near.parent:
        groups = groups_in(near.parent)
        at = next(at for at, group in enumerate(groups) if near in group)
        beside = [g for g in groups[max(0, at - 1) : at + 2] if near not in g]
        beside = [
            g for g in beside if len(g) > 1 or (isinstance(g[0], Element) and len(g[0].texts()) > 1)
        ]
        if beside:
            groups.remove(writer.random.choice(beside))
            near.parent.adopt([child for group in groups for child in group])


def replace(block: Element, writer: Writer) -> None:
    """Another block of the same shape takes its place."""
    item = nearby(block, writer.random, lambda each: is_item(each) and has_label(each))
    if item:
        item.replace_with(look_alike(item, writer))
    elif block.parent and len(group := group_of(block)) > 1 and is_item(block):
        for each in [each for each in group if isinstance(each, Element)]:
            each.replace_with(look_alike(each, writer))


def replace_with_other(block: Element, writer: Writer) -> None:
    """Something unlike it takes its place."""
    if is_free(block) and block.tag not in FIXED and (block.attributes or has_label(block)):
        other = promotion(writer)
        other.attributes["class"] = writer.word()
        block.replace_with(other)


def shell(block: Element, writer: Writer) -> None:
    """The page answers with its frame, an error or a consent wall, and no content."""
    random = writer.random
    notice = element(random.choice(["div", "p"]), random.choice(["Loading…", writer.words(2, 14)]))
    body = root_of(block).elements[-1]
    outer = [each for each in line_of(block) if is_free(each)][-2:]
    emptied = random.choice([body, *outer[-1:], *(each for each in outer if each is not block)])
    if emptied is block or emptied is body:
        heading = element("h1", writer.name()) if random.random() < 0.5 else None
        body.adopt([element("div", heading, notice, id=random.choice([None, "root"]))])
    else:
        emptied.replace_with(Element(emptied.tag, emptied.attributes, [notice]))
