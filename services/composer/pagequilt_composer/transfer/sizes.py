"""Keeping an export within the size that an import may have."""

from pagequilt.records.accounts import User
from pagequilt.settings import Settings
from pagequilt_composer.http.body_limit import most_import_bytes
from pagequilt_composer.transfer.format import SavedComponent, Setup


def importable(setup: Setup, user: User, settings: Settings) -> Setup:
    """If it would be too large, the blocks with the largest signatures go by their selectors."""
    excess = len(setup.model_dump_json().encode()) - most_import_bytes(user, settings)
    if excess <= 0:
        return setup
    components = [each for source in setup.sources for each in source.components]
    # Ignored parts' signatures are dropped first: losing a part is less harm than losing a block.
    for name in ("ignore_signature", "signature"):
        for component in sorted(components, key=lambda each: -_length(each, name)):
            if excess > 0:
                excess -= _length(component, name)
                setattr(component, name, None)
    return setup


def _length(component: SavedComponent, name: str) -> int:
    return len(getattr(component, name) or "")
