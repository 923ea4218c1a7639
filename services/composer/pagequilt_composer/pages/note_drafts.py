"""What a user may say about a note: a tile with their own words, or their own links."""

from typing import Annotated

from pydantic import Field, StringConstraints, field_validator

from pagequilt.errors import InputError
from pagequilt.records.pages import Link, Note
from pagequilt.web.urls import read_typed_url, resolve
from pagequilt_composer.http.bodies import Body, Title
from pagequilt_composer.pages.drafts import Position, Span

MAX_NOTES = 50
MAX_NOTE_LINKS = 100
MAX_NOTE_TEXT = 10_000  # characters
MAX_LINK = 2000  # with all of them this long, a page still fits a MongoDB document


class LinkDraft(Body):
    url: str
    title: Title = Field(default="", description="If empty, the link shows its host.")

    @field_validator("url")
    @classmethod
    def _is_a_web_address(cls, typed: str) -> str:
        try:
            url = read_typed_url(typed)
        except InputError:
            raise ValueError(
                f"{typed[:80]!r} is not an http or https address without a password"
            ) from None
        if fragment := typed.strip().partition("#")[2]:  # a bookmark may lead into a page
            url = resolve(url, f"#{fragment}") or url
        if len(url) > MAX_LINK:
            raise ValueError(f"A link has at most {MAX_LINK} characters")
        return url


class NoteDraft(Body):
    """Fields left out stay as they are."""

    title: Title | None = None
    text: Annotated[str, StringConstraints(max_length=MAX_NOTE_TEXT)] | None = None
    links: list[LinkDraft] | None = Field(default=None, max_length=MAX_NOTE_LINKS)
    is_private: bool | None = Field(default=None, description="Read-only links do not show it.")
    width: Span | None = None
    height: Span | None = None
    position: Position | None = None

    def applied_to(self, note: Note) -> Note:
        changes = {name: value for name, value in self.given().items() if name in Note.model_fields}
        if self.links is not None:
            changes["links"] = [Link(**dict(link)) for link in self.links]
        return note.model_copy(update=changes)
