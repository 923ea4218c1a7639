"""Prometheus metrics of the main flow. A feature with its own figures declares them itself."""

from prometheus_client import Counter, Histogram

FETCHES = Counter("pagequilt_fetches", "Checks of a source, by outcome.", ["outcome"])
MATCH_CONFIDENCE = Histogram(
    "pagequilt_match_confidence",
    "Confidence of each match of a pinned component.",
    buckets=(0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99),
)
EVENTS = Counter("pagequilt_events", "Events published, by type.", ["type"])
