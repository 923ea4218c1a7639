"""Changes to the markup of a whole page."""

from zlib import crc32

from benchmarks.accuracy.changes import add_look_alike, banner, delete_neighbour, resize, swap, wrap
from benchmarks.accuracy.editing import BOXES, FIXED, has_label, nearby, promotion, root_of
from benchmarks.accuracy.markup import Element, element
from benchmarks.accuracy.wording import Writer, is_label
from pagequilt.engine.html.outline import HEADINGS


def hash_classes(block: Element, writer: Writer) -> None:
    random = writer.random
    salt, keeps_stem = writer.word(), random.random() < 0.3
    ids = random.choice(["kept", "hashed", "dropped"])

    def hashed(name: str) -> str:
        return f"{name if keeps_stem else 'css'}-{crc32((salt + name).encode()):x}"

    for each in root_of(block).walk():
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
    if chosen := nearby(block, random, lambda each: True):
        look, how = chosen.look, random.choice(["rename", "rename", "add", "tag"])
        tag = random.choice(BOXES) if chosen.tag in BOXES else chosen.tag
        alike = [each for each in root_of(block).walk() if each.look == look]
        for each in alike if random.random() < 0.7 else [chosen]:
            classes = each.attributes.get("class", "").split()
            if how == "tag":
                each.tag = tag
            else:
                classes = [name, *classes[1:]] if how == "rename" else [*classes, name]
                each.attributes["class"] = " ".join(classes)


def redesign(block: Element, writer: Writer) -> None:
    """All of the markup is rewritten, alike for elements that looked alike."""
    random, root = writer.random, root_of(block)
    kept = {block, *block.ancestors()}
    plans: dict[str, tuple[float, str, str, str]] = {}
    for each in list(root.walk()):
        if each.tag in FIXED:
            continue
        plan = random.random(), random.choice(BOXES), writer.word(), writer.name()
        luck, box, name, label = plans.setdefault(str(each.look), plan)
        each.attributes = {n: v for n, v in each.attributes.items() if n in ("href", "src", "alt")}
        each.attributes["class"] = name
        if each.tag in HEADINGS:
            each.tag = "h2" if luck < 0.4 else "h3" if luck < 0.8 else "div"
            if luck % 0.2 < 0.06 and is_label(" ".join(each.texts())):
                _add_menu(each, writer)
        elif each.tag in BOXES or (each.tag == "ul" and luck < 0.5):
            for child in each.elements:
                child.tag = "div" if child.tag == "li" else child.tag
            each.tag = box
            if luck < 0.2:
                each.adopt([Element("div", {"class": f"{name}-inner"}, each.children)])
            elif luck < 0.3 and len(each.texts()) > 3:
                each.adopt([*each.children, element("a", label, href="/more")])
            elif luck > 0.85 and each not in kept and len(each.children) == 1:
                each.replace_with(*each.children)
    if random.random() < 0.5:
        writer.pass_a_day(root, 1.0)
    for change in random.sample([banner, swap, add_look_alike, resize, wrap, delete_neighbour], 2):
        change(block, writer)


def _add_menu(heading: Element, writer: Writer) -> None:
    topics = range(writer.random.randint(1, 8))
    links = [element("li", element("a", writer.name(), href="/topics/")) for _ in topics]
    header = element("header", class_="section-head")
    heading.replace_with(header)
    header.adopt([heading, element("ul", *links)])


def rebuild(block: Element, writer: Writer) -> None:
    """A redesign that keeps only the named boxes, in another order and another frame."""
    random, body = writer.random, root_of(block).elements[-1]
    boxes: list[Element] = []
    for each in body.walk():
        size = len(each.texts())
        named = each.tag in BOXES and has_label(each) and size < 0.8 * len(body.texts())
        if named and not any(outer in boxes for outer in each.ancestors()):
            boxes.append(each)
    if any(box is block or box in block.ancestors() for box in boxes):
        random.shuffle(boxes)
        for box in boxes:
            title, *content = box.children
            if content and random.random() < 0.6:
                box.adopt([element("header", title), element("div", *content)])
        cells = [element("div", box) for box in boxes] if random.random() < 0.4 else boxes
        at = random.randint(0, len(cells))
        columns = [element("main", *cells[:at]), element("aside", *cells[at:])]
        menu = element("nav", *(element("a", writer.name(), href="/") for _ in range(3)))
        frame = [menu, promotion(writer), element("div", *columns), promotion(writer)]
        body.adopt([part for part in frame if part is frame[2] or random.random() < 0.6])
    redesign(block, writer)
