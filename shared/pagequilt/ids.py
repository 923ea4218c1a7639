"""Identifiers."""

import hashlib
import secrets
import time


def new_id() -> str:
    """A unique id that sorts by age, so that paging by id lists records in order of creation."""
    return f"{time.time_ns() // 1000:013x}{secrets.token_hex(6)}"


def digest(content: bytes) -> str:
    """Name bytes by their content."""
    return hashlib.sha256(content).hexdigest()[:32]
