"""What sites do to their pages. Each change edits a page around one block, in place.

A block survives a change if its element is still in the page afterwards.
"""

from collections.abc import Callable
from random import Random
from zlib import crc32

from benchmarks.accuracy.markup import Element, element
from benchmarks.accuracy.wording import Writer, is_label, is_value
from pagequilt.engine.outline import HEADINGS

Change = Callable[[Element, Writer], None]

_FIXED = frozenset({"html", "head", "body", "title"})
_TABLE_PARTS = frozenset({"thead", "tbody", "tfoot", "tr", "td", "th", "caption"})
_BOXES = ("div", "section", "article", "aside")
_LABELS = HEADINGS | {"dt"}


def _root(block: Element) -> Element:
    return [block, *block.ancestors()][-1]


def _line(block: Element) -> list[Element]:
    """The block and its ancestors, as far as they can be moved."""
    return [each for each in [block, *block.ancestors()] if each.tag not in _FIXED and each.parent]


def _nearby(block: Element, random: Random, fits: Callable[[Element], object]) -> Element | None:
    """The block or an ancestor that fits, most often the nearest."""
    line = [each for each in _line(block) if fits(each)]
    return line[min(len(line) - 1, int(random.expovariate(1.0)))] if line else None


def _is_free(each: Element) -> bool:
    return each.tag not in _TABLE_PARTS and each.tag not in ("li", "dt", "dd")


def _is_item(each: Element) -> bool:
    """One of several alike, with text of its own to be known by."""
    texts = each.texts()
    named = any(not is_value(text) for text in texts) and (len(texts) > 1 or not each.choices)
    return named and each.tag not in ("td", "th", "span") and len(each.twins()) > 1


def _groups(parent: Element) -> list[list[Element | str]]:
    """The children that belong together: a heading among others keeps what follows it."""
    headed = sum(child.tag in _LABELS for child in parent.elements) > 1
    groups: list[list[Element | str]] = []
    for child in parent.children:
        if groups and (isinstance(child, str) or (headed and child.tag not in _LABELS)):
            groups[-1].append(child)
        else:
            groups.append([child])
    return groups


def _group_of(item: Element) -> list[Element | str]:
    return next(group for group in _groups(item.parent) if item in group) if item.parent else [item]


def _look_alike(item: Element, writer: Writer) -> Element:
    """Another block of the same shape. What its twins have in common stays."""
    twins = [twin for twin in item.twins() if twin is not item][:3]
    common = {text for twin in twins for text in twin.texts()}
    shared = {word for twin in twins for v in twin.attributes.values() for word in v.split()}
    made = item.copy(same_keys=False)
    for each in made.walk():
        own = [child for child in each.children if isinstance(child, str)]
        if each.volatile or not own or not common.issuperset(own):
            writer.rewrite(each)
        if "id" in each.attributes:
            each.attributes["id"] = writer.word()
    for name, value in made.attributes.items():
        if twins and name not in ("href", "src"):
            own_words = (word if word in shared else writer.word() for word in value.split())
            made.attributes[name] = " ".join(own_words)
    for each in made.walk():
        if len(each.elements) > 2 and each.tag != "tr" and writer.random.random() < 0.2:
            each.elements[-1].replace_with()
    return made


def _promotion(writer: Writer) -> Element:
    random = writer.random
    heading = element("h2", writer.name()) if random.random() < 0.4 else None
    text = element("p", writer.words(2, 12)) if random.random() < 0.6 else writer.words(1, 8)
    name = random.choice(["banner", "promo", None])
    return element(random.choice(_BOXES), heading, text, class_=name)


def banner(block: Element, writer: Writer) -> None:
    if beside := _nearby(
        block, writer.random, lambda each: _is_free(each) and len(each.texts()) > 1
    ):
        pair = [_promotion(writer), beside]
        beside.replace_with(*(pair if writer.random.random() < 0.75 else pair[::-1]))


def add_look_alike(block: Element, writer: Writer) -> None:
    item = _nearby(block, writer.random, _is_item)
    if item and item.parent:
        groups = _groups(item.parent)
        group = next(group for group in groups if item in group)
        for _ in range(writer.random.choice([1, 1, 1, 2, 3])):
            made = [_look_alike(each, writer) for each in group if isinstance(each, Element)]
            at = writer.random.choice([0, 0, 1]) + groups.index(group)
            groups.insert(at, [*made])
        item.parent.adopt([child for group in groups for child in group])


