"""Mirroring what clips need to look right."""
