"""The exported document. It holds no cookie, header, password or token."""

from typing import Annotated, Self

import msgspec
from msgspec.structs import replace
from pydantic import Field, field_validator, model_validator

from pagequilt.engine.following import Follows
from pagequilt.engine.ignoring import MOST_PARTS, Part, decode_parts
from pagequilt.records.imports import Tool, Wanted
from pagequilt_composer.components.wishes import IgnoredSelectors
from pagequilt_composer.delivery.preferences import PreferencesEdit
from pagequilt_composer.delivery.subscription_bodies import ConditionsDraft, DigestDraft
from pagequilt_composer.groups.placing import MAX_TABLES, TableDraft
from pagequilt_composer.http.bodies import Body, Id, Name, Selector, Title
from pagequilt_composer.pages.drafts import MAX_TILES, TileDraft
from pagequilt_composer.pages.note_drafts import MAX_NOTES, NoteDraft
from pagequilt_composer.sources.drafts import SourceSetup
from pagequilt_composer.transfer.crawl_format import SavedCrawl
from pagequilt_composer.transfer.group_format import SavedGroup

VERSION = 1
MAX_SIGNATURE = 500_000  # characters

LastingId = Annotated[
    str, Field(pattern=r"^[0-9a-f]{25}$", description="By which a later import knows it.")
]


class SavedComponent(Body):
    id: Id = Field(description="What this document's tiles call it.")
    selector: Selector
    title: Title = ""
    last_title: Title = Field(default="", description="What pagequilt called it.")
    signature: str | None = Field(
        default=None,
        max_length=MAX_SIGNATURE,
        description="Recognises the block even if its page has changed since.",
    )
    follows: Follows | None = None
    counts_pictures: bool = False
    ignore: IgnoredSelectors = Field(default_factory=list)
    ignore_signature: str | None = Field(
        default=None,
        max_length=MOST_PARTS * MAX_SIGNATURE,
        description="Recognises the ignored parts, in place of their selectors.",
    )

    @field_validator("ignore_signature")
    @classmethod
    def _holds_parts(cls, encoded: str | None) -> str | None:
        try:
            parts = decode_parts(encoded)
        except msgspec.DecodeError:
            raise ValueError("This is not as it was exported. Remove it, or export again") from None
        if len(parts) > MOST_PARTS:
            raise ValueError(f"A block may ignore {MOST_PARTS} parts")
        return encoded

    def ignored_parts(self) -> list[Part]:
        parts = decode_parts(self.ignore_signature) or map(Part, self.ignore)
        return [replace(part, is_imported=True) for part in parts]


class SavedSource(SourceSetup):
    id: LastingId | None = None
    proxy_name: Title = Field(default="", description="Finds the proxy in another installation.")
    watches: list[Id] = Field(
        default_factory=list,
        max_length=20_000,
        description="Those of other tools that it took over.",
    )
    needs_secrets: bool = Field(
        default=False, description="It had cookies, headers or a sign-in, so it comes paused."
    )
    components: list[SavedComponent] = Field(default_factory=list)


class SavedNote(NoteDraft):
    id: LastingId


class SavedPage(Body):
    id: LastingId | None = None
    title: Name
    tiles: list[TileDraft] = Field(default_factory=list, max_length=MAX_TILES)
    notes: list[SavedNote] = Field(default_factory=list, max_length=MAX_NOTES)
    tables: list[TableDraft] = Field(default_factory=list, max_length=MAX_TABLES)


class SavedScope(Body):
    """About at most one of this document's sources, components, pages or groups."""

    id: LastingId | None = None
    name: Title = ""
    source_id: Id | None = None
    component_id: Id | None = None
    page_id: Id | None = None
    group_id: Id | None = None


class SavedAlert(SavedScope):
    url: str | None = Field(default=None, description="Of a webhook.")
    needs_secrets: bool = Field(
        default=False, description="It had an Authorization header, so it comes paused."
    )
    target_id: Id | None = None
    target_name: Title = Field(default="", description="Finds the target in another installation.")
    mail: bool = False
    digest: DigestDraft | None = None
    urgent: bool = False
    conditions: ConditionsDraft = ConditionsDraft()
    paused: bool = False


class SavedFeed(SavedScope):
    """Its address is a secret, so it gets a new one."""


class SavedWatch(Body):
    """Taken over from another tool. Its blocks are picked once its page has been read."""

    source_id: Id
    tool: Tool
    key: Id
    title: Title = ""
    wanted: Wanted
    target_names: dict[Id, Title] = Field(default_factory=dict)

    @field_validator("wanted")
    @classmethod
    def _is_within_bounds(cls, wanted: Wanted) -> Wanted:
        if len(wanted.model_dump_json()) > MAX_SIGNATURE:
            raise ValueError("This is not as it was exported. Remove it, or export again")
        return wanted


class Setup(Body):
    version: int = Field(ge=1)
    sources: list[SavedSource] = Field(default_factory=list)
    groups: list[SavedGroup] = Field(default_factory=list)
    pages: list[SavedPage] = Field(default_factory=list)
    alerts: list[SavedAlert] = Field(default_factory=list)
    feeds: list[SavedFeed] = Field(default_factory=list)
    preferences: PreferencesEdit | None = None
    waiting_watches: list[SavedWatch] = Field(default_factory=list)
    crawls: list[SavedCrawl] = Field(default_factory=list)
    left_out: list[str] = Field(default_factory=list, description="What no export holds.")

    @model_validator(mode="before")
    @classmethod
    def _is_not_newer(cls, document: object) -> object:
        version = document.get("version") if isinstance(document, dict) else None
        if version is None and isinstance(document, dict | list):
            raise ValueError("This is not a file that pagequilt exported")
        if isinstance(version, int) and version > VERSION:
            raise ValueError("This was exported by a newer pagequilt. Upgrade, then import it")
        return document

    @model_validator(mode="after")
    def _tiles_name_components(self) -> Self:
        ids = [component.id for source in self.sources for component in source.components]
        known = set(ids)
        if len(known) < len(ids):
            raise ValueError("Two components have the same id")
        for page in self.pages:
            for tile in page.tiles:
                if tile.component_id not in known:
                    raise ValueError(
                        f"The page {page.title!r} has a tile for {tile.component_id!r}, "
                        "which no source lists"
                    )
        return self
