"""Capped processes for whatever parses a page."""
