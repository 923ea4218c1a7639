"""The Bus port. Its adapters are `embedded` and `rabbit`."""

from pagequilt.bus.port import Bus, Message, Parked, Queue

__all__ = ["Bus", "Message", "Parked", "Queue"]
