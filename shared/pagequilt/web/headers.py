"""Headers that several services read alike."""

from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from pagequilt.durations import DAY

MAX_PAUSE_SECONDS = DAY  # longer Crawl-delay and Retry-After values are cut to this
# Bodies are kept decoded, so these would describe other bytes.
OF_THE_TRANSFER = ("content-encoding", "content-length", "transfer-encoding")


def retry_after(headers: Mapping[str, str], now: float) -> float | None:
    """The seconds that an answer asks for, as a number or as a date."""
    value = headers.get("retry-after", "").strip()
    try:
        is_number = value.isascii() and value.isdigit()
        seconds = float(value) if is_number else parsedate_to_datetime(value).timestamp() - now
    except (ValueError, OverflowError):
        return None
    return min(max(seconds, 0.0), MAX_PAUSE_SECONDS)
