"""A page's text must not steer the terminal."""

import re

# All but the tab, which separates columns.
CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
