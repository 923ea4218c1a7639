"""Which visits are made again, and when."""

from math import inf

from pagequilt.blobs.crawls import Outcome
from pagequilt.records.crawls import Visit

MAX_BACKOFF_SECONDS = 60.0
CHECK_RETRIES = 1  # one dead site among the links must not hold a crawl up for minutes
# How many times, by error code or status. The waits double from one second.
RETRIES: dict[str | int, int] = {
    "robots_unavailable": 10,
    "unreachable": 2,
    429: 5,
    502: 2,
    503: 2,
    504: 2,
}


def retry(visit: Visit, outcome: Outcome, now: float) -> tuple[Visit, float] | None:
    """The visit to make and the time for it, or None if this outcome is final."""
    if outcome.not_before is not None:
        return visit, outcome.not_before
    answer = outcome.rendered or outcome.static
    cause = outcome.error_code or (answer.status if answer else "")
    if visit.failures >= min(
        RETRIES.get(cause, 0), CHECK_RETRIES if visit.kind == "check" else inf
    ):
        return None
    wait = min(2.0**visit.failures, MAX_BACKOFF_SECONDS)
    return visit.model_copy(update={"failures": visit.failures + 1}), now + wait
