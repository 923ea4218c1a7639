"""Signing in to a source's site, and again when the session has ended."""
