"""The requests that a page is still waiting for."""

import re
import time
from collections import Counter
from math import inf

# What these bring is never content.
_IGNORED = frozenset(
    {"Media", "Ping", "Prefetch", "Preflight", "CSPViolationReport", "Manifest", "Other"}
    | {"TextTrack", "SignedExchange"}
)
# A stream never ends, and its first message is often only a greeting. So it is waited for until
# it has been silent for a while, or has talked for so long that it must be a ticker.
STREAM_SILENCE_SECONDS = 5.0
STREAM_SECONDS = 10.0
_STREAMS = ("EventSource", "WebSocket")
# Seconds. A page can be read without its last picture.
_PATIENCE = {"Image": 5.0, "Font": 5.0}
_STALL_SECONDS = 5.0  # an answer that the page never reads is never reported as finished
_POLL_AFTER_SAME_REQUEST = 3
_POLL_AFTER_SAME_PATH = 12
_CACHE_BUSTER = re.compile(r"\d{9,}")


class Traffic:
    def __init__(self) -> None:
        self.begun = 0  # goes up with each request that is waited for
        self._pending: dict[str, tuple[float, tuple[str, ...]]] = {}
        self._answered: Counter[str] = Counter()
        self._streams: dict[str, float] = {}  # with when each counts as a ticker

    def begin(self, request: str, kind: str, url: str, body: str = "") -> None:
        if kind in _IGNORED or url.startswith("data:"):
            return
        same, path = _CACHE_BUSTER.sub("", f"{url} {body}"), url.partition("?")[0]
        if (
            self._answered[same] >= _POLL_AFTER_SAME_REQUEST
            or self._answered[path] >= _POLL_AFTER_SAME_PATH
        ):
            return
        self.begun += 1
        self._pending[request] = time.monotonic() + _PATIENCE.get(kind, inf), (same, path)
        if kind in _STREAMS:
            self._streams[request] = time.monotonic() + STREAM_SECONDS
            self.progress(request)

    def progress(self, request: str) -> None:
        if pending := self._pending.get(request):
            seconds = STREAM_SILENCE_SECONDS if request in self._streams else _STALL_SECONDS
            until = min(time.monotonic() + seconds, self._streams.get(request, inf))
            self._pending[request] = until, pending[1]

    def end(self, request: str) -> None:
        if pending := self._pending.pop(request, None):
            self._answered.update(pending[1])

    def forget_polls(self) -> None:
        """After a scroll, a request like earlier ones may well be for the next batch."""
        self._answered.clear()

    def restart(self) -> None:
        self.begun += 1
        self._pending.clear()
        self._streams.clear()
        self._answered.clear()

    def seconds_to_wait(self) -> float:
        """At most; 0 when there is nothing to wait for."""
        latest = max((until for until, _ in self._pending.values()), default=0.0)
        return max(0.0, latest - time.monotonic())
