"""Adding a set-up to what a user has. Nothing is replaced, and a repeat adds nothing."""

from pydantic import BaseModel, Field

from pagequilt.records.accounts import User
from pagequilt.service.runtime import Runtime
from pagequilt_composer.transfer.arrival import Arrival
from pagequilt_composer.transfer.format import Setup
from pagequilt_composer.transfer.kinds import KINDS


class Imported(BaseModel):
    added: dict[str, int] = Field(
        description="How many sources, components and pages are new, and how many of each other "
        "kind that the document has. The rest was there already."
    )
    sources: list[str] = Field(description="An id for each source of the document, in order.")
    components: dict[str, str] = Field(description="An id for each id of the document.")
    needs_secrets: list[str] = Field(description="Sources that wait, paused, for their secrets.")
    notes: list[str] = Field(description="What the user has yet to do, in sentences.")


async def import_setup(runtime: Runtime, user: User, setup: Setup) -> Imported:
    """All is checked before anything is written."""
    arrival = Arrival(runtime, user, added={"sources": 0, "components": 0, "pages": 0})
    for kind in KINDS:
        if (saved := getattr(setup, kind.field)) or kind.field == "sources":
            await kind.plan(arrival, saved)
    for write in arrival.writes:
        await write()
    return Imported(
        added=arrival.added,
        sources=arrival.source_order,
        components=arrival.components,
        needs_secrets=arrival.needs_secrets,
        notes=arrival.notes,
    )
