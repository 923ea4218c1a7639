"""Taking a crawl one step on.

No replica holds a crawl. A step reads the progress, makes writes that are safe to repeat, and
commits with a compare-and-swap. If it dies or loses the race, the step is simply made again.
"""

from collections.abc import Sequence

from pagequilt.blobs.crawls import FetchedBatch, Outcome, batch_key, from_blob
from pagequilt.crawls.archive import Archive
from pagequilt.crawls.policy import Policy, address_of
from pagequilt.errors import InputError
from pagequilt.messages.crawls import CrawlFetchRequested
from pagequilt.records.crawls import Batch, Crawl, CrawlProgress, State, Visit
from pagequilt.service.runtime import Runtime
from pagequilt.settings.fetching import Lane
from pagequilt.store import unsynced
from pagequilt.web.urls import origin_of
from pagequilt_crawler import runs
from pagequilt_crawler.analyser import Analyser
from pagequilt_crawler.frontier import Frontier, strategy_of
from pagequilt_crawler.recording import Recording
from pagequilt_crawler.retries import retry
from pagequilt_crawler.survey import queue_checks

BATCHES_OUT = 4
MAX_BATCH = 32
MAX_ROWS = 200_000  # of a table, which one worker has to sort
BATCH_SECONDS = 1.0  # batches grow or shrink to take about this long
# Depth-first and best-first crawls fetch one more page in parallel for every so many pages done.
EXACT_ORDER_PAGES = 25
SENDING_SECONDS = 3.0  # after which another replica takes over from one that died while sending
RESEND_SECONDS = 600.0
# Batches are recorded in order, so that a crawl with a page limit takes the same pages each time.
# Later batches overtake one only when it is this late.
OVERTAKING_SECONDS = 10.0


def first_progress(crawl: Crawl, now: float) -> CrawlProgress:
    plan = crawl.plan
    progress = CrawlProgress(
        id=crawl.id, mode=plan.mode or "both", started_at=now, last_visit=1, each=bool(plan.each)
    )
    if plan.like and not crawl.picks:
        return _with_batch(
            progress, [Visit(url=plan.like, key="example", kind="example", via="start")]
        )
    return _with_first_page(progress, plan.url)


def _with_first_page(progress: CrawlProgress, url: str) -> CrawlProgress:
    key = address_of(url, Policy((url,), routes=progress.mode != "static")).key
    return _with_batch(progress, [Visit(url=url, key=key, number=1, via="start")])


def ended(progress: CrawlProgress, state: State, notice: str, now: float) -> CrawlProgress:
    return progress.but(state=state, notice=notice, ended_at=now, batches=())


def _with_batch(
    progress: CrawlProgress, visits: Sequence[Visit], due: float = 0.0
) -> CrawlProgress:
    batch = Batch(number=progress.last_batch + 1, visits=tuple(visits), due=due)
    return progress.but(batches=(*progress.batches, batch), last_batch=batch.number)


def _as_sent(
    progress: CrawlProgress, numbers: Sequence[int], now: float, seconds: float
) -> CrawlProgress:
    """With these batches sent now, and due again in so many seconds."""
    sent = {"sent_at": now, "due": now + seconds}
    return progress.but(
        batches=tuple(
            batch.model_copy(update=sent) if batch.number in numbers else batch
            for batch in progress.batches
        )
    )


