"""That the separate services have a key. Written by the first of them to start."""

from pagequilt.store import Record


class KeyChosen(Record):
    """Holds nothing of the key. It only keeps a later service from making another."""

    collection = "key_chosen"

    id: str = "key"
