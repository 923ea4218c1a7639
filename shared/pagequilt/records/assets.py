"""What was mirrored so that clips look right. Written by the fetcher.

Every id starts with its source's. An asset's name is the digest of its content.
"""

from pydantic import Field

from pagequilt.ids import digest
from pagequilt.records.targets import Snapshot
from pagequilt.store import Record
from pagequilt.web.signed_urls import without_signature

_NAME_LENGTH = 32  # of a digest; a longer clip name starts with the name of its shared look


class Asset(Record):
    """One source's claim to a file. The bytes are stored once, however many sources claim them."""

    collection = "assets"
    indexes = (("source_id",), ("name",), ("owner_id", "name"), ("recipe",))

    source_id: str
    owner_id: str
    name: str
    media_type: str
    recipe: str | None = None  # for a trimmed font, a digest of what it was made from
    unused_since: float | None = None


class Mirror(Record):
    """What a URL last gave, and when to ask again."""

    collection = "mirrors"
    indexes = (("source_id",),)

    source_id: str
    url: str  # after redirects; of a file that was never had, the last one tried
    asset: str | None = None
    size: int = 0
    etag: str | None = None
    last_modified: str | None = None
    changed_at: float = 0.0
    vouched_until: float = 0.0  # by the site's own max-age
    fresh_until: float = 0.0
    failures: int = 0  # in a row


class SheetWords(Record):
    """The words that a source's present stylesheets select on. Id: the source's."""

    collection = "sheet_words"

    sheets: str  # their fingerprint
    words: str = ""
    are_too_costly: bool = False  # to read, so no clip tries again until they change


class Style(Record):
    """Pruned stylesheets, shared by all clips of a source that the same rules can apply to."""

    collection = "styles"
    indexes = (("source_id",),)

    source_id: str
    sheets: str = ""  # their fingerprint
    original: str | None  # asset names, as are the next two; None if no sheet could be had
    reading: str
    files: list[str]  # the fonts and images that `original` refers to
    fresh_until: float


class Look(Record):
    """All that a clip, or a snapshot in the picker, is shown with."""

    collection = "looks"
    indexes = (("source_id",),)

    source_id: str
    made_at: float
    original: str | None = None  # as in its style
    reading: str | None = None
    files: list[str] = Field(default_factory=list)
    images: dict[str, str] = Field(default_factory=dict)  # asset names by `url_key`
    is_whole: bool = True  # False while images are still on their way
    replaced_at: float = 0.0  # when one of the images last gave way to another at the same URL

    @property
    def assets(self) -> set[str]:
        return set(filter(None, (self.original, self.reading, *self.files, *self.images.values())))


class LookRefresh(Record):
    """When to see whether a pinned component's files have changed. Id: the component's.

    Kept apart from the look, whose revision is in the tile's URL and so must mean a real change.
    """

    collection = "look_refreshes"
    indexes = (("due",),)

    due: float


def asset_key(name: str) -> str:
    return f"asset/{name}"


def url_key(url: str) -> str:
    return digest(url.encode())


def mirror_key(url: str) -> str:
    return url_key(without_signature(url))


def mirror_id(source_id: str, key: str) -> str:
    return f"{source_id}-{key}"


def clip_name(content: bytes, shared_look: str | None = None) -> str:
    """Clips with the same `shared_look` get names that lead to one look."""
    look = "" if shared_look is None else digest(shared_look.encode())[:16]
    return look + digest(content)


def look_id(component_id: str, clip: str) -> str:
    return f"{component_id}/{clip[:-_NAME_LENGTH] or clip}"


def has_pictures(clip: str) -> bool:
    """Such a clip shares its look with no other, which its name tells."""
    return len(clip) == _NAME_LENGTH


def snapshot_look_id(source_id: str, snapshot: Snapshot) -> str:
    return f"{source_id}/{snapshot.id}"
