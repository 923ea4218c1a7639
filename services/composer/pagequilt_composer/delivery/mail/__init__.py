"""Mail to a user's own confirmed address, through the server that an administrator has set."""
