"""A user's set-up as one JSON document. `kinds.py` says how to add a kind of record to it."""
