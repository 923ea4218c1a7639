"""What a command-line crawl prints: results on standard output, progress on standard error."""

import asyncio
import sys
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import msgspec

from pagequilt.blobs.crawls import Details
from pagequilt.crawls.archive import Archive, unpack_details
from pagequilt.crawls.lines import as_json_lines, encode_lines
from pagequilt.crawls.views import CrawlView
from pagequilt.plurals import counted
from pagequilt.records.crawls import CrawledPage
from pagequilt_launcher.control_characters import CONTROLS

if TYPE_CHECKING:
    from tqdm import tqdm


class Terminal:
    def __init__(self, *, as_json: bool) -> None:
        self._as_json = as_json
        self._bar: tqdm[Any] | None = None
        self._notice = ""

    def say(self, message: str) -> None:
        with self._bar.external_write_mode(sys.stderr) if self._bar is not None else nullcontext():
            print(CONTROLS.sub(" ", message), file=sys.stderr)

    def show_progress(self, view: CrawlView) -> None:
        if view.notice not in ("", self._notice) and view.state == "running":
            self._notice = view.notice
            self.say(view.notice)
        if self._bar is None and sys.stderr.isatty():
            from tqdm import tqdm

            self._bar = tqdm(initial=view.pages, unit=" pages", leave=False, dynamic_ncols=True)
        if self._bar is not None:
            self._bar.total = min(view.pages + view.waiting, view.plan.max_pages)
            counts = {"failed": view.failed, "checked": view.checked, "to check": view.unchecked}
            said = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
            self._bar.set_postfix_str(said, refresh=bool(view.unchecked))
            self._bar.update(view.pages - self._bar.n)

    def end_progress(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def sum_up(self, view: CrawlView) -> None:
        counts = {"failed": view.failed, "duplicate": view.duplicates}
        among = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
        pages = counted(view.pages, "page")
        self.say(f"Crawled {pages} in mode {view.mode}{among}. {view.notice}".strip())
        if changes := view.changes:
            tally = ", ".join(f"{count:,} {what}" for what, count in changes)
            self.say(f"Rows since the last run: {tally}.")
        for heading, noted in (("Skipped", view.skipped), ("Met a trap", view.traps)):
            for reason, urls in noted.items():
                self.say(f"{heading} ({reason}): {urls.count:,}, such as {urls.examples[0][:200]}")

    def sum_up_report(self, report: dict[str, Any]) -> None:
        coverage = report["coverage"]
        broken = sum(finding.address_count for finding in report["findings"])
        self.say(f"Addresses checked: {coverage['checked']:,}. Broken, with anchors: {broken:,}.")
        for each in coverage["unchecked"]:
            example = each["examples"][0][:200]
            self.say(f"Not checked ({each['reason']}): {each['count']:,}, such as {example}")

    async def print_pages(self, archive: Archive, pages: Sequence[CrawledPage]) -> None:
        if self._as_json:
            await self._write(encode_lines(pages, await archive.packed_details(pages)))
        elif archive.progress and archive.progress.rows:
            details = map(unpack_details, await archive.packed_details(pages))
            both = zip(map(_plain_line, pages), map(_plain_fields, details), strict=True)
            await self._write_lines(line for first, rest in both for line in (first, *rest))
        else:
            await self._write_lines(map(_plain_line, pages))

    async def print_matches(self, matches: Sequence[dict[str, Any]]) -> None:
        if self._as_json:
            await self._write(as_json_lines(matches))
        else:
            await self._write_lines(f"{match['url']}\t{match['value']}" for match in matches)

    async def _write_lines(self, lines: Iterable[str]) -> None:
        text = "".join(f"{CONTROLS.sub(' ', line)}\n" for line in lines)
        await self._write(text.encode(sys.stdout.encoding, "replace"))

    async def _write(self, output: bytes) -> None:
        def write() -> None:
            with self._bar.external_write_mode() if self._bar is not None else nullcontext():
                sys.stdout.buffer.write(output)
                sys.stdout.buffer.flush()

        if output:
            await asyncio.to_thread(write)  # a slow reader must not time the fetches out


def _plain_line(page: CrawledPage) -> str:
    facts = page.facts
    moved = f" -> {facts.final_url}" if facts.final_url != page.url else ""
    return f"{facts.status or '---'}  {page.url}{moved}  {page.error or facts.title}".rstrip()


def _plain_fields(details: Details) -> list[str]:
    taken = msgspec.json.decode(details.taken)
    rows = (
        [f"{name}: {field['text'][:100]}" for name, field in row.items() if field["text"]]
        for row in taken.get("items", [taken.get("fields", {})])
    )
    return [f"     {' | '.join(row)}" for row in rows if row]