def swap(block: Element, writer: Writer) -> None:
    item = _nearby(block, writer.random, _is_item)
    if item and item.parent:
        groups, twins = _groups(item.parent), set(item.twins())
        ours = next(at for at, group in enumerate(groups) if item in group)
        places = [
            at
            for at, group in enumerate(groups)
            if twins.intersection(group) and not (item.tag == "tr" and _is_header(group[0]))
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


def _is_header(row: Element | str) -> bool:
    return isinstance(row, Element) and all(cell.tag == "th" for cell in row.elements)


def move(block: Element, writer: Writer) -> None:
    moved = _nearby(block, writer.random, lambda each: _is_free(each) and _has_label(each))
    if moved:
        inside = {*moved.walk(), *moved.ancestors()}
        homes = ("body", "main", "aside", "footer", "header")
        root = _root(moved)
        places = [each for each in root.walk() if each.tag in homes and each not in inside]
        home = writer.random.choice(places or root.elements[-1:])
        moved.replace_with()
        home.adopt(writer.random.choice([[moved, *home.children], [*home.children, moved]]))


def wrap(block: Element, writer: Writer) -> None:
    if inner := _nearby(block, writer.random, _is_free):
        tag = "div" if inner.tag in _BOXES or inner.elements else "span"
        wrapper = element(tag, class_=writer.random.choice([None, "wrapper", writer.word()]))
        if inner.children and inner.tag in _BOXES and writer.random.random() < 0.3:
            wrapper.adopt(inner.children)
            inner.adopt([wrapper])
        else:
            inner.replace_with(wrapper)
            extra = [_promotion(writer)] * (tag == "div" and writer.random.random() < 0.15)
            wrapper.adopt([inner, *extra])


def split(block: Element, writer: Writer) -> None:
    """Its container becomes two, or its children are set in two columns."""
    outer = _nearby(block, writer.random, lambda each: each.tag in (*_BOXES, "main", "ul"))
    if outer and len(groups := _groups(outer)) > 1:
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
    outer = _nearby(block, writer.random, lambda e: e is not block and e.tag in (*_BOXES, "main"))
    if outer and outer.parent:
        siblings = outer.parent.elements
        after = [each for each in siblings[siblings.index(outer) + 1 :][:1] if each.tag in _BOXES]
        if after and writer.random.random() < 0.5:
            after[0].replace_with()
            outer.replace_with(
                Element(outer.tag, outer.attributes, outer.children + after[0].children)
            )
        else:
            outer.replace_with(*outer.children)


def hash_classes(block: Element, writer: Writer) -> None:
    random = writer.random
    salt, keeps_stem = writer.word(), random.random() < 0.3
    ids = random.choice(["kept", "hashed", "dropped"])

    def hashed(name: str) -> str:
        return f"{name if keeps_stem else 'css'}-{crc32((salt + name).encode()):x}"

    for each in _root(block).walk():
        attributes = each.attributes
        if "class" in attributes:
            attributes["class"] = " ".join(map(hashed, attributes["class"].split()))
        if ids == "dropped":
            each.attributes = {n: v for n, v in attributes.items() if n in ("class", "href", "src")}
        elif ids == "hashed" and "id" in attributes:
            attributes["id"] = hashed(attributes["id"])


def restyle(block: Element, writer: Writer) -> None:
    """A class is renamed or added, or a tag is swapped for another."""
    random, name = writer.random, writer.word()
    if chosen := _nearby(block, random, lambda each: True):
        look, how = chosen.look, random.choice(["rename", "rename", "add", "tag"])
        tag = random.choice(_BOXES) if chosen.tag in _BOXES else chosen.tag
        alike = [each for each in _root(block).walk() if each.look == look]
        for each in alike if random.random() < 0.7 else [chosen]:
            classes = each.attributes.get("class", "").split()
            if how == "tag":
                each.tag = tag
            else:
                classes = [name, *classes[1:]] if how == "rename" else [*classes, name]
                each.attributes["class"] = " ".join(classes)


def redesign(block: Element, writer: Writer) -> None:
    """All of the markup is rewritten, alike for elements that looked alike."""
    random, root = writer.random, _root(block)
    kept = {block, *block.ancestors()}
    plans: dict[str, tuple[float, str, str, str]] = {}
    for each in list(root.walk()):
        if each.tag in _FIXED:
            continue
        plan = random.random(), random.choice(_BOXES), writer.word(), writer.name()
        luck, box, name, label = plans.setdefault(str(each.look), plan)
        each.attributes = {n: v for n, v in each.attributes.items() if n in ("href", "src", "alt")}
        each.attributes["class"] = name
        if each.tag in HEADINGS:
            each.tag = "h2" if luck < 0.4 else "h3" if luck < 0.8 else "div"
        elif each.tag in _BOXES or (each.tag == "ul" and luck < 0.5):
            for child in each.elements:
                child.tag = "div" if child.tag == "li" else child.tag
            each.tag = box
            if luck < 0.2:
                each.adopt([Element("div", {"class": f"{name}-inner"}, each.children)])
            elif luck < 0.3 and len(each.texts()) > 3:
                each.adopt([*each.children, element("a", label, href="/more")])
            elif luck > 0.85 and each not in kept and len(each.children) == 1:
                each.replace_with(*each.children)
    for change in random.sample([banner, swap, add_look_alike, resize, wrap, delete_neighbour], 2):
        change(block, writer)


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
            count = writer.random.randint(1, min(12, 2 * len(items)))
            made = [_look_alike(items[-1], writer) for _ in range(count)]
            if len(items) > 1 and items[0].tag != "tr" and writer.random.random() < 0.5:
                items[0].replace_with(*made, items[0])
            else:
                items[-1].replace_with(items[-1], *made)


def decorate(block: Element, writer: Writer) -> None:
    """A badge or an old price turns up beside it, or a column in its table."""
    random = writer.random
    table = next((each for each in _line(block) if each.tag == "table"), None)
    if table and random.random() < 0.7:
        at, name = random.randint(0, 3), writer.name()
        for row in [each for each in table.walk() if each.tag == "tr"]:
            cell = (
                element("th", name)
                if _is_header(row)
                else element("td", str(random.randint(0, 40)))
            )
            row.adopt([*row.children[:at], cell, *row.children[at:]])
    elif len(texts := block.texts()) == 1 and _is_free(block) and block.tag not in _FIXED:
        text = texts[0] if is_value(texts[0]) and random.random() < 0.6 else writer.name()
        extra = element(random.choice(["s", "span", "del"]), text, class_=writer.word())
        if text == texts[0]:
            for each in block.walk():
                writer.rewrite(each)
        block.replace_with(*random.choice([(extra, block), (block, extra)]))
    elif block.tag in _BOXES:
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
    alone = classes and sum(e.attributes.get("class") == classes for e in _root(block).walk()) == 1
    if "id" in block.attributes or alone or not _has_label(block):
        if not (_is_item(block) and is_label(block.texts()[0]) and not block.volatile):
            for each in block.walk():
                writer.rewrite(each)


def _has_label(block: Element) -> bool:
    texts = block.texts()
    first = next((text for text in texts if sum(map(str.isalpha, text)) > 1), "")
    owner = next((each for each in block.walk() if first in each.children), block)
    return len(texts) > 1 and is_label(first) and not owner.volatile


def delete(block: Element, writer: Writer) -> None:
    total = len(_root(block).texts())
    doomed = _nearby(
        block, writer.random, lambda e: e.tag not in ("td", "th") and len(e.texts()) < 0.7 * total
    )
    if doomed and (parent := doomed.parent):
        group = _group_of(doomed) if writer.random.random() < 0.8 else [doomed]
        parent.adopt([child for child in parent.children if child not in group])


def delete_neighbour(block: Element, writer: Writer) -> None:
    near = _nearby(block, writer.random, lambda e: _is_free(e) or e.tag in ("li", "tr"))
    if near and near.parent:
        groups = _groups(near.parent)
        at = next(at for at, group in enumerate(groups) if near in group)
        beside = [g for g in groups[max(0, at - 1) : at + 2] if near not in g]
        beside = [
            g for g in beside if len(g) > 1 or isinstance(g[0], Element) and len(g[0].texts()) > 1
        ]
        if beside:
            groups.remove(writer.random.choice(beside))
            near.parent.adopt([child for group in groups for child in group])


def replace(block: Element, writer: Writer) -> None:
    """Another block of the same shape takes its place."""
    item = _nearby(block, writer.random, lambda each: _is_item(each) and _has_label(each))
    if item:
        item.replace_with(_look_alike(item, writer))
    elif block.parent and len(group := _group_of(block)) > 1 and _is_item(block):
        for each in [each for each in group if isinstance(each, Element)]:
            each.replace_with(_look_alike(each, writer))


def replace_with_other(block: Element, writer: Writer) -> None:
    """Something unlike it takes its place."""
    if _is_free(block) and block.tag not in _FIXED and (block.attributes or _has_label(block)):
        other = _promotion(writer)
        other.attributes["class"] = writer.word()
        block.replace_with(other)


def shell(block: Element, writer: Writer) -> None:
    """The page answers with its frame, an error or a consent wall, and no content."""
    random = writer.random
    notice = element(random.choice(["div", "p"]), random.choice(["Loading…", writer.words(2, 14)]))
    body = _root(block).elements[-1]
    outer = [each for each in _line(block) if _is_free(each)][-2:]
    emptied = random.choice([body, *outer[-1:], *(each for each in outer if each is not block)])
    if emptied is block or emptied is body:
        heading = element("h1", writer.name()) if random.random() < 0.5 else None
        body.adopt([element("div", heading, notice, id=random.choice([None, "root"]))])
    else:
        emptied.replace_with(Element(emptied.tag, emptied.attributes, [notice]))


# How often each is drawn.
CHANGES: dict[Change, float] = {
    banner: 2,
    add_look_alike: 2,
    swap: 2.5,
    move: 1,
    wrap: 1.5,
    split: 0.7,
    merge: 0.7,
    hash_classes: 1,
    restyle: 1.5,
    redesign: 1.5,
    resize: 2,
    decorate: 1.2,
    retitle: 0.8,
    rewrite: 2,
    delete_neighbour: 1.5,
    delete: 3.5,
    replace: 1.8,
    replace_with_other: 0.5,
    shell: 0.4,
}
WHOLE_PAGE = (hash_classes, redesign, shell)
REMOVING = (delete, replace, replace_with_other, shell)
