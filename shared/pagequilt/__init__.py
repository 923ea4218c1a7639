"""What the services share: records, messages, the two ports and the engine."""

__version__ = "0.1.0"
