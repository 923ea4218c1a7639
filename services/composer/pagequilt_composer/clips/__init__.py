"""Serving clips, their assets, and snapshots for the picker."""
