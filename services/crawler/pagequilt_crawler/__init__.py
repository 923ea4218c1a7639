"""Steers crawls: the frontier, and the record of each page."""
