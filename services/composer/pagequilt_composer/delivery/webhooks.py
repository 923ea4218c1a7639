"""Posting a CloudEvent, signed as the Standard Webhooks specification says."""

import base64
import hmac
import secrets

from pagequilt.encryption import Keyring
from pagequilt.errors import FetchError
from pagequilt.records.subscriptions import Subscription
from pagequilt.service.runtime import Runtime
from pagequilt.web.headers import retry_after
from pagequilt.web.outbound import Outbound
from pagequilt_composer.delivery.outcome import Outcome

CONTENT_TYPE = "application/cloudevents+json"
_SECRET_PREFIX = "whsec_"
_ANSWER_BYTES = 300  # of a refusal, kept in the delivery log


def new_signing_secret() -> str:
    return _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def signature(secret: str, id: str, timestamp: int, body: bytes) -> str:
    key = base64.b64decode(secret.removeprefix(_SECRET_PREFIX))
    signed = hmac.digest(key, f"{id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(signed).decode()}"


def lost_secrets_problem(subscription: Subscription, keys: Keyring) -> str | None:
    remedies = {
        "secret": "make a new signing secret",
        "authorization": "enter the Authorization header again",
    }
    lost = " and ".join(remedies[name] for name in subscription.lost_secrets(keys))
    if not lost:
        return None
    return f"pagequilt no longer has this webhook's secrets. Events wait until you {lost}."


async def post(
    runtime: Runtime, outbound: Outbound, subscription: Subscription, id: str, body: bytes
) -> Outcome:
    assert subscription.url
    keys, now = runtime.keys, int(runtime.clock())
    if problem := lost_secrets_problem(subscription, keys):
        return Outcome(False, problem)
    signing = [subscription.secret]
    old = subscription.old_secret
    if old and now < subscription.old_secret_until and keys.opens(old):
        signing.append(old)
    headers = {
        "content-type": CONTENT_TYPE,
        "accept-encoding": "identity",
        "webhook-id": id,
        "webhook-timestamp": str(now),
        "webhook-signature": " ".join(signature(keys.decrypt(s), id, now, body) for s in signing),
    }
    if subscription.authorization:
        headers["authorization"] = keys.decrypt(subscription.authorization)
    try:
        reply = await outbound.request(
            "POST",
            subscription.url,
            headers=headers,
            content=body,
            max_bytes=_ANSWER_BYTES,
            truncate=True,
            wants_body=lambda status, _: status >= 400,
            timeout=runtime.settings.delivery_timeout,
        )
    except FetchError as error:
        return Outcome(False, str(error))
    if 200 <= reply.status < 300:
        return Outcome(True, status=reply.status)
    if 300 <= reply.status < 400:
        said = "Redirects are not followed; give the final URL."
    else:
        said = " ".join(reply.body.decode(errors="replace").split())
    return Outcome(
        False,
        f"The receiver answered {reply.status}. {said}".strip(),
        reply.status,
        retry_after=retry_after(reply.headers, runtime.clock()) or 0.0,
        is_final=reply.status == 410,
    )
