"""A crawl that takes fields: its table, and how that differs from the last run's."""
