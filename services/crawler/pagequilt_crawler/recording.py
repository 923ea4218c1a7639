"""Recording a fetched batch: its pages, and the URLs that they lead to."""

from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from msgspec.structs import replace

from pagequilt.blobs.crawls import Details, Outcome, body_key, details_key, nothing_taken, to_blob
from pagequilt.blobs.references import references_key
from pagequilt.crawls.policy import Policy, address_of, policy_of
from pagequilt.crawls.table.model import PageRows, PageState, rows_prefix
from pagequilt.crawls.table.repeats import subject_of
from pagequilt.crawls.table.stored import load_picks
from pagequilt.crawls.traps import TRAPS, session_parameter, trap_ahead, trap_behind
from pagequilt.records.crawl_facts import Facts
from pagequilt.records.crawls import (
    Crawl,
    CrawledPage,
    CrawlProgress,
    Fingerprint,
    FrontierEntry,
    LinkCheck,
    Skipped,
    Visit,
    check_id,
    page_id,
)
from pagequilt.store import ConflictError, Store
from pagequilt.web.media_types import media_type
from pagequilt_crawler.analyser import Analyser
from pagequilt_crawler.analysis import Analysis, Job, Lead
from pagequilt_crawler.frontier import BEFORE_PAGES, MAX_SITEMAPS, Frontier, rank_of, strategy_of

MAX_EXAMPLES = 5
MAX_SESSION_PARAMETERS = 20
# The frontier stops growing at this many times the crawl's page limit, or at the floor.
QUEUE_FACTOR, QUEUE_FLOOR = 10, 100_000
_FORBIDDEN = ("robots", "blocklisted")


def _page_rows(page: CrawledPage, analysis: Analysis, policy: Policy) -> PageRows:
    facts, rows = page.facts, analysis.rows
    state: PageState = (
        "gone" if facts.status in (404, 410) else "failed" if page.has_failed else "read"
    )
    return PageRows(
        page.number,
        page.url,
        facts.final_url,
        state,
        has_moved=bool(facts.redirects)
        and all(hop.status in (301, 308) for hop in facts.redirects),
        is_duplicate=bool(page.duplicate_of),
        rows=[
            replace(row, url=facts.final_url, depth=page.depth) for row in rows if state == "read"
        ],
        subject=subject_of(facts),
        canonical=facts.canonical,
        keys=[address_of(url, policy).key for url in dict.fromkeys((page.url, facts.final_url))],
        later_pages=[*analysis.later_pages],
    )


