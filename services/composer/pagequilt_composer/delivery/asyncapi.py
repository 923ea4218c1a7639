"""The AsyncAPI document, made from the models that the events are made from."""

from functools import cache
from typing import Any

from fastapi import APIRouter
from pydantic.json_schema import models_json_schema

from pagequilt import __version__
from pagequilt.messages.events import EVENT_TYPES, Event
from pagequilt_composer.delivery.sending import Ping
from pagequilt_composer.delivery.webhooks import CONTENT_TYPE

router = APIRouter(tags=["Events"])

_MEANINGS = {
    "component.updated": "A reader would notice a change in a pinned component.",
    "component.missing": "A pinned component is no longer found. Its last good clip is kept.",
    "component.recovered": "A missing component has been found again.",
    "subscription.test": "Somebody tested a subscription.",
}
_EXCHANGE = {"name": "pagequilt.events", "type": "topic", "durable": True, "autoDelete": False}
_SIGNED_HEADERS = ("webhook-id", "webhook-timestamp", "webhook-signature")


@router.get("/asyncapi.json")
async def get_asyncapi() -> dict[str, Any]:
    """The events and their channels, as AsyncAPI 3.0."""
    return document()


@cache
def document() -> dict[str, Any]:
    _, schemas = models_json_schema(
        [(Event, "serialization"), (Ping, "serialization")],
        ref_template="#/components/schemas/{model}",
    )
    channels: dict[str, dict[str, Any]] = {
        type: {
            "address": type,
            "description": "A routing key. The exchange carries the events of all users.",
            "messages": _messages(type),
            "bindings": {"amqp": {"is": "routingKey", "exchange": _EXCHANGE}},
        }
        for type in EVENT_TYPES
    }
    channels["stream"] = {
        "address": "/v1/sources/{source_id}/events/stream",
        "description": "Server-sent events, which resume from `Last-Event-ID`.",
        "parameters": {"source_id": {}},
        "messages": _messages(*EVENT_TYPES),
    }
    channels["webhook"] = {
        "address": None,
        "description": "A POST to a subscription's URL, signed as Standard Webhooks says, with "
        f"the headers {', '.join(_SIGNED_HEADERS)}.",
        "messages": _messages(*_MEANINGS),
    }
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "pagequilt events",
            "version": __version__,
            "description": "CloudEvents 1.0, delivered at least once and numbered per source.",
        },
        "defaultContentType": CONTENT_TYPE,
        "channels": channels,
        "operations": {
            f"send.{name}": {"action": "send", "channel": {"$ref": f"#/channels/{name}"}}
            for name in channels
        },
        "components": {
            "messages": {type: _message(type) for type in _MEANINGS},
            "schemas": schemas["$defs"],
        },
    }


def _messages(*types: str) -> dict[str, Any]:
    return {type: {"$ref": f"#/components/messages/{type}"} for type in types}


def _message(type: str) -> dict[str, Any]:
    model = Event if type in EVENT_TYPES else Ping
    of_this_type = {"type": "object", "properties": {"type": {"const": type}}}
    return {
        "name": type,
        "summary": _MEANINGS[type],
        "payload": {"allOf": [{"$ref": f"#/components/schemas/{model.__name__}"}, of_this_type]},
    }
