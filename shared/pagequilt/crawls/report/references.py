"""Which of the addresses that pages refer to are broken, and which were not checked."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from pagequilt.blobs.references import Use, has_anchor
from pagequilt.crawls.policy import Policy, canonical_in, in_scope, may_be_page, why_unchecked
from pagequilt.crawls.report.findings import Findings, Referrer, failure_of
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


# A reference's use, URL and anchors, its key, and why the crawl would not ask for it. A worker
# sends one for every link, and a plain tuple is pickled ten times as quickly as a named one.
Target = tuple[Use, str, tuple[str, ...], str, str]


class _Verdict(NamedTuple):
    problem: str = ""
    unchecked: str = ""
    is_html: bool = False


_INVALID = _Verdict("not a valid address")


@lru_cache(maxsize=8192)
def target_of(use: Use, url: str, anchors: tuple[str, ...], policy: Policy) -> Target:
    refusal = why_unchecked(url, use, policy)
    if not (refusal or policy.check_links or may_be_page(url, use, policy)):
        refusal = "off"
    return use, url, anchors, canonical_in(url, policy).key, refusal


class Verdicts:
    """Tell it of every page and check first, and then have it examine each page's targets."""

    def __init__(self, findings: Findings, policy: Policy, *, is_finished: bool) -> None:
        self._findings = findings
        self._policy = policy
        self._unreached = "limit" if is_finished else "unfinished"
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
            self._add(url, verdict, anchors)

    def add_check(self, check: LinkCheck) -> None:
        self._add(check.url, self._verdict_of(check), check.packed_anchors)

    def examine(self, page: Referrer, targets: Sequence[Target]) -> None:
        for use, url, anchors, key, refusal in targets:
            verdict = self._verdicts.get(key) or (_INVALID if refusal == "invalid" else None)
            if verdict is None:
                self.leave(refusal or self._unreached, url)
                continue
            problem, unchecked, is_html = verdict
            if unchecked:
                self.leave(unchecked, url)
                continue
            self._checked.add(key)
            if is_html and use in ("image", "script", "stylesheet"):
                problem = "an HTML page comes in its place"
            if problem:
                self._findings.add_broken(_CODES.get(use, "broken-file"), page, url, problem)
            elif anchors:
                self._examine_anchors(page, url, anchors, self._anchors.get(key))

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

    def _add(self, url: str, verdict: _Verdict, anchors: bytes | None) -> None:
        key = canonical_in(url, self._policy).key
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

    def _examine_anchors(
        self, page: Referrer, url: str, anchors: Sequence[str], known: bytes | None
    ) -> None:
        for anchor in anchors:
            if known is None:
                self.leave("anchor", f"{url}#{anchor}")
            elif not has_anchor(known, anchor):
                problem = "no such anchor"
                self._findings.add_broken("broken-anchor", page, f"{url}#{anchor}", problem)
