"""Asking again for the training whose requests a queue may have lost."""

from pagequilt.messages.sources import SamplesStored
from pagequilt.records.signatures import Generation, generation_id
from pagequilt.records.tracks import Track
from pagequilt.service.runtime import Runtime


async def request_lost_training(runtime: Runtime) -> None:
    async for tracks in runtime.store.batches(Track):
        wanted = {
            generation_id(id, state.sample): id
            for track in tracks
            for id, state in track.components.items()
            if state.sample
        }
        missing = wanted.keys() - (await runtime.store.revisions(Generation, list(wanted))).keys()
        await runtime.bus.publish(*(SamplesStored(component_ids=[wanted[id]]) for id in missing))
