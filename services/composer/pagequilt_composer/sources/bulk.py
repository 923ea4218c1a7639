"""/v1/sources/bulk: one action on many sources."""

import asyncio
from typing import Literal, Self

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field, model_validator

from pagequilt.errors import InputError
from pagequilt.records.sources import Source
from pagequilt.service.runtime import Runtime
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser
from pagequilt_composer.http.bodies import Body, Id
from pagequilt_composer.http.locks import lock
from pagequilt_composer.http.owned import load_source
from pagequilt_composer.sources import lifecycle
from pagequilt_composer.sources.drafts import Interval

router = APIRouter(prefix="/v1/sources", tags=["Sources"])

_AT_ONCE = 25  # their writes share commits, and other requests still get their turn
_INTERVALS = ("min_interval", "max_interval")


class Order(Body):
    ids: list[Id] = Field(max_length=1000)
    action: Literal["pause", "resume", "refresh", "schedule", "delete"]
    min_interval: Interval | None = Field(
        default=None, description="For `schedule`. Null is the default; left out, it stays."
    )
    max_interval: Interval | None = None

    @model_validator(mode="after")
    def _intervals_go_with_schedule(self) -> Self:
        if (self.action == "schedule") != bool(self.model_fields_set.intersection(_INTERVALS)):
            raise ValueError("Give `min_interval` or `max_interval` to schedule, and only then")
        return self


class Refused(BaseModel):
    id: str
    detail: str


class Outcome(BaseModel):
    done: list[str]
    refused: list[Refused] = Field(description="Each was left as it was.")


@router.post("/bulk")
async def act_on_sources(
    request: Request, runtime: CurrentRuntime, user: CurrentUser, order: Order
) -> Outcome:
    """A source that refuses the action does not stop the others. Safe to repeat."""
    lifecycle.check_intervals(order.min_interval, order.max_interval)
    ids, refused = list(dict.fromkeys(order.ids)), dict[str, str]()

    async def attempt(id: str) -> None:
        try:
            await _act(request, runtime, await load_source(runtime.store, user.id, id), order)
        except HTTPException as error:
            refused[id] = error.detail
        except InputError as error:
            refused[id] = str(error)

    for start in range(0, len(ids), _AT_ONCE):
        await asyncio.gather(*map(attempt, ids[start : start + _AT_ONCE]))
    return Outcome(
        done=[id for id in ids if id not in refused],
        refused=[Refused(id=id, detail=refused[id]) for id in ids if id in refused],
    )


async def _act(request: Request, runtime: Runtime, source: Source, order: Order) -> None:
    if order.action == "refresh":
        await lifecycle.request_check(runtime, lifecycle.unpaused(source))
    elif order.action == "delete":
        async with lock(request, source.id):
            await lifecycle.delete_source(runtime, source)
    elif order.action == "schedule":
        given = order.given(*_INTERVALS)
        changes = {name: given[name] for name in _INTERVALS if name in given}
        await lifecycle.edit_source(runtime, source.id, changes)
    elif order.action == "resume" and source.awaits_secrets:
        # Without its secrets the page shows other content, which would raise false events.
        raise InputError("It waits for its cookies, headers, sign-in or secret steps.")
    else:
        await lifecycle.edit_source(runtime, source.id, {"paused": order.action == "pause"})
