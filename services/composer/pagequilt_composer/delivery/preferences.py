"""/v1/me/preferences: a user's time zone and quiet hours, and the state of their mail address."""

from contextlib import suppress
from functools import cache
from typing import Annotated, Any, Self
from zoneinfo import available_timezones

from fastapi import APIRouter
from pydantic import AfterValidator, BaseModel, Field, model_validator

from pagequilt.records.preferences import (
    MAIL_SERVER_ID,
    MailServer,
    Preferences,
    QuietHours,
    preferences_of,
)
from pagequilt.records.subscriptions import Subscription
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError, Store
from pagequilt_composer.delivery.cursors import retry_pending
from pagequilt_composer.delivery.subscription_bodies import TimeOfDay
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser
from pagequilt_composer.http.bodies import Body

router = APIRouter(prefix="/v1/me/preferences", tags=["Account"])


@cache
def _zones() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones() - {"localtime", "Factory"}}


def _known_zone(typed: str) -> str:
    if name := _zones().get(typed.strip().replace(" ", "_").casefold()):
        return name
    raise ValueError("This should be a region and a city, such as Europe/London")


TimeZone = Annotated[str, Field(max_length=100), AfterValidator(_known_zone)]


class QuietHoursDraft(Body):
    """Messages are kept from `start`, and come as one at `end`."""

    start: TimeOfDay
    end: TimeOfDay

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if self.start == self.end:
            raise ValueError("Quiet hours must end at another time than they start")
        return self


class PreferencesEdit(Body):
    time_zone: TimeZone | None = Field(default=None, description="An IANA name.")
    quiet_hours: QuietHoursDraft | None = Field(default=None, description="Null for none.")


class PreferencesView(BaseModel):
    time_zone: str | None = Field(description="Null until one is chosen; UTC is used meanwhile.")
    quiet_hours: QuietHours | None
    mail_address: str | None = Field(description="The confirmed one.")
    unconfirmed_address: str | None = Field(description="One that has been sent a code.")
    has_mail_server: bool


async def view_of_preferences(runtime: Runtime, preferences: Preferences) -> PreferencesView:
    waiting = preferences.confirmation
    is_waiting = waiting and waiting.expires_at > runtime.clock()
    return PreferencesView(
        **dict(preferences),
        unconfirmed_address=waiting.address if waiting and is_waiting else None,
        has_mail_server=bool(await runtime.store.get(MailServer, MAIL_SERVER_ID)),
    )


async def edit_preferences(store: Store, user_id: str, **changes: Any) -> Preferences:
    while True:
        with suppress(ConflictError):
            return await store.put((await preferences_of(store, user_id)).but(**changes))


async def retry_alerts_of(runtime: Runtime, user_id: str) -> None:
    async for subscription in runtime.store.scan(Subscription, {"owner_id": user_id}):
        if not subscription.url:
            await retry_pending(runtime, subscription)


@router.get("")
async def get_preferences(runtime: CurrentRuntime, user: CurrentUser) -> PreferencesView:
    return await view_of_preferences(runtime, await preferences_of(runtime.store, user.id))


@router.patch("")
async def change_preferences(
    runtime: CurrentRuntime, user: CurrentUser, edit: PreferencesEdit
) -> PreferencesView:
    """Change the fields given. Messages that are being kept get their new time."""
    changes = edit.given("quiet_hours")
    if edit.quiet_hours:
        changes["quiet_hours"] = QuietHours(**dict(edit.quiet_hours))
    edited = await edit_preferences(runtime.store, user.id, **changes)
    await retry_alerts_of(runtime, user.id)
    return await view_of_preferences(runtime, edited)
