"""Turns snapshots into index trees, matches, clips and events."""
