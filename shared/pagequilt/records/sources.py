"""What users follow. Written by the composer."""

import json
from collections.abc import Mapping
from typing import Literal, Self

from pydantic import BaseModel, Field

from pagequilt.encryption import Encrypted, Keyring
from pagequilt.engine.following import Follows
from pagequilt.ids import new_id
from pagequilt.records.announced import Announced
from pagequilt.records.steps import Step

RenderMode = Literal["auto", "never", "always"]


class SignIn(BaseModel, frozen=True):
    username: str = Field(repr=False)
    password: str = Field(repr=False)
    url: str | None = None  # where the form is; the password may go there too
    totp: str | None = Field(default=None, repr=False)  # an otpauth: URI


class Source(Announced):
    """One user's following of one URL."""

    collection = "sources"
    indexes = (
        ("owner_id",),
        ("owner_id", "url"),
        ("target_id",),
        ("unannounced",),
        ("expires_at",),
    )

    owner_id: str
    url: str
    # Where it was before an edit. Old clips link there, so their secrets are still kept back.
    former_urls: list[str] = Field(default_factory=list)
    title: str = ""  # the user's own; the track has the page's
    render: RenderMode = "auto"
    steps: list[Step] = Field(default_factory=list)
    proxy_id: str | None = None  # of a NamedProxy, which may have been deleted since
    cookies: Encrypted | None = None  # as in a Cookie header
    headers: Encrypted | None = None  # names and values, as JSON
    sign_in: Encrypted | None = None  # a SignIn, as JSON
    step_texts: Encrypted | None = None  # what secret steps type, by their ids, as JSON
    signs_in_with: str | None = None  # the source whose account and session it shares
    sign_in_asks: int = 0  # rises each time the user gives it, or asks for another try
    # In plain text, so that the user knows what to enter again if the key is lost.
    cookie_names: list[str] = Field(default_factory=list)
    header_names: list[str] = Field(default_factory=list)
    secrets_version: int = 0  # rises each time the secrets change
    min_interval: float | None = None  # seconds; None leaves it to the settings
    max_interval: float | None = None
    paused: bool = False
    awaits_secrets: bool = False  # imported without them, and paused until they are entered
    created_at: float
    imported_as: str = ""  # its id in the export that it came from
    watches: list[str] = Field(default_factory=list)  # keys of those taken over from other tools
    unpicked: str = ""  # why one of those has no block, though the page has been read
    expires_at: float | None = None  # of one that is there only to look at a page
    edited_at: float = 0.0  # of the last edit that called for a check

    target_id: str = ""
    attachment: int = 0  # rises each time the source moves to another target
    first_snapshot: int = 1  # of this target, the first that this source reads
    check_offset: int = 0  # the source's count of checks, less the target's
    succeeded_before: float | None = None  # the last good check of its earlier targets
    wanted_after: int = -1  # its user has asked for an attempt of the target later than this
    # A first snapshot that is fetched by then differs from the last only because of an edit.
    quiet_until: float = 0.0
    read_url: str = ""  # where its clips are from, until this target has been read

    @property
    def is_private(self) -> bool:
        return bool(self.cookies or self.headers or self.sign_in or self.step_texts)

    @property
    def render_mode(self) -> RenderMode:
        return "always" if self.steps else self.render

    def is_fetched_like(self, other: Self) -> bool:
        names = ("url", "render", "steps", "proxy_id", "secrets_version")
        return all(getattr(self, name) == getattr(other, name) for name in names)

    def with_cookies(self, keys: Keyring, cookies: str) -> Self:
        names = [pair.partition("=")[0] for pair in cookies.split("; ") if pair]
        return self._with_secret(keys, "cookies", cookies).but(cookie_names=names)

    def with_headers(self, keys: Keyring, headers: Mapping[str, str]) -> Self:
        text = json.dumps(headers, sort_keys=True) if headers else ""
        return self._with_secret(keys, "headers", text).but(header_names=list(headers))

    def with_sign_in(self, keys: Keyring, sign_in: SignIn | None) -> Self:
        if sign_in is None:
            return self._with_secret(keys, "sign_in", "").but(signs_in_with=None)
        given = self._with_secret(keys, "sign_in", sign_in.model_dump_json())
        return given.but(sign_in_asks=self.sign_in_asks + 1, signs_in_with=None)

    def read_sign_in(self, keys: Keyring) -> SignIn | None:
        return SignIn.model_validate_json(keys.decrypt(self.sign_in)) if self.sign_in else None

    def with_steps(self, keys: Keyring, steps: list[Step]) -> Self:
        """The texts of secret steps are encrypted. One that comes without a text keeps its own."""
        secret = {step.id: step.text for step in steps if step.secret}
        edited = self.but(
            steps=[s.model_copy(update={"text": ""}) if s.secret else s for s in steps]
        )
        is_lost = not keys.opens(self.step_texts)
        if is_lost and secret and not any(secret.values()):
            return edited  # their key may come back
        old = {} if is_lost else self._read_step_texts(keys)
        texts = {id: text or old[id] for id, text in secret.items() if text or id in old}
        return edited._with_secret(keys, "step_texts", json.dumps(texts) if texts else "")

    def read_steps(self, keys: Keyring) -> list[Step]:
        """With the texts of the secret ones."""
        texts = self._read_step_texts(keys)
        return [
            each.model_copy(update={"text": texts.get(each.id, each.text)}) for each in self.steps
        ]

    def _read_step_texts(self, keys: Keyring) -> dict[str, str]:
        return dict(json.loads(keys.decrypt(self.step_texts) or "{}"))

    def lost_secrets(self, keys: Keyring) -> list[str]:
        """The fields that must be entered again, unless their key comes back."""
        return keys.lacks(
            cookies=self.cookies,
            headers=self.headers,
            sign_in=self.sign_in,
            step_texts=self.step_texts,
        )

    def _with_secret(self, keys: Keyring, name: str, text: str) -> Self:
        old = getattr(self, name)
        if keys.opens(old) and keys.decrypt(old) == text:
            return self
        return self.but(**{name: keys.encrypt(text)}, secrets_version=self.secrets_version + 1)

    def with_new_target(self, checks_so_far: int = 0) -> Self:
        """A source never returns to an earlier target, so no old snapshot becomes current again."""
        return self.but(
            target_id=target_id_for(self.id, self.attachment + 1),
            attachment=self.attachment + 1,
            first_snapshot=1,
            check_offset=checks_so_far,
            wanted_after=0,
        )


class Pin(Announced):
    """A user's request to follow one element. Its id is the component's."""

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
    is_arrival: bool = False  # the page lacked the block before, so its first clip is an event
    # An imported pick's signature, as JSON. It finds the block, since the selector may be old.
    signature: str | None = Field(default=None, repr=False)
    imported_title: str = ""  # what it was called there, which stands until it has been read
    imported_as: str = ""  # its id in the export, so that a later one does not add it again

    follows: Follows | None = None  # the user's word; without it, what was inferred holds
    # The parts that don't count, as JSON and as they were when chosen. Each clip has them as seen.
    ignore: str | None = Field(default=None, repr=False)
    # Since when a redrawn chart or a replaced picture is an event; None if it is not.
    counts_pictures_since: float | None = None


def target_id_for(source_id: str, attachment: int) -> str:
    return f"{source_id}-{attachment}"


def new_component_id(source_id: str) -> str:
    return f"{source_id}-{new_id()}"


def source_id_of(component_or_target_id: str) -> str:
    return component_or_target_id.partition("-")[0]
