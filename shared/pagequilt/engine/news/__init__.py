"""A change as a person would tell it: each thing by name, with its old and new value."""

from pagequilt.engine.news.lines import lines_of
from pagequilt.engine.news.wording import NewsLine, summary_of

__all__ = ["NewsLine", "lines_of", "summary_of"]
