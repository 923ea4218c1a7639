"""The proxies that a source may be fetched through. Written by the composer."""

from pagequilt.encryption import Encrypted, Keyring
from pagequilt.store import Record


class NamedProxy(Record):
    collection = "proxies"

    name: str
    url: str  # without a user name or password
    username: str = ""
    password: Encrypted | None = None
    created_at: float

    def lost_secrets(self, keys: Keyring) -> list[str]:
        return keys.lacks(password=self.password)
