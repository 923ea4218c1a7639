"""A parsed page: its elements, their selectors, and what a visitor sees of them."""
