"""Keeping events for a digest or through quiet hours, and then sending them as one message."""
