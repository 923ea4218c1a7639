"""A user's set-up as one JSON document."""
