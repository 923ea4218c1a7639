"""Schedules, HTTP, robots.txt, politeness, the browser and assets."""
