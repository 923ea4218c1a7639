"""Secrets that must be used again, such as cookies, are stored only as Fernet tokens."""

import base64
import hashlib
import secrets
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from pagequilt.errors import InputError, PagequiltError

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

MIN_KEY_LENGTH = 32  # characters


class Encrypted(BaseModel, frozen=True):
    """A secret in a record. Rotating the key finds each top-level field of this type."""

    token: str = Field(repr=False)


class NoKeyError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "Cookies, headers, sign-ins, webhook secrets and notification URLs are stored "
            "encrypted, and there is no key. "
            "The operator must set PAGEQUILT_SECRET_KEY for the composer and "
            "the fetchers; `pagequilt key new` makes one."
        )


class WrongKeyError(PagequiltError):
    def __init__(self) -> None:
        super().__init__("A secret was encrypted with a key that this pagequilt does not have.")


def new_key() -> str:
    return secrets.token_hex(32)


class Keyring:
    """The first key encrypts, and each of them decrypts."""

    def __init__(self, keys: Sequence[str] = ()) -> None:
        # Hashed, so that any random text will do, such as a secret manager makes.
        self._keys = [base64.urlsafe_b64encode(hashlib.sha256(k.encode()).digest()) for k in keys]

    def __bool__(self) -> bool:
        return bool(self._keys)

    @cached_property
    def _ciphers(self) -> "list[Fernet]":
        from cryptography.fernet import Fernet  # 8 MB, which only those with secrets need

        return [*map(Fernet, self._keys)]

    def encrypt(self, text: str) -> Encrypted | None:
        """None for an empty text, which needs no key."""
        if not text:
            return None
        if not self._ciphers:
            raise NoKeyError
        return Encrypted(token=self._ciphers[0].encrypt(text.encode()).decode())

    def decrypt(self, secret: Encrypted | None) -> str:
        if secret is None:
            return ""
        from cryptography.fernet import InvalidToken

        for cipher in self._ciphers:
            try:
                return cipher.decrypt(secret.token).decode()
            except InvalidToken:
                continue
        raise WrongKeyError

    def opens(self, secret: Encrypted | None) -> bool:
        try:
            self.decrypt(secret)
        except WrongKeyError:
            return False
        return True

    def lacks(self, **named: Encrypted | None) -> list[str]:
        """The names of those secrets that none of the keys opens."""
        return [name for name, secret in named.items() if not self.opens(secret)]
