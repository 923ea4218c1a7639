"""What recognises each pinned component. Written by the trainer."""

from pagequilt.store import Record


class Generation(Record):
    """An immutable signature, learnt from a component's samples up to `number`."""

    collection = "signatures"
    is_bulky = True
    indexes = (("component_id", "number"),)

    component_id: str
    number: int
    signature: str  # the engine's Signature, as JSON


def generation_id(component_id: str, number: int) -> str:
    return f"{component_id}-{number}"
