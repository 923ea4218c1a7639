"""Replaying a source's steps in the browser."""
