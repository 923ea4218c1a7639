"""The link in each mail that stops it, with no sign-in.

Opening it only asks, since mail scanners open every link. A POST stops, as RFC 8058 has it.
"""

from collections.abc import Sequence
from hmac import compare_digest

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from pagequilt.records.preferences import Preferences
from pagequilt.records.revocations import note_revoked
from pagequilt.records.subscriptions import Subscription
from pagequilt.service.runtime import Runtime
from pagequilt_composer.delivery.messages.writing import templates
from pagequilt_composer.http.access import CurrentRuntime
from pagequilt_composer.http.credentials import digest_of

router = APIRouter(prefix="/mail/stop/{user_id}/{key}", include_in_schema=False)

_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


async def forget_address(runtime: Runtime, user_id: str) -> None:
    if preferences := await runtime.store.get(Preferences, user_id):
        await note_revoked(runtime.revocations, preferences.stop_key)
        await runtime.store.update(Preferences, user_id, Preferences.without_mail)


@router.get("")
async def ask(runtime: CurrentRuntime, user_id: str, key: str, alert: str = "") -> HTMLResponse:
    if not await _is_key_of(runtime, user_id, key):
        return _spent()
    choices = [("Stop all mail", "")]
    explanation = "pagequilt sends alerts to this address."
    if subscription := await _alert_of(runtime, user_id, alert):
        choices.insert(0, ("Stop this alert", f"alert={subscription.id}"))
        explanation = f"This mail came from the alert “{subscription.label}”."
    return _page("Stop this mail?", explanation, choices)


@router.post("")
async def stop(runtime: CurrentRuntime, user_id: str, key: str, alert: str = "") -> HTMLResponse:
    if not await _is_key_of(runtime, user_id, key):
        return _spent()
    if not alert:
        await forget_address(runtime, user_id)
        return _page("All mail has stopped", "To get it again, confirm the address under Account.")
    if await _alert_of(runtime, user_id, alert):
        problem = "It was stopped with the link in one of its mails."
        await runtime.store.update(
            Subscription, alert, lambda each: each.but(paused=True, problem=problem)
        )
    return _page("This alert has stopped", "To get it again, resume it under Alerts.")


async def _is_key_of(runtime: Runtime, user_id: str, key: str) -> bool:
    preferences = await runtime.store.get(Preferences, user_id)
    if preferences is None or not preferences.stop_key:
        return False
    return compare_digest(digest_of(key), digest_of(preferences.stop_key))


async def _alert_of(runtime: Runtime, user_id: str, id: str) -> Subscription | None:
    subscription = await runtime.store.get(Subscription, id) if id else None
    is_theirs = subscription and subscription.owner_id == user_id and subscription.mail
    return subscription if is_theirs else None


def _spent() -> HTMLResponse:
    explanation = "Its mail has stopped already, or a later mail has a newer link."
    return _page("This link no longer works", explanation, status=404)


def _page(
    title: str, explanation: str, choices: Sequence[tuple[str, str]] = (), status: int = 200
) -> HTMLResponse:
    template = templates().get_template("stop.html")
    html = template.render(title=title, explanation=explanation, choices=choices)
    return HTMLResponse(html, status, {"Content-Security-Policy": _POLICY})
