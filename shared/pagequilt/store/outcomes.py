"""Telling each caller what came of its part of a batch."""

import asyncio
from typing import Any


def settle(future: asyncio.Future[Any], outcome: object) -> None:
    """An exception is raised in the caller. One that has stopped waiting is told nothing."""
    if future.cancelled():
        return
    if isinstance(outcome, Exception):
        future.set_exception(outcome)
    else:
        future.set_result(outcome)