class Step:
    def __init__(
        self,
        runtime: Runtime,
        analyser: Analyser,
        frontier: Frontier,
        crawl: Crawl,
        progress: CrawlProgress,
    ) -> None:
        self.progress = progress
        self._runtime = runtime
        self._analyser = analyser
        self._frontier = frontier
        self._crawl = crawl
        self._by_level = strategy_of(crawl.plan) == "breadth-first"
        self._recording: Recording | None = None

    async def take(self) -> bool:
        """Whether anything changed. Raises ConflictError if another replica was quicker."""
        store, before, command = self._runtime.store, self.progress, self._crawl.wish
        if command == "cancel":
            self._end("cancelled", "")
        else:
            self.progress = before.but(state="paused" if command == "pause" else "running")
            with unsynced():  # the commit below takes these writes to the disk with it
                await self._record_a_batch()
        sending = []
        if self.progress.state == "running":
            await self._fill_batches()
            now = self._runtime.clock()
            sending = [batch.number for batch in self.progress.batches if batch.due <= now]
            self.progress = _as_sent(self.progress, sending, now, SENDING_SECONDS)
        if self.progress == before:
            return False

        self.progress = await store.put(self.progress)
        if sending:
            with unsynced():  # if it is undone, the batches are only asked for again
                await self._send(sending)
        if self._recording:
            self._frontier.remember(self._recording.keys)
            await store.delete_blobs(*self._recording.unwanted)
        return True

    def _end(self, state: State, notice: str) -> None:
        self.progress = ended(self.progress, state, notice, self._runtime.clock())

    async def _send(self, numbers: Sequence[int]) -> None:
        lane: Lane = "http" if self.progress.mode == "static" else "render"
        await self._runtime.bus.publish(
            *(CrawlFetchRequested(crawl_id=self._crawl.id, batch=n, lane=lane) for n in numbers)
        )
        now = self._runtime.clock()
        await self._runtime.store.update(
            CrawlProgress, self._crawl.id, lambda each: _as_sent(each, numbers, now, RESEND_SECONDS)
        )

    async def _record_a_batch(self) -> None:
        batches = sorted(self.progress.batches, key=lambda batch: batch.visits[0].number)
        level = min((batch.visits[0].depth for batch in batches), default=0)
        for batch in batches:
            # Recording level by level is what makes a page's depth that of its shortest path.
            if self._by_level and batch.visits[0].depth > level:
                continue
            key = batch_key(self._crawl.id, batch.number)
            if blob := await self._runtime.store.get_blob(key):
                self._recording = await self._record(batch, from_blob(FetchedBatch, blob))
                self._recording.unwanted.append(key)
                return
            if self._runtime.clock() < batch.sent_at + OVERTAKING_SECONDS:
                return

    async def _record(self, batch: Batch, fetched: FetchedBatch) -> Recording:
        now = self._runtime.clock()
        done: list[tuple[Visit, Outcome]] = []
        again: list[tuple[Visit, float]] = []
        notice = ""
        for visit, outcome in zip(batch.visits, fetched.outcomes, strict=True):
            is_start = visit.via == "start"
            if outcome.error_code == "no_browser" and self._crawl.plan.mode is None and is_start:
                caveat = f"Pages were read without a browser. {outcome.error}"
                self.progress = self.progress.but(mode="static", caveat=caveat)
                outcome.error_code = outcome.error = ""
            if retried := retry(visit, outcome, now):
                again.append(retried)
                notice = outcome.error or notice
            else:
                done.append((visit, outcome))

        size = self.progress.batch_size
        if again or fetched.seconds > 2 * BATCH_SECONDS:
            size = max(1, size // 2)
        elif fetched.seconds < BATCH_SECONDS * len(batch.visits) / size:
            size = min(2 * size, MAX_BATCH)
        others = tuple(each for each in self.progress.batches if each is not batch)
        progress = self.progress.but(batches=others, batch_size=size, notice=notice)
        if again:
            visits, times = zip(*again, strict=True)
            progress = _with_batch(progress, visits, max(times))

        recording = Recording(
            self._runtime.store, self._frontier, self._crawl, progress, batch.number
        )
        if done and done[0][0].kind == "example":
            await self._learn(progress, done[0][1])
            return recording
        await recording.record(done, self._analyser)
        self.progress = recording.progress
        for visit, outcome in done:
            has_nothing = not (outcome.static or outcome.rendered)
            if visit.via == "start" and (has_nothing or outcome.error_code == "no_browser"):
                self._end("failed", outcome.error)
        return recording

    async def _learn(self, progress: CrawlProgress, outcome: Outcome) -> None:
        plan = self._crawl.plan
        try:
            each = await runs.learn_from_example(self._runtime, self._crawl, outcome)
        except InputError as error:
            self._end("failed", f"The fields cannot be picked on {plan.like}. {error}")
        else:
            self.progress = _with_first_page(progress.but(each=each), plan.url)

    async def _fill_batches(self) -> None:
        plan, most_bytes = self._crawl.plan, self._runtime.settings.crawl_max_bytes
        has_space = self.progress.stored_bytes < most_bytes and self.progress.rows < MAX_ROWS
        while has_space and (visits := await self._next_visits()):
            last = self.progress.last_visit
            numbered = [
                visit.model_copy(update={"number": number})
                for number, visit in enumerate(visits, last + 1)
            ]
            queued = self.progress.queued - sum(visit.kind == "page" for visit in visits)
            progress = self.progress.but(last_visit=last + len(visits), queued=max(queued, 0))
            self.progress = _with_batch(progress, numbered)

        progress = self.progress
        if progress.batches:
            return
        is_cut = progress.depth_limited or progress.pages >= plan.max_pages
        if progress.rows >= MAX_ROWS:
            await self._finish(f"It stopped at the limit of {MAX_ROWS:,} rows.")
        elif not has_space:
            limit = f"{most_bytes / 2**20:,.0f} MB (PAGEQUILT_CRAWL_MAX_BYTES)"
            await self._finish(f"It stopped at the limit of {limit}.")
        elif plan.sitemaps and not progress.sitemaps and not is_cut:
            # Sitemaps are read last, so that depth counts links and unlinked pages stand out.
            robots = f"{origin_of(progress.landing_url or plan.url)}/robots.txt"
            visit = Visit(url=robots, key="robots", kind="robots", number=progress.last_visit + 1)
            self.progress = _with_batch(progress.but(sitemaps=1, last_visit=visit.number), [visit])
        elif self._crawl.previous_id and not (
            progress.has_revisited or progress.pages >= plan.max_pages
        ):
            self.progress = await runs.queue_earlier_pages(
                self._runtime, self._frontier, self._crawl, progress
            )
        elif plan.check_links and (surveyed := await self._survey()):
            self.progress = surveyed
        elif progress.pages >= plan.max_pages and progress.queued:
            await self._finish(f"It stopped at its page limit ({plan.max_pages:,}).")
        elif progress.depth_limited:
            await self._finish(f"It stopped at depth {plan.max_depth}.")
        else:
            # A step made twice can leave the counts wrong.
            self.progress = progress.but(queued=0, checks=progress.checked)
            await self._finish("")

    async def _finish(self, notice: str) -> None:
        self._end("finished", notice)
        if self._crawl.previous_id:
            changes = await runs.compare_with_last_run(self._runtime, self._crawl, self.progress)
            self.progress = self.progress.but(changes=changes)

    async def _survey(self) -> CrawlProgress | None:
        archive = Archive(self._runtime, self._crawl.id, self.progress)
        return await queue_checks(archive, self._frontier, self._crawl.plan, self.progress)

    async def _next_visits(self) -> list[Visit]:
        progress = self.progress
        count, out = progress.batch_size, BATCHES_OUT
        if not self._by_level:
            # Pages fetched in parallel cannot affect each other's rank, so start with few.
            at_once = 1 + progress.pages // EXACT_ORDER_PAGES
            count, out = min(count, at_once), min(out, at_once)
        if len(progress.batches) >= out:
            return []
        pending = {visit.key: visit.kind for batch in progress.batches for visit in batch.visits}
        room = self._crawl.plan.max_pages - progress.pages - [*pending.values()].count("page")
        visits: list[Visit] = []
        for visit in await self._frontier.first(count, pending=pending):
            room -= visit.kind == "page"
            if room < 0 or (self._by_level and visits and visit.depth != visits[0].depth):
                break
            visits.append(visit)
        return visits
