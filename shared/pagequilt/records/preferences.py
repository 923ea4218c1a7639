"""When and where a user wants to be told, and the mail server. Written by the composer."""

from typing import Literal

from pydantic import BaseModel, Field

from pagequilt.encryption import Encrypted, Keyring
from pagequilt.store import Record, Store

MAIL_SERVER_ID = "mail"  # there is only one

Security = Literal["starttls", "tls", "none"]


class QuietHours(BaseModel, frozen=True):
    """On the user's clock. They may run past midnight."""

    start: str  # "22:00"
    end: str


class Confirmation(BaseModel, frozen=True):
    """An address that has been sent a code, and gets nothing else until the code comes back."""

    address: str
    code_digest: str = Field(repr=False)
    expires_at: float
    guesses: int = 0


class Preferences(Record):
    """Id: the user's."""

    collection = "preferences"

    time_zone: str | None = None  # an IANA name; UTC until one is chosen
    quiet_hours: QuietHours | None = None
    mail_address: str | None = None  # confirmed
    stop_key: str = Field(default="", repr=False)  # in each mail; it can only stop the mail
    confirmation: Confirmation | None = None

    def without_mail(self) -> "Preferences":
        return self.but(mail_address=None, stop_key="", confirmation=None)


async def preferences_of(store: Store, user_id: str) -> Preferences:
    return await store.get(Preferences, user_id) or Preferences(id=user_id)


class MailServer(Record):
    collection = "mail_servers"

    host: str
    port: int
    security: Security
    username: str = ""
    password: Encrypted | None = None
    sender: str  # the From address

    def lost_secrets(self, keys: Keyring) -> list[str]:
        return keys.lacks(password=self.password)
