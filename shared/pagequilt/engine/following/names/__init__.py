"""Names: how a reader would tell someone where a value is.

That is its column and row, its card's title, its section's heading, and the page's subject.
"""
