"""Writes that several resources make: deleting a source also changes pages and alerts."""
