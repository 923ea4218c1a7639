"""An alert's mail to its owner."""

from dataclasses import replace

from pagequilt.records.preferences import MAIL_SERVER_ID, MailServer, Preferences, preferences_of
from pagequilt.records.subscriptions import Subscription
from pagequilt.service.runtime import Runtime
from pagequilt_composer.delivery.mail.smtp import LOST_PASSWORD, send_mail
from pagequilt_composer.delivery.messages.model import Footer, Message
from pagequilt_composer.delivery.outcome import Outcome

NO_SERVER = "No mail server is set. An administrator sets one under Administration."
NO_ADDRESS = "You have no confirmed mail address. Confirm one under Account."


async def usable_mailbox(
    runtime: Runtime, user_id: str
) -> tuple[MailServer, Preferences] | Outcome:
    """Or why nothing can be sent."""
    server = await runtime.store.get(MailServer, MAIL_SERVER_ID)
    preferences = await preferences_of(runtime.store, user_id)
    if server is None:
        return Outcome(False, NO_SERVER)
    if not preferences.mail_address:
        return Outcome(False, NO_ADDRESS, is_final=True)
    if server.lost_secrets(runtime.keys):
        return Outcome(False, LOST_PASSWORD)
    return server, preferences


async def mail_to_owner(
    runtime: Runtime, subscription: Subscription, id: str, message: Message, footer: Footer
) -> Outcome:
    found = await usable_mailbox(runtime, subscription.owner_id)
    if isinstance(found, Outcome):
        return found
    server, preferences = found
    path = f"/mail/stop/{preferences.id}/{preferences.stop_key}?alert={subscription.id}"
    footer = replace(footer, stop_url=runtime.settings.base_url + path)
    to = preferences.mail_address or ""
    return await send_mail(runtime, server, to, f"{subscription.id}.{id}", message, footer)
