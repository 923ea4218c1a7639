"""Logging, with an id that follows one piece of work through the services."""

import json
import logging
import sys
from contextvars import ContextVar
from datetime import UTC, datetime

trace_id: ContextVar[str] = ContextVar("trace_id", default="")

# They repeat what pagequilt reports itself, or log URLs that may hold secrets.
_LIBRARIES = ("aio_pika", "aiormq", "httpcore", "httpx", "pymongo")
_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "color_message"}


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
            "message": record.getMessage(),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS},
        }
        if trace := trace_id.get():
            line["trace_id"] = trace
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


class TextFormatter(logging.Formatter):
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
