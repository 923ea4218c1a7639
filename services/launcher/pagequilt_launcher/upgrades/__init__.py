"""Bringing a store or a backup of an older format up to date."""
