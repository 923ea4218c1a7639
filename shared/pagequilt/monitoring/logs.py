"""Logging, with an id that follows one piece of work through the services."""

import json
import logging
import re
import sys
from contextvars import ContextVar
from datetime import UTC, datetime

trace_id: ContextVar[str] = ContextVar("trace_id", default="")

# They repeat what pagequilt reports itself, or log URLs that may hold secrets.
_LIBRARIES = ("aio_pika", "aiormq", "httpcore", "httpx", "pymongo", "urllib3")
_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "color_message"}
_URL = re.compile(r"(\w://)(?:[^\s/@]*@)?([^\s/?#]*)([/?#]\S+)?")


def without_paths(text: str) -> str:
    """Cut each URL down to its origin. Errors quote URLs, and any of the rest may be a secret."""
    return _URL.sub(lambda url: f"{url[1]}{url[2]}{'/...' if url[3] else ''}", text)


def printable(text: str) -> str:
    """Text can quote a fetched page, which must not forge lines or steer the terminal."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


class JsonFormatter(logging.Formatter):
    """One object a line. Whatever a call passes as `extra` becomes a field."""

    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "logger": record.name,
            "message": without_paths(record.getMessage()),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS},
        }
        if trace := trace_id.get():
            line["trace_id"] = trace
        if record.exc_info:
            line["exception"] = without_paths(self.formatException(record.exc_info))
        return json.dumps(line, default=str)


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_paths(super().format(record))

    def formatMessage(self, record: logging.LogRecord) -> str:
        text = printable(record.message)
        return f"{self.formatTime(record, '%H:%M:%S')} {record.levelname.lower():7} {text}"


def configure_logging(level: str, format: str = "auto", service: str = "pagequilt") -> None:
    """Log to standard error."""
    as_text = format == "text" or (format == "auto" and sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(TextFormatter() if as_text else JsonFormatter(service))
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    for library in _LIBRARIES:
        logging.getLogger(library).setLevel(logging.CRITICAL)
    # Its warnings say why a message failed; below them it logs the target's credentials.
    logging.getLogger("apprise").setLevel(max(logging.WARNING, logging.root.level))
