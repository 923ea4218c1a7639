"""One piece of news, and the words for one and for several."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from pagequilt.engine.content.aligning import common_ends
from pagequilt.engine.shortening import shorten

SUMMARY_LENGTH = 110  # characters; a list of mails shows about as many
_LONGEST_PART = 60
_MOST_BARE_WORDS = 3  # "to" is lost among more, so longer values stand in quotes


class NewsLine(BaseModel):
    """One thing that changed, came or went. All of it is a page's text, and never markup."""

    model_config = ConfigDict(
        frozen=True, defer_build=True, json_schema_serialization_defaults_required=True
    )

    kind: Literal["changed", "added", "removed", "note"]
    name: str = Field(default="", description="The thing. Empty if it is the block itself.")
    old: str = Field(default="", description="Its value before, or what a removed item said.")
    new: str = Field(default="", description="Its value now, or what an added item says.")
    link: str | None = Field(default=None, description="The thing's own address, if it has one.")

    @property
    def text(self) -> str:
        if self.kind == "note":
            return self.name
        if self.kind == "changed":
            values = _from_to(self.old, self.new)
            return f"{self.name}: {values}" if self.name else values
        details = self.new or self.old
        return f"{self.kind.capitalize()}: {self.name}" + (f" ({details})" if details else "")


def summary_of(lines: Sequence[NewsLine], more: int = 0) -> str:
    """As many as fit, with one of each kind before a second of any, and a count of the rest."""
    firsts = {line.kind: place for place, line in reversed(list(enumerate(lines)))}
    order = sorted(range(len(lines)), key=lambda place: firsts[lines[place].kind] != place)
    told: dict[int, str] = {}
    for place in order:
        phrase = _phrase(lines[place], is_alone=len(lines) == 1)
        if told and len(", ".join([*told.values(), phrase])) > SUMMARY_LENGTH:
            break
        told[place] = phrase
    comma = "; " if any(", " in phrase for phrase in told.values()) else ", "
    summary = comma.join(told[place] for place in sorted(told))
    rest = more + len(lines) - len(told)
    return f"{summary} and {rest:,} more" if rest and summary else summary


def _phrase(line: NewsLine, *, is_alone: bool) -> str:
    limit = SUMMARY_LENGTH - 10 if is_alone else _LONGEST_PART
    name = shorten(line.name, limit)
    if line.kind == "note":
        return name
    if line.kind != "changed":
        return f"“{name}” {line.kind}"
    values = _from_to(*_shortened(line.old, line.new))
    # A currency's sign parts a name from its figure well enough.
    gap = " " if values[0] in "$£€¥" and not name[-1:].isdigit() else ": "
    return f"{shorten(name, _LONGEST_PART)}{gap}{values}" if name else values


def _shortened(old: str, new: str) -> tuple[str, str]:
    """So that what differs still shows, as at the end of a long address."""
    alike = common_ends(old, new)[0]
    if max(len(old), len(new)) > _LONGEST_PART and alike > _LONGEST_PART * 3 // 4:
        old, new = (f"…{each[alike - _LONGEST_PART // 3 :]}" for each in (old, new))
    return shorten(old, _LONGEST_PART), shorten(new, _LONGEST_PART)


def _from_to(old: str, new: str) -> str:
    if not (old and new):
        return f"added “{new}”" if new else f"removed “{old}”"
    is_wordy = max(len(old.split()), len(new.split())) > _MOST_BARE_WORDS
    return f"“{old}” to “{new}”" if is_wordy else f"{old} to {new}"
