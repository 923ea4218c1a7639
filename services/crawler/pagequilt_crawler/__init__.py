"""The frontier, page records and reports."""
