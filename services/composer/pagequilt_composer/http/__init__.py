"""The plumbing that the routes share."""
