"""Which of the addresses that pages refer to are broken, and which were not checked."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pagequilt.blobs.references import References, Use, has_anchor
from pagequilt.crawls.policy import Policy, address_of, in_scope, may_be_page, why_unchecked
from pagequilt.crawls.report.findings import Findings, failure_of
from pagequilt.records.crawls import CrawledPage, LinkCheck
from pagequilt.web.media_types import media_type

MAX_EXAMPLES = 50

REASONS = {
    "off": "Files, and these pages' images, scripts and anchors: the crawl was to check none",
    "unfinished": "Not reached before the crawl stopped",
    "limit": "Past the crawl's limits, or in a trap",
    "outside": "Outside the crawl's scope",
    "redirected-outside": "Redirected to outside the crawl's scope",
    "excluded": "Excluded by a pattern",
    "not-included": "Matching no included pattern",
    "password": "With a password in the address",
    "robots": "Forbidden by robots.txt",
    "robots_unavailable": "On a site whose robots.txt gave no answer",
    "blocklisted": "On the operator's blocklist",
    "address_refused": "On a private network",
    "busy": "On a site that asked for a pause",
    "turned-away": "On another site that turns robots away",
    "anchor": "Anchors in what is not an HTML page that could be read",
    "unread": "Pages whose references could not be read",
}
_TURNED_AWAY = (401, 403, 405, 406, 451, 999)
_CODES: dict[Use, str] = {
    "link": "broken-link",
    "canonical": "broken-canonical",
    "image": "broken-image",
    "script": "broken-script",
    "stylesheet": "broken-stylesheet",
}


class Target(NamedTuple):
    """A reference, with what the crawl's policy makes of it."""

    use: Use
    url: str
    anchors: list[str]
    key: str
    refusal: str
    may_be_page: bool


class _Verdict(NamedTuple):
    problem: str = ""
    unchecked: str = ""
    is_html: bool = False


def targets_of(references: References, policy: Policy) -> list[Target]:
    return [
        Target(
            each.use,
            each.url,
            each.anchors,
            address_of(each.url, policy).key,
            why_unchecked(each.url, each.use, policy),
            may_be_page(each.url, each.use, policy),
        )
        for each in references.targets
    ]


class Verdicts:
    """Tell it of every page and check first, and then have it examine each page's targets."""

    def __init__(self, findings: Findings, policy: Policy, *, is_finished: bool) -> None:
        self._findings = findings
        self._policy = policy
        self._is_finished = is_finished
        self._verdicts: dict[str, _Verdict] = {}
        self._anchors: dict[str, bytes] = {}
        self._checked: set[str] = set()
        self._unchecked: dict[str, dict[str, None]] = defaultdict(dict)

    def add_page(self, page: CrawledPage, anchors: bytes | None) -> None:
        facts = page.facts
        verdict = _Verdict(is_html=media_type(facts.content_type) == "text/html")
        if facts.status == 429:
            verdict = _Verdict(unchecked="busy")
        elif (facts.status or 400) >= 400:
            verdict = _Verdict(failure_of(page))
        for url in {page.url, facts.final_url}:
            self._add(address_of(url, self._policy).key, verdict, anchors)

    def add_check(self, check: LinkCheck) -> None:
        self._add(check.key, self._verdict_of(check), check.packed_anchors)

    def examine(self, page: CrawledPage, targets: Sequence[Target]) -> None:
        for target in targets:
            verdict = self._verdicts.get(target.key) or self._without_answer(target)
            if verdict.unchecked:
                self.leave(verdict.unchecked, target.url)
                continue
            self._checked.add(target.key)
            problem, code = verdict.problem, _CODES.get(target.use, "broken-file")
            if verdict.is_html and target.use in ("image", "script", "stylesheet"):
                problem = "an HTML page comes in its place"
            if problem:
                self._findings.add_broken(code, page, target.url, problem)
            elif target.anchors:
                self._examine_anchors(page, target)

    def leave(self, reason: str, url: str) -> None:
        self._unchecked[reason if reason in REASONS else "limit"][url] = None

    def coverage(self) -> dict[str, object]:
        return {
            "checked": len(self._checked),
            "unchecked": [
                {
                    "reason": reason,
                    "title": title,
                    "count": len(urls),
                    "examples": list(urls)[:MAX_EXAMPLES],
                }
                for reason, title in REASONS.items()
                if (urls := self._unchecked.get(reason))
            ],
        }

    def _add(self, key: str, verdict: _Verdict, anchors: bytes | None) -> None:
        self._verdicts.setdefault(key, verdict)
        if anchors is not None:
            self._anchors.setdefault(key, anchors)

    def _verdict_of(self, check: LinkCheck) -> _Verdict:
        if check.error_code in REASONS:
            return _Verdict(unchecked=check.error_code)
        if check.status == 429:
            return _Verdict(unchecked="busy")
        if check.status in _TURNED_AWAY and not in_scope(check.url, self._policy):
            return _Verdict(unchecked="turned-away")
        if (check.status or 400) >= 400:
            return _Verdict(check.error or f"HTTP {check.status}")
        return _Verdict(is_html=check.media_type == "text/html")

    def _without_answer(self, target: Target) -> _Verdict:
        if target.refusal == "invalid":
            return _Verdict("not a valid address")
        if target.refusal:
            return _Verdict(unchecked=target.refusal)
        if not (self._policy.check_links or target.may_be_page):
            return _Verdict(unchecked="off")
        return _Verdict(unchecked="limit" if self._is_finished else "unfinished")

    def _examine_anchors(self, page: CrawledPage, target: Target) -> None:
        known = self._anchors.get(target.key)
        for anchor in target.anchors:
            if known is None:
                self.leave("anchor", f"{target.url}#{anchor}")
            elif not has_anchor(known, anchor):
                url = f"{target.url}#{anchor}"
                self._findings.add_broken("broken-anchor", page, url, "no such anchor")
