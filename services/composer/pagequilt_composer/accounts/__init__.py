"""Users, and the sessions, tokens and links by which they are known."""
