"""What the services tell each other and their subscribers, and the queues that carry it."""
