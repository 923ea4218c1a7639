"""An import while it is planned: what each kind learns from those before it, and adds."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from pagequilt.records.accounts import User
from pagequilt.records.sources import Source
from pagequilt.service.runtime import Runtime


@dataclass
class Arrival:
    runtime: Runtime
    user: User

    # For each id in the document, the id of what the user has or will have.
    sources: dict[str, str] = field(default_factory=dict)
    components: dict[str, str] = field(default_factory=dict)
    groups: dict[str, str] = field(default_factory=dict)
    pages: dict[str, str] = field(default_factory=dict)
    source_order: list[str] = field(default_factory=list)
    new_sources: dict[str, Source] = field(default_factory=dict)  # by their new ids
    other_sources: set[str] = field(default_factory=set)  # the user's, and not from this set-up

    added: dict[str, int] = field(default_factory=dict)  # by kind
    needs_secrets: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what the user has yet to do
    # Made in order, and only when every kind has been checked.
    writes: list[Callable[[], Awaitable[object]]] = field(default_factory=list)


class Importable(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def imported_as(self) -> str: ...


R = TypeVar("R", bound=Importable)


def lasting_id(record: Importable) -> str:
    """The same in every installation that the record moves to, however it is edited there."""
    return record.imported_as or record.id


def by_lasting_id(records: Iterable[R]) -> dict[str, R]:
    return {id: record for record in records for id in (record.id, lasting_id(record))}
