"""When a target is checked next. Pure."""

from dataclasses import dataclass

from pagequilt.records.sources import Source
from pagequilt.settings.fetching import FetchSettings

# Together these settle where about one check in five finds a change.
GROWTH = 1.25
QUICKENING = 2.5
JITTER = 0.1  # spreads out sources that were added together
_LONGEST_BACKOFF_SECONDS = 3600.0  # unless the source's own upper bound is longer


@dataclass(frozen=True)
class Bounds:
    least: float
    most: float

    def clamp(self, seconds: float) -> float:
        return min(max(seconds, self.least), self.most)


def bounds_for(source: Source, settings: FetchSettings) -> Bounds:
    # If only one bound is set, the other's default is adjusted so as not to contradict it.
    least = source.min_interval
    if least is None:
        least = min(settings.min_interval, source.max_interval or settings.max_interval)
    return Bounds(least, max(least, source.max_interval or settings.max_interval))


def after_check(interval: float, waited: float, bounds: Bounds) -> float:
    """Every check lengthens the interval; a change in a followed block then shortens it.

    It grows with the time waited, so an early check that a user asked for adds little.
    """
    return bounds.clamp(interval + min(waited, interval) * (GROWTH - 1))


def after_change(interval: float, least: float) -> float:
    return min(interval, max(interval / QUICKENING, least))


def wait_after_success(interval: float, bounds: Bounds, chance: float) -> float:
    """`chance` is a random number from 0 to 1."""
    return bounds.clamp(interval * (1 + JITTER * (2 * chance - 1)))


def wait_after_failure(failures: int, bounds: Bounds) -> float:
    longest = max(bounds.most, min(16 * bounds.least, _LONGEST_BACKOFF_SECONDS))
    return min(bounds.least * 2.0 ** min(failures, 32), longest)
