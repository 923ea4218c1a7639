"""A crawl as its owner sees it."""

from pydantic import BaseModel, Field

from pagequilt.crawls.lines import timestamp
from pagequilt.records.crawls import (
    ENDED,
    ChangeCounts,
    Crawl,
    CrawlProgress,
    CrawlSchedule,
    Mode,
    Plan,
    Skipped,
    State,
)


class CrawlView(BaseModel):
    id: str
    url: str
    plan: Plan
    state: State
    mode: Mode
    notice: str = Field(description="Why it waits, stopped early or failed.")
    pages: int
    failed: int = Field(description="Pages that gave an error, or a status from 400.")
    duplicates: int
    waiting: int = Field(description="Pages that are known and not yet visited.")
    checked: int = Field(description="Other addresses that were checked, once the pages were read.")
    unchecked: int = Field(description="Those that wait for their check.")
    stored_bytes: int
    skipped: dict[str, Skipped] = Field(description="URLs that were not fetched, by reason.")
    traps: dict[str, Skipped] = Field(description="The spider traps that it met, by kind.")
    columns: tuple[str, ...] = Field(description="Of its table. Empty if it takes no fields.")
    changes: ChangeCounts | None = Field(description="Null until a repeated run has finished.")
    series_id: str = Field(description="The same for all runs of one crawl.")
    repeat_seconds: int | None
    next_run_at: str | None
    created_at: str
    ended_at: str | None


def view_of(
    crawl: Crawl, progress: CrawlProgress | None, schedule: CrawlSchedule | None = None
) -> CrawlView:
    progress = progress or CrawlProgress(
        id=crawl.id, mode=crawl.plan.mode or "both", started_at=crawl.created_at, queued=1
    )
    state = progress.state
    if state not in ENDED and crawl.wish != "cancel":
        # Show the state that the user asked for at once. The crawler reaches it within moments.
        state = "paused" if crawl.wish == "pause" else "running"
    under_way = sum(visit.kind == "page" for batch in progress.batches for visit in batch.visits)
    return CrawlView(
        id=crawl.id,
        url=crawl.plan.url,
        plan=crawl.plan,
        state=state,
        mode=progress.mode,
        notice=" ".join(filter(None, (progress.notice, progress.caveat))),
        pages=progress.pages,
        failed=progress.failed,
        duplicates=progress.duplicates,
        waiting=progress.queued + under_way,
        checked=progress.checked,
        unchecked=max(progress.checks - progress.checked, 0),
        stored_bytes=progress.stored_bytes,
        skipped=progress.skipped,
        traps=progress.traps,
        columns=crawl.plan.columns,
        changes=progress.changes,
        series_id=crawl.series,
        repeat_seconds=schedule.seconds if schedule else None,
        next_run_at=timestamp(schedule.due_at) if schedule else None,
        created_at=timestamp(crawl.created_at),
        ended_at=timestamp(progress.ended_at) if progress.ended_at else None,
    )
