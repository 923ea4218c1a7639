"""Prometheus metrics of the main flow. A feature with its own figures declares them itself."""

from prometheus_client import Counter, Gauge, Histogram

FETCHES = Counter("pagequilt_fetches", "Checks of a source, by outcome.", ["outcome"])
MATCH_CONFIDENCE = Histogram(
    "pagequilt_match_confidence",
    "Confidence of each match of a pinned component.",
    buckets=(0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99),
)
EVENTS = Counter("pagequilt_events", "Events published, by type.", ["type"])

MESSAGES = Counter(
    "pagequilt_messages", "Deliveries of messages, by outcome.", ["queue", "outcome"]
)
QUEUE_LAG = Histogram(
    "pagequilt_queue_lag_seconds",
    "Time from publishing a message until a process takes it.",
    ["queue"],
    buckets=(0.01, 0.1, 1, 5, 30, 120, 600, 3600),
)
QUEUE_HELD = Gauge("pagequilt_queue_held", "Messages that wait here for a slot.", ["queue"])
# These describe the whole installation, so every process reports the same values.
QUEUE_DEPTH = Gauge("pagequilt_queue_depth", "Messages that wait for a consumer.", ["queue"])
PARKED = Gauge("pagequilt_parked_messages", "Messages that were malformed or kept failing.")
SOURCES_MISSING = Gauge(
    "pagequilt_sources_with_missing_components", "Sources that have lost a pinned component."
)
SCHEDULE_LAG = Gauge("pagequilt_schedule_lag_seconds", "How late the most overdue check is.")

READY = Gauge("pagequilt_ready", "Whether this process reaches the store or the bus.", ["part"])
