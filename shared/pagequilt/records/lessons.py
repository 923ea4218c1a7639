"""A component's signature: the trainer's last generation, and the samples since.

Folding those samples in wherever a signature is needed means that a trainer which lags or is down
changes no result.
"""

from dataclasses import dataclass

import msgspec

from pagequilt.engine.following import Sample, Signature, learn
from pagequilt.records.signatures import Generation
from pagequilt.records.tracks import StoredSample
from pagequilt.store import Store

_MAX_SAMPLES_AT_ONCE = 1000


@dataclass(frozen=True)
class Lessons:
    """Still encoded, so that only a worker process pays for reading them."""

    number: int  # of the last sample among them
    learnt: str | None
    samples: tuple[tuple[bool, str], ...] = ()  # each with whether it starts afresh

    def signature(self) -> Signature | None:
        signature = msgspec.json.decode(self.learnt, type=Signature) if self.learnt else None
        for restarts, encoded in self.samples:
            sample = msgspec.json.decode(encoded, type=Sample)
            signature = learn(None if restarts else signature, sample)
        return signature


async def load_lessons(store: Store, component_id: str) -> Lessons:
    where = {"component_id": component_id}
    newest = await store.find(Generation, where, order="number", descending=True, limit=1)
    number, learnt = (newest[0].number, newest[0].signature) if newest else (0, None)
    samples = await store.find(
        StoredSample, where, order="number", above=number, limit=_MAX_SAMPLES_AT_ONCE
    )
    return Lessons(
        samples[-1].number if samples else number,
        learnt,
        tuple((each.restarts, each.sample) for each in samples),
    )


async def load_signature(store: Store, component_id: str) -> Signature | None:
    return (await load_lessons(store, component_id)).signature()
