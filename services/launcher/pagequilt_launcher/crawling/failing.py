"""`--fail-on`: the findings that make the command fail, for use in CI."""

from collections.abc import Iterable, Iterator, Sequence

from pagequilt.crawls.report.findings import KINDS, SEVERITIES, Finding
from pagequilt.errors import InputError

FOUND_FAULTS = 3  # the exit status; 1 is a crawl that did not work, and 2 a mistyped command
MAX_LISTED = 50  # cases of one finding


def fatal_codes(typed: Iterable[str]) -> set[str]:
    """A severity stands for its own findings and for the graver ones."""
    codes = set()
    for name in (part.strip().lower() for each in typed for part in each.split(",")):
        graver = SEVERITIES[: SEVERITIES.index(name) + 1] if name in SEVERITIES else ()
        named = {code for code, severity, _ in KINDS if severity in graver or code.lower() == name}
        if not named:
            choices = ", ".join([*SEVERITIES, *(code for code, _, _ in KINDS)])
            raise InputError(f"--fail-on: there is no finding {name!r}. Choose from: {choices}.")
        codes |= named
    return codes


def describe(findings: Sequence[Finding]) -> Iterator[str]:
    for finding in findings:
        lines = [
            f"{each.url} ({each.problem}), on {each.pages[0].url}"
            + f" and {each.count - 1:,} more" * (each.count > 1)
            for each in finding.addresses
        ] or [f"{case.url} {case.detail}".strip() for case in finding.cases]
        count = finding.address_count or finding.count
        yield f"{finding.title} ({finding.code}): {count:,}"
        yield from (f"  {line}" for line in lines[:MAX_LISTED])
        if count > MAX_LISTED:
            yield f"  and {count - MAX_LISTED:,} more"
