"""A user's time zone and quiet hours. Those that the user has set here stay as they are."""

from functools import partial

from pagequilt.records.accounts import User
from pagequilt.records.preferences import QuietHours, preferences_of
from pagequilt.store import Store
from pagequilt_composer.delivery.preferences import PreferencesEdit, edit_preferences
from pagequilt_composer.transfer.arrival import Arrival


async def save(store: Store, user: User) -> PreferencesEdit | None:
    saved = (await preferences_of(store, user.id)).model_dump(include={"time_zone", "quiet_hours"})
    return PreferencesEdit(**saved) if any(saved.values()) else None


async def plan(arrival: Arrival, saved: PreferencesEdit) -> None:
    store, user_id = arrival.runtime.store, arrival.user.id
    present = await preferences_of(store, user_id)
    quiet_hours = QuietHours(**dict(saved.quiet_hours)) if saved.quiet_hours else None
    arrival.writes.append(
        partial(
            edit_preferences,
            store,
            user_id,
            time_zone=present.time_zone or saved.time_zone,
            quiet_hours=present.quiet_hours or quiet_hours,
        )
    )
