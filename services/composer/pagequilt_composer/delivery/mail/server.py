"""/v1/mail-server: the SMTP server through which users get mail."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field, StringConstraints

from pagequilt.errors import InputError
from pagequilt.ids import new_id
from pagequilt.records.preferences import MAIL_SERVER_ID, MailServer, Security
from pagequilt.records.subscriptions import Subscription
from pagequilt.service.runtime import Runtime
from pagequilt_composer.delivery.cursors import retry_pending
from pagequilt_composer.delivery.mail.addresses import Address
from pagequilt_composer.delivery.mail.smtp import send_mail
from pagequilt_composer.delivery.messages.model import Message
from pagequilt_composer.http.access import CurrentAdmin, CurrentRuntime
from pagequilt_composer.http.bodies import Body, Title
from pagequilt_composer.http.problems import not_found

router = APIRouter(prefix="/v1/mail-server", tags=["Subscriptions"])

_PORTS: dict[Security, int] = {"starttls": 587, "tls": 465, "none": 25}


class MailServerDraft(Body):
    host: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=253)]
    port: int | None = Field(default=None, ge=1, le=65535, description="Default: 587, 465 or 25.")
    security: Security = "starttls"
    username: Title = ""
    password: str | None = Field(
        default=None,
        max_length=1000,
        repr=False,
        description="Never shown. Left out, it is kept while the server and the user name stay.",
    )
    sender: Address = Field(description="The address that mail comes from.")


class MailServerView(BaseModel):
    host: str
    port: int
    security: Security
    username: str
    sender: str
    has_password: bool
    needs_password: bool = Field(description="It was encrypted with a key that is gone.")
    links_start_with: str = Field(description="PAGEQUILT_PUBLIC_URL sets it.")


class MailTest(Body):
    to: Address


class MailTestResult(BaseModel):
    succeeded: bool
    detail: str = Field(description="Why it failed.")


def _view(runtime: Runtime, server: MailServer) -> MailServerView:
    return MailServerView(
        **dict(server),
        has_password=bool(server.password),
        needs_password=bool(server.lost_secrets(runtime.keys)),
        links_start_with=runtime.settings.base_url,
    )


async def _load(runtime: Runtime) -> MailServer:
    if server := await runtime.store.get(MailServer, MAIL_SERVER_ID):
        return server
    raise not_found("mail server")


@router.get("")
async def get_mail_server(runtime: CurrentRuntime, admin: CurrentAdmin) -> MailServerView:
    return _view(runtime, await _load(runtime))


@router.put("")
async def set_mail_server(
    runtime: CurrentRuntime, admin: CurrentAdmin, draft: MailServerDraft
) -> MailServerView:
    """Mail that was waiting for a server that works is then tried at once."""
    if draft.host.count(":") == 1 or not set(draft.host).isdisjoint("/@ "):
        raise InputError("Give the server's name alone, such as smtp.example.org.")
    store, port = runtime.store, draft.port or _PORTS[draft.security]
    server = MailServer(
        **dict(draft) | {"port": port, "password": runtime.keys.encrypt(draft.password or "")},
        id=MAIL_SERVER_ID,
    )
    old = await store.get(MailServer, MAIL_SERVER_ID)
    if old and old.password and draft.password is None and draft.username:
        way = ("host", "port", "security", "username")
        if any(getattr(old, name) != getattr(server, name) for name in way):
            raise InputError(
                "Enter the password again. A stored one goes only where it went before."
            )
        server = server.but(password=old.password)
    server = await store.put(server.but(revision=old.revision if old else 0))
    async for subscription in store.scan(Subscription):
        if subscription.mail:
            await retry_pending(runtime, subscription)
    return _view(runtime, server)


@router.delete("", status_code=204)
async def delete_mail_server(runtime: CurrentRuntime, admin: CurrentAdmin) -> None:
    """Alerts by mail then wait, and say why."""
    await runtime.store.delete(MailServer, MAIL_SERVER_ID)


@router.post("/test")
async def test_mail_server(
    runtime: CurrentRuntime, admin: CurrentAdmin, test: MailTest
) -> MailTestResult:
    """Send a mail now, and say how that went."""
    message = Message("pagequilt can send mail", "The mail server's settings work.")
    outcome = await send_mail(runtime, await _load(runtime), test.to, new_id(), message)
    return MailTestResult(succeeded=outcome.succeeded, detail=outcome.detail)
