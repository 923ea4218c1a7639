"""A sample site that updates and redesigns itself, and a personal page that follows it."""
