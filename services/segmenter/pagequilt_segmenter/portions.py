"""Recording a large reading in portions, so that a track stays within MongoDB's 16 MiB. Pure.

Each portion's events and samples leave the track before the next is put in. The cursor moves with
the last, so after a crash the snapshot is read again for the components that are left.
"""

from dataclasses import replace

from pagequilt.records.sources import Pin
from pagequilt_segmenter.follower import Follower
from pagequilt_segmenter.reading import Lost, Reading, Seen

PORTION_BYTES = 2 * 2**20
MOST_PINS_WITH_ALL_SUGGESTIONS = 300  # of one source; past that, each keeps its likeliest
_EVENT_BYTES = 2000  # beside its URL, text and change


def portions(follower: Follower, number: int, reading: Reading) -> list[dict[str, Pin]]:
    """The pins that are due at this snapshot. Nearly always they are one portion."""
    found: list[dict[str, Pin]] = [{}]
    size = 0
    for pin in follower.pins_due(number):
        if size > PORTION_BYTES:
            found, size = [*found, {}], 0
        found[-1][pin.id] = pin
        size += _outbox_bytes(follower, pin, reading.outcomes.get(pin.id))
    return found


def with_room_for_suggestions(follower: Follower, reading: Reading) -> Reading:
    if len(follower.pins) <= MOST_PINS_WITH_ALL_SUGGESTIONS:
        return reading
    outcomes = {
        id: replace(each, suggestions=each.suggestions[:1]) if isinstance(each, Lost) else each
        for id, each in reading.outcomes.items()
    }
    return replace(reading, outcomes=outcomes)


def _outbox_bytes(follower: Follower, pin: Pin, outcome: Seen | Lost | None) -> int:
    event = _EVENT_BYTES + len(follower.source.url)
    if not isinstance(outcome, Seen):
        return event
    change = outcome.change.model_dump_json() if outcome.change else ""
    has_event = change or follower.state_of(pin).state == "missing"
    sizes = (len(text.encode()) for text in (outcome.sample or "", outcome.text, change))
    return sum(sizes) + (event if has_event else 0)
