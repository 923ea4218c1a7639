"""Made-up pages of the kinds that people follow: news, shops, weather, league tables, status."""

from collections.abc import Callable
from random import Random

from benchmarks.accuracy.markup import Element, element
from benchmarks.accuracy.wording import Writer

_STATES = ("Operational", "Operational", "Degraded performance", "Major outage", "Up", "Down")
_SKIES = ("Sunny", "Cloudy", "Light rain", "Snow", "Fog", "Thunderstorms later")
_STOCK = ("In stock", "Only a few left", "Sold out", "Ships in 2 days")
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def _volatile(made: Element, choices: tuple[str, ...] = ()) -> Element:
    made.volatile, made.choices = True, choices
    return made


class Site:
    """One site's habits: how much markup it uses, and how it names things."""

    def __init__(self, random: Random) -> None:
        self.random, self.writer = random, Writer(random)
        self.uses_classes = self.often(0.75)
        self.uses_ids = self.often(0.25)
        self.names_its_boxes = self.often(0.25)
        self.uses_links, self.uses_pictures = self.often(0.65), self.often(0.35)
        self.wraps, self.uses_kickers = self.often(0.25), self.often(0.2)
        self.box_tag = random.choice(["section", "section", "div", "div", "article"])
        self.box_class = random.choice(["box", "card", "module", "panel"])
        self.heading_tag = random.choice(["h2", "h2", "h2", "h3", "h3", "div", "b"])
        self.money = random.choice(["€{}.{:02}", "${}.{:02}", "{},{:02} €", "{}.{:02} USD"])
        self.tiny = self.often(0.4)

    def often(self, chance: float) -> bool:
        return self.random.random() < chance

    def some(self, least: int, most: int) -> range:
        return range(self.random.randint(least, min(most, least + 2) if self.tiny else most))

    def make(self, tag: str, name: str, *children: Element | str | None) -> Element:
        return element(tag, *children, class_=name if self.uses_classes else None)

    def region(self, tag: str, name: str, *children: Element | str | None) -> Element:
        """Something that the page has only one of."""
        made = self.make(tag, name, *children)
        if self.uses_ids:
            made.attributes["id"] = name
        return made

    def box(self, title: str | None, *content: Element | None) -> Element:
        heading = self.make(self.heading_tag, "title", title) if title else None
        inner = [self.make("div", "body", *content)] if self.wraps else content
        made = self.make(self.box_tag, self.box_class, heading, *inner)
        slug = (title or self.writer.word()).lower().replace(" ", "-")
        if self.uses_ids:
            made.attributes["id"] = slug
        if self.names_its_boxes:
            made.attributes["class"] = f"{made.attributes.get('class', '')} {slug}".strip()
        return made

    def link(self, text: str, folder: str) -> Element:
        return element("a", text, href=f"/{folder}/{self.random.getrandbits(24):x}")

    def picture(self, name: str = "photo") -> Element:
        made = self.make("img", name)
        made.attributes["src"] = f"/media/{self.random.getrandbits(24):x}.jpg"
        return made

    def number(self, tag: str, name: str, pattern: str = "{}", most: int = 40) -> Element:
        return _volatile(self.make(tag, name, pattern.format(self.random.randint(0, most))))

    def price(self, tag: str = "span") -> Element:
        amount = self.random.choice([9, 19, 24, self.random.randint(1, 400)]), 99
        return _volatile(self.make(tag, "price", self.money.format(*amount)))

    def choice(self, tag: str, name: str, choices: tuple[str, ...]) -> Element:
        return _volatile(self.make(tag, name, self.random.choice(choices)), choices)

    def prose(self) -> Element:
        return _volatile(element("p", self.writer.words(*self.random.choice([(1, 5), (5, 25)]))))

    def headline(self, tag: str, folder: str) -> Element:
        text = self.writer.headline()
        if self.uses_links:
            return element(tag, _volatile(self.link(text, folder)))
        return _volatile(element(tag, text))

    def story(self, folder: str, tag: str = "h3") -> Element:
        picture = _volatile(self.picture()) if self.uses_pictures else None
        kicker = _volatile(self.make("span", "kicker", self.writer.name()))
        kicker_if_used = kicker if self.uses_kickers else None
        return self.make(
            "article", "story", picture, kicker_if_used, self.headline(tag, folder), self.prose()
        )

    def table(self, columns: list[str], rows: list[list[Element]]) -> Element:
        head = element("tr", *(element("th", name) for name in columns))
        body = [element("tr", *cells) for cells in rows]
        if self.often(0.5):
            return self.make("table", "data", element("thead", head), element("tbody", *body))
        return self.make(
            "table", "data", element("tbody", head if self.often(0.7) else None, *body)
        )

    def pairs(self, name: str, rows: list[tuple[str, Element]]) -> Element:
        """Labelled values, in one of the usual layouts."""
        layout = self.random.choice(["table", "list", "tiles", "terms", "sentences"])
        tag = {"table": "td", "terms": "dd"}.get(layout, "span")
        for _, value in rows:
            value.tag = tag
        if layout == "table":
            return self.table(["Name", "Now"], [[element("td", n), value] for n, value in rows])
        if layout == "terms":
            return element("dl", *(each for n, value in rows for each in (element("dt", n), value)))
        if layout == "sentences":
            return element("div", *(element("p", f"{label}:", value) for label, value in rows))
        order = -1 if layout == "tiles" and self.often(0.4) else 1
        outer, inner = ("ul", "li") if layout == "list" else ("div", "div")
        items = ([self.make("span", "name", label), value][::order] for label, value in rows)
        return self.make(outer, f"{name}s", *(self.make(inner, name, *item) for item in items))

    def page(self, content: list[Element]) -> Element:
        writer, bare = self.writer, self.tiny and self.often(0.6)
        name = writer.name()
        topics = [each.texts()[0] for each in content if each.texts() and self.often(0.4)]
        topics = [topic for topic in topics if len(topic) < 20] + [writer.name(), writer.name()]
        menu = self.make("nav", "menu", *(self.link(topic, "topics") for topic in topics))
        header = self.region("header", "masthead", element("h1", name), menu)
        footer = self.region("footer", "footer", element("p", f"© 2024 {name}"))
        aside = self.region("aside", "sidebar", *(self.section() for _ in self.some(1, 3)))
        main = [self.region("main", "content", *content)] if self.often(0.7) else content
        around = [header, *main, aside if self.often(0.4) else None, footer]
        head = element("head", element("title", name) if self.often(0.7) else None)
        return element("html", head, element("body", *(main if bare else around)))

    def section(self, layout: str = "list") -> Element:
        title = self.writer.name()
        folder = title.split()[0].lower() if self.often(0.6) else "news"
        if layout == "list":
            return self.box(
                title, element("ul", *(self.headline("li", folder) for _ in self.some(1, 8)))
            )
        if layout == "stories":
            return self.box(title, *(self.story(folder) for _ in self.some(1, 5)))
        return self.box(title, *(self.prose() for _ in self.some(1, 3)))