class Recording:
    """The writes for one batch. They are safe to repeat, and count once `progress` is committed."""

    def __init__(
        self,
        store: Store,
        frontier: Frontier,
        crawl: Crawl,
        progress: CrawlProgress,
        batch: int,
    ) -> None:
        self.progress = progress
        self.keys: set[str] = set()  # those that are now in the frontier
        self.unwanted: list[str] = []  # blobs to delete after the commit
        self._store = store
        self._frontier = frontier
        self._crawl = crawl
        self._batch = batch
        self._strategy = strategy_of(crawl.plan)
        self._entries: dict[str, FrontierEntry] = {}
        self._stored: dict[str, FrontierEntry] = {}  # for the batch's leads, as they were before it
        self._pages: list[CrawledPage] = []
        self._checks: list[LinkCheck] = []
        self._blobs: dict[str, bytes] = {}
        self._rows: list[PageRows] = []
        self._counts: Counter[str] = Counter()  # what the batch adds to those of the progress

    async def record(self, done: Sequence[tuple[Visit, Outcome]], analyser: Analyser) -> None:
        for visit, outcome in done:
            if visit.via == "start" and (answer := outcome.rendered or outcome.static):
                self._entries[visit.key] = self._frontier.entry(visit.key, 0)
                self.progress = self.progress.but(landing_url=answer.url)
        policy = policy_of(self._crawl.plan, self.progress)
        jobs, picks = await self._jobs(done), await load_picks(self._store, self._crawl)
        analyses = await analyser.analyse(jobs, policy, picks)
        firsts = await self._first_showings(analyses)
        leads = (lead for analysis in analyses for lead in analysis.leads)
        unsure = {lead.address.key for lead in leads if self._may_matter(lead)}
        self._stored = await self._frontier.look_up(list(unsure))

        for (visit, outcome), analysis in zip(done, analyses, strict=True):
            if visit.kind == "image":
                self._record_check(visit.url, outcome, policy)
            elif visit.kind == "check":
                self.unwanted += self._bodies_of(outcome)
                self._record_check(visit.url, outcome, policy, analysis.anchors)
                self._count(checked=1)
            elif visit.kind != "page":
                self.unwanted += self._bodies_of(outcome)
                self._follow(visit, analysis.leads, sameness=0)
                status = outcome.static.status if outcome.static else 200
                has_failed = outcome.error or analysis.error or status != 200
                self._note_for_table(visit, "skipped" if has_failed else "read")
            elif (outcome.error_code in _FORBIDDEN or outcome.refused_url) and not outcome.static:
                self._note(outcome.error_code, visit.url)
                self._note_for_table(visit, "skipped")
                self._record_check(visit.url, outcome, policy)
            else:
                self._record_page(visit, outcome, analysis, firsts, policy)

        self.progress = self.progress.but(
            **{name: getattr(self.progress, name) + more for name, more in self._counts.items()}
        )
        if self._rows:
            self._blobs[f"{rows_prefix(self._crawl.id)}{self._batch}"] = to_blob(self._rows)
        await self._store.put_many(self._pages, blobs=self._blobs)
        if self._checks:
            await self._store.put_many(self._checks, overwrite=True)
        await self._frontier.add(list(self._entries.values()))
        await self._frontier.close([visit.key for visit, _ in done])

    def _note_for_table(self, visit: Visit, state: PageState) -> None:
        """Of a visit that gives no page. The next run needs to know what this one missed."""
        if self._crawl.plan.takes_fields:
            self._rows.append(PageRows(visit.number, visit.url, visit.url, state))

    def _record_check(
        self, url: str, outcome: Outcome, policy: Policy, anchors: bytes | None = None
    ) -> None:
        key, answer = address_of(url, policy).key, outcome.static
        check = LinkCheck(
            id=check_id(self._crawl.id, key),
            crawl_id=self._crawl.id,
            key=key,
            url=url,
            status=answer.status if answer else None,
            media_type=media_type(answer.header("content-type"))[:100] if answer else "",
            error_code=outcome.error_code,
            error=outcome.error,
            anchors=None if anchors is None else b64encode(anchors).decode(),
        )
        self._checks.append(check)

    def _bodies_of(self, outcome: Outcome) -> list[str]:
        answers = (outcome.static, outcome.rendered)
        return [body_key(self._crawl.id, each.body) for each in answers if each and each.body]

    async def _jobs(self, done: Sequence[tuple[Visit, Outcome]]) -> list[Job]:
        keys = [self._bodies_of(outcome) for _, outcome in done]
        sheets = {each.static.sheets for _, each in done if each.static and each.static.sheets}
        shared = [body_key(self._crawl.id, name) for name in sheets]
        stored = await self._store.get_blobs([*chain.from_iterable(keys), *shared])
        jobs = []
        for (visit, outcome), own in zip(done, keys, strict=True):
            if not all(key in stored for key in own):
                raise ConflictError(visit.url)  # another replica has recorded the batch
            if visit.kind != "check":
                self._count(stored_bytes=sum(len(stored[key]) for key in own))
            bodies = {key.rpartition("/")[2]: stored.get(key, b"") for key in (*own, *shared)}
            jobs.append(Job(visit.kind, outcome, bodies))
        return jobs

    async def _first_showings(self, analyses: Sequence[Analysis]) -> dict[str, str]:
        """For each digest in the batch, the URL of the crawl's first page that had it."""
        claims: dict[str, Fingerprint] = {}
        for analysis in analyses:
            facts = analysis.rendered or analysis.static
            for digest in filter(None, (analysis.content_digest, analysis.skeleton_digest)):
                if facts and digest not in claims:
                    claims[digest] = Fingerprint(
                        id=f"{self._crawl.id}-{digest}",
                        crawl_id=self._crawl.id,
                        url=facts.final_url,
                    )
        earlier = await self._store.get_many(Fingerprint, [claim.id for claim in claims.values()])
        await self._store.put_many([claim for claim in claims.values() if claim.id not in earlier])
        return {digest: earlier.get(claim.id, claim).url for digest, claim in claims.items()}

    def _record_page(
        self,
        visit: Visit,
        outcome: Outcome,
        analysis: Analysis,
        firsts: dict[str, str],
        policy: Policy,
    ) -> None:
        facts = analysis.rendered or analysis.static or Facts(visit.url)
        url = facts.final_url
        original = firsts.get(analysis.content_digest, url)
        page = CrawledPage(
            id=page_id(self._crawl.id, visit.number),
            crawl_id=self._crawl.id,
            number=visit.number,
            url=visit.url,
            depth=visit.depth,
            parent=visit.parent,
            link_text=visit.link_text,
            via=visit.via,
            fetched_at=outcome.fetched_at,
            static=analysis.static,
            rendered=analysis.rendered,
            comparison=analysis.comparison,
            error=(not outcome.refused_url and outcome.error) or analysis.error or None,
            duplicate_of=original if original != url else None,
            withheld=analysis.withheld,
            score=analysis.score,
        )
        self._pages.append(page)
        if policy.columns:
            self._rows.append(_page_rows(page, analysis, policy))
            analysis.details = analysis.details or to_blob(
                Details(taken=nothing_taken(policy.columns))
            )
        if analysis.details:
            self._blobs[details_key(self._crawl.id, visit.number)] = analysis.details
        if analysis.references:
            self._blobs[references_key(self._crawl.id, visit.number)] = analysis.references
        if outcome.refused_url:  # by a script, so the page that holds it stands
            self._note(outcome.error_code, outcome.refused_url)
        if analysis.withheld:
            self.unwanted += self._bodies_of(outcome)
        self._count(
            pages=1,
            rows=len(analysis.rows),
            failed=page.has_failed,
            duplicates=original != url,
            stored_bytes=len(analysis.details) + len(analysis.references),
        )

        if url != visit.url:
            # Mark the redirect's target as known, so that it is not fetched again.
            key = address_of(url, policy).key
            self._entries.setdefault(key, self._frontier.entry(key, 0))
        sameness = visit.sameness + 1 if firsts.get(analysis.skeleton_digest, url) != url else 0
        if page.duplicate_of and (trap := trap_behind(url, original, sameness)):
            if analysis.leads:
                self._note(trap, url)
                links = (lead.address.url for lead in analysis.leads)
                self._learn_session(session_parameter(url, original, links))
        else:
            self._follow(visit, analysis.leads, sameness)

    def _learn_session(self, name: str | None) -> None:
        known = self.progress.session_parameters
        if name and name not in known and len(known) < MAX_SESSION_PARAMETERS:
            self.progress = self.progress.but(session_parameters=(*known, name))

    def _follow(self, parent: Visit, leads: Sequence[Lead], sameness: int) -> None:
        plan = self._crawl.plan
        new = self._new_among(parent, leads)
        for place, lead in enumerate(new):
            address, kind = lead.address, lead.kind
            depth = parent.depth + 1 if kind == "page" else 0
            if address.had_session:
                self._note("session-id", address.url)
            if refusal := address.refusal or trap_ahead(address.url, sameness, len(new)):
                self._note(refusal, address.url)
                self._entries[address.key] = self._frontier.entry(address.key, self._batch)
            elif plan.max_depth is not None and depth > plan.max_depth:
                # Too deep. It is not stored as known, since a shorter path may still reach it.
                self.progress = self.progress.but(depth_limited=True)
                continue
            elif self._is_full(kind == "sitemap"):
                continue
            else:
                visit = Visit(
                    url=address.url,
                    key=address.key,
                    kind=kind,
                    depth=depth,
                    parent=parent.url,
                    link_text=lead.text,
                    via=lead.via,
                    sameness=sameness,
                )
                rank = rank_of(self._strategy, depth, parent.number, place, lead.promise)
                rank = rank if kind == "page" else BEFORE_PAGES
                entry = self._frontier.entry(address.key, self._batch, rank, visit)
                self._entries[address.key] = entry
                self._count(queued=kind == "page", sitemaps=kind == "sitemap")
            self.keys.add(address.key)

    def _may_matter(self, lead: Lead) -> bool:
        key = lead.address.key
        return bool(lead.promise) or not (key in self._frontier.remembered or key in self.keys)

    def _new_among(self, parent: Visit, leads: Sequence[Lead]) -> list[Lead]:
        """The leads that the crawl meets for the first time. The others may rise in rank."""
        unsure: dict[str, Lead] = {}
        for lead in filter(self._may_matter, leads):
            key = lead.address.key
            if key not in unsure or (lead.promise and lead.promise >= unsure[key].promise):
                unsure[key] = lead
        new = []
        for key, lead in unsure.items():
            entry = self._entries.get(key) or self._stored.get(key)
            if entry is None or (key not in self._entries and entry.found_in == self._batch):
                new.append(lead)
                continue
            self.keys.add(key)
            if self._strategy == "best-first" and entry.rank is not None:
                rank = rank_of(self._strategy, 0, parent.number, 0, lead.promise)
                if rank < entry.rank:
                    self._entries[key] = entry.but(rank=rank)
        return new

    def _is_full(self, of_sitemaps: bool) -> bool:
        if of_sitemaps:
            return self.progress.sitemaps + self._counts["sitemaps"] >= MAX_SITEMAPS
        most = max(QUEUE_FACTOR * self._crawl.plan.max_pages, QUEUE_FLOOR)
        return self.progress.queued + self._counts["queued"] >= most

    def _count(self, **increases: int) -> None:
        for name, more in increases.items():
            self._counts[name] += more

    def _note(self, reason: str, url: str) -> None:
        group = "traps" if reason in TRAPS else "skipped"
        noted: dict[str, Skipped] = getattr(self.progress, group)
        before = noted.get(reason, Skipped())
        after = Skipped(count=before.count + 1, examples=(*before.examples, url)[:MAX_EXAMPLES])
        self.progress = self.progress.but(**{group: noted | {reason: after}})
