"""The kinds of event. Apart from the events, so that naming a queue loads none of the engine."""

from typing import Literal

EventType = Literal["component.updated", "component.missing", "component.recovered"]
