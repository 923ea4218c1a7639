"""A job for a worker process: describing the element that a step uses."""

from pagequilt.blobs.snapshots import PackedPage
from pagequilt.engine.controls import Action, pick_control
from pagequilt.engine.formats import ConvertedPage
from pagequilt.errors import InputError
from pagequilt.web.media_types import NO_STEPS


def name_control(packed: PackedPage, selector: str, action: Action) -> tuple[str, str]:
    """Its label and its signature."""
    page = packed.parse()
    if isinstance(page, ConvertedPage):
        raise InputError(NO_STEPS)
    control = pick_control(page, page.select(selector), action)
    return control.name, control.encoded()
