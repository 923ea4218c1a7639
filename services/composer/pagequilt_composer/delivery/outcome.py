"""How one attempt to reach a subscriber went."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    succeeded: bool
    detail: str = ""
    status: int | None = None  # of an HTTP answer
    retry_after: float = 0.0  # seconds, as the receiver asked
    is_final: bool = False  # trying again is pointless until somebody acts
