"""A crawl with no server, for `pagequilt crawl`."""
