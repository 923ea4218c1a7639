"""What users follow. Written by the composer."""

import json
from typing import Literal, Self

from pydantic import Field

from pagequilt.ids import digest, new_id
from pagequilt.records.announced import Announced
from pagequilt.records.targets import Target

RenderMode = Literal["auto", "never", "always"]


class Source(Announced):
    """One user's following of one URL."""

    collection = "sources"
    indexes = (("owner_id",), ("owner_id", "url"), ("target_id",), ("unannounced",))

    owner_id: str
    url: str
    title: str = ""  # the user's own; the track has the page's
    render: RenderMode = "auto"
    cookies: str = Field(default="", repr=False)  # as in a Cookie header
    headers: dict[str, str] = Field(default_factory=dict, repr=False)
    min_interval: float | None = None  # seconds; None leaves it to the settings
    max_interval: float | None = None
    paused: bool = False
    created_at: float

    target_id: str = ""
    attachment: int = 0  # rises each time the source moves to another target
    first_snapshot: int = 1  # of this target, the first that this source reads
    check_offset: int = 0  # the source's count of checks, less the target's

    @property
    def is_private(self) -> bool:
        return bool(self.cookies or self.headers)

    def wanted_target_id(self) -> str:
        """The same for all who can share a fetch."""
        secrets = [self.id, self.cookies, self.headers] if self.is_private else None
        return digest(json.dumps([self.url, self.render, secrets], sort_keys=True).encode())

    def attached(self, target: Target | None, checks_so_far: int = 0) -> Self:
        """This source on its wanted target, which is None if nobody has followed it yet."""
        target = target or Target(id=self.wanted_target_id())
        return self.but(
            target_id=target.id,
            attachment=self.attachment + 1,
            first_snapshot=target.latest.number if target.latest else target.snapshots + 1,
            check_offset=checks_so_far - target.checks,
        )


class Pin(Announced):
    """A user's wish to follow one element. Its id is the component's."""

    collection = "pins"
    indexes = (("source_id",), ("owner_id",), ("unannounced",))

    source_id: str
    owner_id: str
    title: str = ""  # the user's own; the component's state has a suggested one
    created_at: float

    selector: str
    # Where the selector was checked. Without a snapshot, it waits for the first that it fits.
    attachment: int = 0
    snapshot: int | None = None
    pick: int = 1  # rises each time the user picks again or confirms a candidate
    confirms: bool = False  # this pick is the same block as before, so what was learnt is kept
    # An imported pick's signature, as JSON. It finds the block, since the selector may be old.
    signature: str | None = Field(default=None, repr=False)


def new_component_id(source_id: str) -> str:
    return f"{source_id}-{new_id()}"


def source_id_of(component_id: str) -> str:
    return component_id.partition("-")[0]
