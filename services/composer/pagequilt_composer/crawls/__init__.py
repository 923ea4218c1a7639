"""The routes that start and steer crawls, and give their results."""
