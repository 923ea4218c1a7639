"""Attributes in which a document made from data says what a web page leaves to be guessed."""

KEY = "data-pq-key"  # on an item: what it is known by, or nothing if only its place names it
TITLE = "data-pq-title"  # on an item
VALUE = "data-pq-value"  # on each element that stands for a value, unless it is a cell
MARKS = frozenset({KEY, TITLE, VALUE})
