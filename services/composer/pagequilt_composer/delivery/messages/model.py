"""A message before it is written out for a channel. Its texts are never markup."""

from dataclasses import dataclass, replace
from itertools import count

from pagequilt.engine.news import NewsLine


@dataclass(frozen=True)
class Entry:
    """One event."""

    time: str
    lines: tuple[NewsLine, ...]
    more: int = 0  # lines that are left out


@dataclass(frozen=True)
class Section:
    """One block, with its events in the order in which they happened."""

    name: str
    summary: str
    site: str
    url: str
    history_url: str
    entries: tuple[Entry, ...]
    earlier: int = 0  # events that are left out

    @property
    def length(self) -> int:
        return sum(len(entry.lines) for entry in self.entries)

    def cut(self, most: int) -> "Section":
        """To so many lines. The latest events stay."""
        kept: list[Entry] = []
        for entry in reversed(self.entries):
            if most <= 0 and kept:
                break
            lines = _first_lines(entry.lines, most)
            kept.append(Entry(entry.time, lines, entry.more + len(entry.lines) - len(lines)))
            most -= len(lines)
        earlier = self.earlier + len(self.entries) - len(kept)
        return replace(self, entries=tuple(reversed(kept)), earlier=earlier)


def _first_lines(lines: tuple[NewsLine, ...], most: int) -> tuple[NewsLine, ...]:
    """The kinds take turns, so that fifty new prices do not hide the one item that went."""
    turns = {line.kind: count() for line in lines}
    ranked = sorted((next(turns[line.kind]), place) for place, line in enumerate(lines))
    return tuple(lines[place] for place in sorted(place for _, place in ranked[:most]))


@dataclass(frozen=True)
class Message:
    subject: str
    opening: str = ""
    sections: tuple[Section, ...] = ()
    more_blocks: int = 0  # that are left out
    changes_url: str = ""  # where those are

    @property
    def length(self) -> int:
        return sum(section.length for section in self.sections)

    def cut(self, most: int) -> "Message":
        """To so many lines, which the blocks share evenly. The first block is always named."""
        sections = self.sections[: max(most, 1)]
        shares = {}
        for done, place in enumerate(
            sorted(range(len(sections)), key=lambda n: sections[n].length)
        ):
            shares[place] = min(sections[place].length, most // (len(sections) - done))
            most -= shares[place]
        return replace(
            self,
            sections=tuple(section.cut(shares[place]) for place, section in enumerate(sections)),
            more_blocks=self.more_blocks + len(self.sections) - len(sections),
        )


@dataclass(frozen=True)
class Footer:
    """Why a mail came, and how to stop it."""

    alert_name: str
    alert_url: str
    stop_url: str = ""
