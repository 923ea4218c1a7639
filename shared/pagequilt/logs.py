"""Logging, with an id that follows one piece of work through the services."""

import logging
from contextvars import ContextVar

trace_id: ContextVar[str] = ContextVar("trace_id", default="")


def configure_logging(level: str) -> None:
    logging.basicConfig(level=level.upper())
    logging.getLogger("httpx").setLevel(logging.WARNING)
