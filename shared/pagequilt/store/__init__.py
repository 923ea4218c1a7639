"""The Store port. Its adapters are `sqlite` and `mongo`."""

from pagequilt.store.port import BlobInfo, ConflictError, Key, Record, Store, unsynced

__all__ = ["BlobInfo", "ConflictError", "Key", "Record", "Store", "unsynced"]
