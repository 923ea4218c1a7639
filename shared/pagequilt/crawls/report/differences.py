"""What only a visitor sees of a page, and what only a crawler does."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from pagequilt.blobs.crawls import Details, lines_not_in
from pagequilt.web.rendered import Link


class Exclusive(Struct, omit_defaults=True):
    """What one side alone sees. The counts are whole, even where the lists are cut."""

    link_count: int = 0
    links: list[tuple[str, str]] = []  # URL and text
    line_count: int = 0
    lines: list[str] = []

    def cut(self, items: int, characters: int) -> "Exclusive":
        links = [(url, text[:characters]) for url, text in self.links[:items]]
        lines = [line[:characters] for line in self.lines[:items]]
        return Exclusive(self.link_count, links, self.line_count, lines)


def differences(details: Details) -> tuple[Exclusive, Exclusive]:
    """What only the visitor sees, and what only the crawler does.

    For a page that was read in one way only, the second is its hidden content and the first is
    empty.
    """
    content, static = details.content, details.static
    hidden = _exclusive(
        (link for link in content.links if not link.visible), content.hidden_text.splitlines()
    )
    if not (static and details.rendered):
        return Exclusive(), hidden
    written = {link.url for link in static.links}
    added = (link for link in content.links if link.visible and link.url not in written)
    return _exclusive(added, lines_not_in(content.text, static.all_text)), hidden


def _exclusive(links: Iterable[Link], lines: Sequence[str]) -> Exclusive:
    texts = {link.url: link.text for link in links}
    return Exclusive(len(texts), list(texts.items()), len(lines), list(lines))
