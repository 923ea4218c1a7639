"""One run of `pagequilt crawl`: start or resume the crawl, follow it, and write what was asked."""

import argparse
import asyncio
import gc
import os
import shutil
import signal
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import uvloop
from pydantic import ValidationError

from pagequilt.crawls import control
from pagequilt.crawls.archive import Archive
from pagequilt.crawls.views import CrawlView, view_of
from pagequilt.durations import DAY
from pagequilt.errors import InputError, PagequiltError
from pagequilt.ids import digest
from pagequilt.monitoring.logs import configure_logging
from pagequilt.records.crawls import ENDED, Crawl, CrawlProgress, Plan
from pagequilt.service.runtime import Runtime
from pagequilt.settings import Settings, read_settings
from pagequilt.web.outbound import Outbound
from pagequilt.workers.forking import Forker, open_forker
from pagequilt_crawler import service as crawler
from pagequilt_fetcher import crawling
from pagequilt_fetcher.polite import PoliteClient
from pagequilt_launcher.crawling.folders import state_folder
from pagequilt_launcher.crawling.terminal import Terminal
from pagequilt_launcher.field_options import fields_of
from pagequilt_launcher.wiring import open_runtime

if TYPE_CHECKING:
    from pagequilt.crawls.extraction import Search

Start = Literal["resume", "fresh", "again"]

LANES = ("http", "render")
_FOR_OUTPUT = {"images", "check_links", "check_outside"}
_OF_FIELDS = {"like", "fields", "each", "products"}  # crawls kept before these keep their names
POLL_SECONDS = 0.2  # between two reads of the progress


def crawl_from_command_line(arguments: argparse.Namespace, files: Mapping[str, Path]) -> int:
    plan, search, settings = _plan_of(arguments), _search_of(arguments), read_settings(os.environ)
    fatal: set[str] = set()
    if arguments.fail_on:
        from pagequilt_launcher.crawling.failing import fatal_codes

        fatal = fatal_codes(arguments.fail_on)
    if files:
        from pagequilt_launcher.crawling.files import check_writable

        for path in files.values():
            check_writable(path)
    configure_logging("debug" if settings.log_level == "debug" else "warning", "text")
    # What is loaded by now lives to the end, so the collector need not look at it again.
    gc.freeze()

    session = _Session(plan, search, files, fatal, Terminal(as_json=arguments.json))
    with ExitStack() as stack:
        # First, so that the workers have all that is imported, and none of the locks.
        forker = stack.enter_context(open_forker(settings.parse_seconds, settings.parse_memory_mb))
        folder = arguments.keep or stack.enter_context(
            state_folder(session.name, settings.keep_crawls_days * DAY)
        )
        embedded = {"data": folder, "amqp_url": None, "mongo_url": None, "lanes": LANES}
        start: Start = "fresh" if arguments.fresh else "again" if arguments.again else "resume"
        try:
            return uvloop.run(session.run(settings.model_copy(update=embedded), start, forker))
        finally:
            if not (arguments.keep or session.is_worth_resuming):
                shutil.rmtree(folder, ignore_errors=True)


