"""Whether and how two versions of a block differ."""

from pagequilt.engine.content.change import Change
from pagequilt.engine.content.model import Content


def compare(old: Content, new: Content) -> Change | None:
    return None if old.text == new.text else Change(summary="Text changed")
