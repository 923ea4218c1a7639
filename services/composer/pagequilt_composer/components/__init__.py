"""The blocks that a source offers, and those that a user has pinned."""
