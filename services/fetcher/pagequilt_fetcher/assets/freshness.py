"""How long a mirrored file is trusted before its site is asked again."""

import re
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from pagequilt.durations import DAY
from pagequilt.records.assets import Mirror

LONGEST_SECONDS = 7 * DAY
FIRST_RETRY_SECONDS = 20.0
_REFUSED = 4  # a refusal counts as this many failures, so the next try is in about 20 minutes
_MAX_AGE = re.compile(r"max-age=(\d{1,12})")


def confirmed(mirror: Mirror, headers: Mapping[str, str], now: float, least: float) -> Mirror:
    """After a good answer. A file is trusted for half as long as it has stayed the same."""
    max_age = _MAX_AGE.search(headers.get("cache-control", ""))
    vouched = min(float(max_age[1]), LONGEST_SECONDS) if max_age else 0.0
    lifetime = max(least, vouched, min((now - mirror.changed_at) / 2, LONGEST_SECONDS))
    return mirror.but(vouched_until=now + vouched, fresh_until=now + lifetime, failures=0)


def failed(mirror: Mirror, now: float, *, is_final: bool) -> Mirror:
    """After no usable answer. An earlier copy is kept."""
    failures = max(mirror.failures + 1, _REFUSED if is_final else 1)
    until = now + min(FIRST_RETRY_SECONDS * 4 ** min(failures - 1, 10), LONGEST_SECONDS)
    return mirror.but(vouched_until=until, fresh_until=until, failures=failures)


def is_awaited(mirror: Mirror) -> bool:
    """Whether a file that was never had may well come at the next try."""
    return not mirror.asset and mirror.failures <= _REFUSED


def changed_at(headers: Mapping[str, str], now: float) -> float:
    """When new content counts as having appeared: a tenth of its age is trusted, as in RFC 9111."""
    try:
        modified = parsedate_to_datetime(headers.get("last-modified", "")).timestamp()
    except (ValueError, OverflowError):
        return now
    return now - max(0.0, now - modified) / 5
