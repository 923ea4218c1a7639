"""Checking sources: when, under which lease, and what is kept of each answer."""
