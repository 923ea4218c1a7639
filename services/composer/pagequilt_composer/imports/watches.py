"""A watch of any tool, in pagequilt's terms."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from pagequilt.errors import InputError
from pagequilt.records.imports import Chain, Filter, Omission, Role
from pagequilt.records.subscriptions import Conditions
from pagequilt_composer.sources.drafts import SourceDraft

MAX_WATCHES = 20_000
MAX_SETTINGS = 200  # filters, tags or notification URLs of one watch
TEMPLATE = re.compile(r"\{\{|\{%")
NO_TEMPLATES = "It is a template, and nothing in a file is run."


class Trigger(NamedTuple):
    """When a watch tells of a change."""

    conditions: Conditions = Conditions()
    role: Role = "any"


@dataclass
class Watch:
    name: str  # what its tool knows it by
    url: str
    title: str = ""
    # Fields of a SourceDraft, as the file has them. `checking` turns them into `draft`.
    settings: dict[str, object] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    draft: SourceDraft | None = None
    proxy: str = field(default="", repr=False)  # its name or its URL
    tags: list[str] = field(default_factory=list)
    picks: list[Chain] = field(default_factory=list)
    ignore: list[Filter] = field(default_factory=list)
    notify: list[str] = field(default_factory=list, repr=False)  # Apprise URLs
    triggers: list[Trigger] = field(default_factory=lambda: [Trigger()])

    key: str = ""
    came: list[str] = field(default_factory=list)
    promised: list[str] = field(default_factory=list)  # what comes with its blocks
    left: list[Omission] = field(default_factory=list)
    refusal: str = ""  # why none of it can come

    def leave(self, what: str, why: str) -> None:
        self.left.append(Omission(what=what[:300], why=why))


@dataclass
class WatchFile:
    watches: list[Watch]
    notes: list[str] = field(default_factory=list)


def check_count(watches: int) -> None:
    if watches > MAX_WATCHES:
        raise InputError(f"The file has {watches:,} watches. An import takes {MAX_WATCHES:,}.")
