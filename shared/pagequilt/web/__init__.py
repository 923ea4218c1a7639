"""The outside web: URLs, headers, the address guard and the one way to make a request."""
