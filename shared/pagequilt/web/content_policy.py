"""Letting a content policy allow one inline script or style, and no other."""

import base64
import hashlib


def hash_source(inline: bytes) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline).digest()).decode()}'"