def news(site: Site) -> Element:
    layouts = site.random.choices(["list", "stories", "prose"], k=site.random.choice([1, 1, 3]))
    sections = [site.section(site.random.choice(layouts)) for _ in site.some(2, 8)]
    if site.often(0.25):  # headings stand beside their blocks
        sections = [child for section in sections for child in section.elements]
    lone = [
        site.region("div", "lead", *site.story("news", "h2").elements),
        site.region("div", "quote", site.prose()),
        site.box(None, site.headline("h2", "news"), site.prose()),
        site.region("figure", "comic", _volatile(site.picture("strip"))),
    ]
    for block in lone:
        if site.often(0.25):
            sections.insert(site.random.choice([0, 0, len(sections)]), block)
    return site.page(sections)


def columns(site: Site) -> Element:
    """Lists with no headings, told apart by their place alone."""

    def column() -> Element:
        return site.make("div", "column", *(site.headline("p", "news") for _ in site.some(2, 12)))

    return site.page([column() for _ in range(site.random.randint(2, 3))])


def blog(site: Site) -> Element:
    return site.page([site.story("posts", "h2") for _ in site.some(2, 8)])


def shop(site: Site) -> Element:
    writer, tag = site.writer, site.random.choice(["span", "p", "div"])
    name_tag = site.random.choice(["h3", "a", "span"])

    def card() -> Element:
        picture = site.picture() if site.uses_pictures else None
        button = None if site.tiny else element("button", "Add to cart")
        name = site.make(name_tag, "name", writer.name())
        return site.make("div", "product", picture, name, site.price(tag), button)

    cards = [card() for _ in site.some(2, 9)]
    if site.often(0.3):
        return site.page([site.region("div", "grid", *cards)])
    price = site.price(tag)
    product = site.region(
        "div",
        site.random.choice(["product", "details"]),
        element("h1", writer.name()),
        site.picture() if site.uses_pictures else None,
        site.make("div", "buy", price, element("button", "Add to cart")) if site.wraps else price,
        site.choice("p", "stock", _STOCK) if site.often(0.6) else None,
        element("p", writer.words(6, 30)) if site.often(0.6) else None,
    )
    heading = element("h2", writer.name()) if site.often(0.8) else None
    return site.page([product, site.region("div", "related", heading, *cards)])


def weather(site: Site) -> Element:
    def place() -> Element:
        now = site.number("span", "temperature", "{}°C"), site.choice("p", "sky", _SKIES)
        return site.box(site.writer.name(), *now)

    days = [(_DAYS[day], site.number("span", "high", "{}°")) for day in site.some(3, 7)]
    forecast = [site.box("Forecast", site.pairs("day", days))] * site.often(0.6)
    return site.page([*(place() for _ in site.some(1, 5)), *forecast])


def league(site: Site) -> Element:
    columns, ranked = ["P", "W", "D", "L", "Pts"][-site.random.randint(1, 5) :], site.often(0.6)

    def row(rank: int) -> list[Element]:
        cells = [element("td", site.writer.name()), *(site.number("td", "") for _ in columns)]
        return [_volatile(element("td", str(rank + 1)))] * ranked + cells

    def division() -> Element:
        rows = [row(rank) for rank in site.some(3, 18)]
        return site.box(site.writer.name(), site.table(["#"] * ranked + ["Team", *columns], rows))

    divisions = [division() for _ in site.some(1, 3)]
    if site.often(0.4):
        divisions = [child for each in divisions for child in each.elements]
    return site.page(divisions)


def status(site: Site) -> Element:
    def value(counted: bool) -> Element:
        if counted:
            return site.number("span", "value", most=9000)
        return site.choice("span", "state", _STATES)

    def group() -> Element:
        counted = site.often(0.4)
        rows = [(site.writer.name(), value(counted)) for _ in site.some(2, 8)]
        return site.box(site.writer.name() if site.often(0.7) else None, site.pairs("row", rows))

    overall = site.region("div", "overall", site.choice("p", "state", _STATES))
    incidents = [site.section("prose")] * site.often(0.4)
    return site.page([overall] * site.often(0.5) + [group() for _ in site.some(1, 2)] + incidents)


KINDS: dict[str, Callable[[Site], Element]] = {
    kind.__name__: kind for kind in (news, columns, blog, shop, weather, league, status)
}
