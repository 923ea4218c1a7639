"""/v1/me/mail: giving one's own address, and proving that it is.

A stranger can be sent only a few codes, in words that no user chooses. The proof is a code and not
a link, so that neither a stranger's click nor a mail scanner can confirm an address.
"""

import math
import secrets
from contextlib import suppress
from hmac import compare_digest

from fastapi import APIRouter, HTTPException
from pydantic import Field

from pagequilt.durations import DAY, HOUR
from pagequilt.errors import InputError
from pagequilt.ids import new_id
from pagequilt.records.accounts import Attempts
from pagequilt.records.preferences import (
    MAIL_SERVER_ID,
    Confirmation,
    MailServer,
    Preferences,
)
from pagequilt.records.revocations import note_revoked
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError
from pagequilt_composer.delivery.mail.addresses import Address
from pagequilt_composer.delivery.mail.alerts import NO_SERVER
from pagequilt_composer.delivery.mail.smtp import send_mail
from pagequilt_composer.delivery.mail.stopping import forget_address
from pagequilt_composer.delivery.messages.model import Message
from pagequilt_composer.delivery.preferences import (
    PreferencesView,
    edit_preferences,
    retry_alerts_of,
    view_of_preferences,
)
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser
from pagequilt_composer.http.bodies import Body
from pagequilt_composer.http.credentials import digest_of, new_secret

router = APIRouter(prefix="/v1/me/mail", tags=["Account"])

CODES_A_DAY = 5  # from one user, and to one address
MOST_GUESSES = 5
CODE_SECONDS = HOUR


class MailAddress(Body):
    address: Address


class MailCode(Body):
    code: str = Field(max_length=100, repr=False)


@router.put("")
async def give_mail_address(
    runtime: CurrentRuntime, user: CurrentUser, given: MailAddress
) -> PreferencesView:
    """Mail a code to the address. Alerts go to the earlier one until this one is confirmed."""
    server = await runtime.store.get(MailServer, MAIL_SERVER_ID)
    if server is None:
        raise InputError(NO_SERVER)
    local, _, domain = given.address.casefold().rpartition("@")
    await _count_code(runtime, f"codes from {user.id}")
    await _count_code(runtime, f"codes to {local.partition('+')[0].replace('.', '')}@{domain}")
    code = f"{secrets.randbelow(10**8):08}"
    message = Message(
        "Confirm your address for pagequilt",
        f"Your code is {code[:4]} {code[4:]}. Enter it within an hour at "
        f"{runtime.settings.base_url}/#/account to get your alerts at this address. "
        "If you did not ask for it, do nothing: no alert will be sent here.",
    )
    outcome = await send_mail(runtime, server, given.address, new_id(), message)
    if not outcome.succeeded:
        raise InputError(f"The code was not sent. {outcome.detail}")
    waiting = Confirmation(
        address=given.address,
        code_digest=digest_of(code),
        expires_at=runtime.clock() + CODE_SECONDS,
    )
    edited = await edit_preferences(runtime.store, user.id, confirmation=waiting)
    return await view_of_preferences(runtime, edited)


@router.post("/confirm")
async def confirm_mail_address(
    runtime: CurrentRuntime, user: CurrentUser, given: MailCode
) -> PreferencesView:
    def with_a_guess(preferences: Preferences) -> Preferences | None:
        waiting = preferences.confirmation
        if not waiting or waiting.guesses >= MOST_GUESSES or waiting.expires_at <= runtime.clock():
            return None
        return preferences.but(
            confirmation=waiting.model_copy(update={"guesses": waiting.guesses + 1})
        )

    # A guess counts before it is checked, so that a burst cannot outrun the count.
    old = await runtime.store.update(Preferences, user.id, with_a_guess)
    if old is None or old.confirmation is None:
        raise InputError("This code no longer works. Ask for a new one.")
    code = "".join(filter(str.isdigit, given.code))
    if not compare_digest(digest_of(code), old.confirmation.code_digest):
        raise InputError(f"This is not the code that was last sent to {old.confirmation.address}.")
    await note_revoked(runtime.revocations, old.stop_key)
    confirmed = await edit_preferences(
        runtime.store,
        user.id,
        mail_address=old.confirmation.address,
        stop_key=new_secret(),
        confirmation=None,
    )
    await retry_alerts_of(runtime, user.id)
    return await view_of_preferences(runtime, confirmed)


@router.delete("", status_code=204)
async def remove_mail_address(runtime: CurrentRuntime, user: CurrentUser) -> None:
    """No more mail is sent. Alerts by mail pause at their next event, and say why."""
    await forget_address(runtime, user.id)


async def _count_code(runtime: Runtime, name: str) -> None:
    id = digest_of(name)
    while True:
        now = runtime.clock()
        sent = await runtime.store.get(Attempts, id) or Attempts(id=id, count=0, expires_at=now)
        if sent.expires_at <= now:
            sent = sent.but(count=0, expires_at=now + DAY)
        if sent.count >= CODES_A_DAY:
            seconds = math.ceil(sent.expires_at - now)
            raise HTTPException(
                429,
                f"At most {CODES_A_DAY} codes are sent in a day. "
                f"Try again in {math.ceil(seconds / HOUR)} h.",
                {"Retry-After": str(seconds)},
            )
        with suppress(ConflictError):
            await runtime.store.put(sent.but(count=sent.count + 1))
            return
