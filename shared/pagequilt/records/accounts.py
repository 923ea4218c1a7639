"""Who may use pagequilt, and how they prove it. Written by the composer."""

from typing import Literal

from pydantic import Field

from pagequilt.store import Record

FIRST_ADMIN_ID = "admin"  # whom PAGEQUILT_ADMIN_TOKEN and the first run's link stand for

CredentialKind = Literal["session", "token", "link"]


class User(Record):
    collection = "users"
    indexes = (("leaving",),)

    name: str
    is_admin: bool = False
    password_hash: str = Field(default="", repr=False)  # empty until a password is chosen
    quotas: dict[str, int] = Field(default_factory=dict)  # those that differ from the settings
    created_at: float
    leaving: bool = False  # deleted; the user's belongings are still being removed


class NameClaim(Record):
    """Keeps user names unique. Id: the name, case-folded."""

    collection = "user_names"

    user_id: str
    claimed_at: float


class Credential(Record):
    """A browser session, an API token or a one-time link. Id: the digest of its secret."""

    collection = "credentials"
    indexes = (("owner_id", "kind"), ("expires_at",))

    owner_id: str
    kind: CredentialKind
    name: str = ""
    created_at: float
    used_at: float | None = None
    expires_at: float | None = None
    may_reset_password: bool = False  # a session that began with a link needs no old password


class Attempts(Record):
    """Recent sign-in attempts for one name or from one address."""

    collection = "sign_in_attempts"
    indexes = (("expires_at",),)

    count: int
    expires_at: float
