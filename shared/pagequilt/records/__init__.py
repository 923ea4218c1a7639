"""Every stored record. A collection has one writing service, and any service may read it."""
