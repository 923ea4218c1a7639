"""What some selectors would show of a page that the user does not follow."""

from pydantic import BaseModel, Field

from pagequilt.records.accounts import User
from pagequilt.service.runtime import Runtime
from pagequilt_composer.clips.picking import load_read_snapshot
from pagequilt_composer.components.selecting import TriedBlock, try_blocks
from pagequilt_composer.sources import lifecycle
from pagequilt_composer.sources.drafts import SourceSetup
from pagequilt_composer.sources.status import load_status

_TRIAL_SECONDS = 300.0  # far longer than a trial takes


class Trial(BaseModel):
    problem: str | None = Field(description="Why the page was not read. Then no block is known.")
    blocks: list[TriedBlock]


async def try_selectors(
    runtime: Runtime, user: User, setup: SourceSetup, selectors: list[str]
) -> Trial:
    """Only the fetcher fetches, and only for a source. So there is one for a moment.

    A stand-in owns it, so no list or export has it. If a crash leaves it behind, it expires.
    """
    source = lifecycle.drafted_source(runtime, user, setup)
    source = source.but(owner_id=f"{user.id}.trial", expires_at=runtime.clock() + _TRIAL_SECONDS)
    source = await lifecycle.save_new_source(runtime, source)
    try:
        if await lifecycle.is_checked_after(runtime, source, 0):
            _, page = await load_read_snapshot(runtime, source, None)
            return Trial(
                problem=None, blocks=await runtime.workers.run(try_blocks, page, selectors)
            )
        problem = (await load_status(runtime.store, source)).problem
        return Trial(
            problem=problem.message if problem else "The page did not come in time.",
            blocks=[TriedBlock(selector=selector) for selector in selectors],
        )
    finally:
        await lifecycle.delete_source(runtime, source)