def _plan_of(arguments: argparse.Namespace) -> Plan:
    given = {name: getattr(arguments, name, None) for name in Plan.model_fields}
    given["images"] = bool(arguments.offline or arguments.joined)
    given["check_links"] = bool(arguments.report or arguments.fail_on)
    if arguments.check_outside and not given["check_links"]:
        raise InputError("--check-outside needs --report or --fail-on, to say what it finds.")
    given["fields"] = fields_of(arguments)
    _check_table_options(arguments)
    try:
        plan = Plan.model_validate({k: v for k, v in given.items() if v is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        option = "".join(f"--{name}: ".replace("_", "-") for name in fault["loc"][:1])
        raise InputError(option + fault["msg"].removeprefix("Value error, ")) from None
    return control.as_meant(plan)


def _check_table_options(arguments: argparse.Namespace) -> None:
    if (arguments.table or arguments.changes) and not (arguments.like or arguments.products):
        raise InputError("A table needs fields. Add --products, or --like and --field.")
    if arguments.each and not arguments.like:
        raise InputError("--each needs fields of one item, picked with --like and --field.")
    if arguments.like and Path(arguments.like).is_file():
        raise InputError("--like: a crawl takes the URL of a page, not a saved one.")
    if arguments.changes and not arguments.again:
        raise InputError("--changes needs --again, and the --keep folder of the last run.")
    if arguments.again and (arguments.fresh or not arguments.keep):
        raise InputError("--again needs --keep DIR, and cannot go with --fresh.")


def _search_of(arguments: argparse.Namespace) -> "Search | None":
    names = ("pattern", "selector", "attribute", "images")
    given = {name: getattr(arguments, f"extract_{name}") for name in names}
    if not any(given.values()):
        return None
    from pagequilt.crawls.extraction import Search

    return Search(**given)


@asynccontextmanager
async def _services(runtime: Runtime, plan: Plan) -> AsyncIterator[None]:
    settings = runtime.settings
    async with AsyncExitStack() as stack:
        start = stack.enter_async_context
        outbound = await start(Outbound(settings))
        client = PoliteClient(settings, runtime.store, runtime.clock, outbound)
        renderer = None
        if plan.mode != "static":
            from pagequilt_fetcher.browser import Renderer

            renderer = await start(Renderer(settings, outbound.guard))
        await start(crawling.running(runtime, client, renderer))
        await start(crawler.running(runtime))
        yield


class _Session:
    def __init__(
        self,
        plan: Plan,
        search: "Search | None",
        files: Mapping[str, Path],
        fatal: set[str],
        terminal: Terminal,
    ) -> None:
        # The output options are left out, so that changing them resumes the same crawl.
        left_out = _FOR_OUTPUT | (set() if plan.takes_fields else _OF_FIELDS)
        self.name = digest(plan.model_dump_json(exclude=left_out).encode())
        self.is_worth_resuming = True
        self._plan = plan
        self._search = search
        self._files = files
        self._fatal = fatal
        self._terminal = terminal

    async def run(self, settings: Settings, start: Start, forker: Forker | None) -> int:
        task = asyncio.current_task()
        assert task
        for ending in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(ending, task.cancel)
        try:
            async with open_runtime(settings, makes_key=False, forker=forker) as runtime:
                return await self._crawl(runtime, start)
        except asyncio.CancelledError:
            self._terminal.say("Stopped. Run the same command to resume.")
            return 130
        except BrokenPipeError:
            self.is_worth_resuming = False  # the reader, such as `head`, closed the pipe
            raise

    async def _crawl(self, runtime: Runtime, start: Start) -> int:
        crawl = await self._start_or_resume(runtime, start)
        try:
            async with _services(runtime, self._plan):
                archive, view = await self._follow(runtime, crawl)
        finally:
            self._terminal.end_progress()
        if view.state == "failed":
            self.is_worth_resuming = False
            if "report" in self._files:
                await self._report(archive, view)
            raise PagequiltError(f"{view.url}: {view.notice}")

        self._terminal.sum_up(view)
        if self._search:
            from pagequilt.crawls.extraction import matches_by_page

            async for _, matches in matches_by_page(archive, self._search):
                await self._terminal.print_matches(matches)
        for kind, path in self._files.items():
            if kind != "report":
                from pagequilt_launcher.crawling.files import export_chunks

                await self._write(path, export_chunks(kind, path, archive, view.plan))
        status = await self._report(archive, view) if self._plan.check_links else 0
        self.is_worth_resuming = False
        return 1 if view.pages and view.failed == view.pages else status

    async def _report(self, archive: Archive, view: CrawlView) -> int:
        """Write it and sum it up. Returns the exit status that its findings call for."""
        from pagequilt.crawls.report import build_report
        from pagequilt_launcher.crawling.failing import FOUND_FAULTS, describe
        from pagequilt_launcher.crawling.files import report_chunks

        report = await build_report(archive, view)
        self._terminal.sum_up_report(report)
        if path := self._files.get("report"):
            await self._write(path, report_chunks(report, path))
        faults = [finding for finding in report["findings"] if finding.code in self._fatal]
        for line in describe(faults):
            self._terminal.say(line)
        return FOUND_FAULTS if faults else 0

    async def _write(self, path: Path, chunks: AsyncIterator[bytes]) -> None:
        from pagequilt_launcher.crawling.files import write_file

        await write_file(path, chunks)
        self._terminal.say(f"Wrote {path}.")

    async def _start_or_resume(self, runtime: Runtime, start: Start) -> Crawl:
        if self._search:
            from pagequilt.crawls.extraction import check_search

            self.is_worth_resuming = bool(await runtime.store.count(Crawl))
            await check_search(runtime, self._search)
            self.is_worth_resuming = True
        # A folder given with --keep may hold other crawls, which wait for their own commands.
        async for other in runtime.store.scan(Crawl):
            await control.steer_crawl(runtime, other.id, "pause")
        for crawl in await runtime.store.find(Crawl, {"owner_id": self.name}, descending=True):
            progress = await runtime.store.get(CrawlProgress, crawl.id)
            if start == "again" and progress and progress.state in ENDED:
                from pagequilt.crawls.series import start_run

                return await start_run(runtime, crawl.but(plan=self._plan, picks=""))
            if progress and progress.state != "failed" and start != "fresh":
                self._terminal.say(
                    f"Resuming after {progress.pages:,} pages. Add --fresh to start again."
                )
                await control.add_checks(runtime, crawl, self._plan)
                await control.steer_crawl(runtime, crawl.id, "run")
                return await runtime.store.get(Crawl, crawl.id) or crawl
            await control.delete_crawl(runtime, crawl.id)
        return await control.start_crawl(runtime, self.name, self._plan)

    async def _follow(self, runtime: Runtime, crawl: Crawl) -> tuple[Archive, CrawlView]:
        printed = 0
        while True:
            progress = await runtime.store.get(CrawlProgress, crawl.id)
            archive, view = Archive(runtime, crawl.id, progress), view_of(crawl, progress)
            self._terminal.show_progress(view)
            if not self._search:
                async for pages in archive.parts(printed, settled=True):
                    await self._terminal.print_pages(archive, pages)
                    printed = pages[-1].number
            if view.state in ENDED:
                return archive, view
            await asyncio.sleep(POLL_SECONDS)
