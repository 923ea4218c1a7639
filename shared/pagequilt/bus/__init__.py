"""The Bus port. Its adapters are `embedded` and `rabbit`."""

from pagequilt.bus.port import Bus, FormerQueues, Message, Parked, Queue

__all__ = ["Bus", "FormerQueues", "Message", "Parked", "Queue"]
