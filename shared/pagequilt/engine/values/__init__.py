"""A block's value: a price with its currency, a figure with its unit, or whether it is in stock.

`read_values` finds a block's figures, and `find_value` says which of them is its value.
"""

from pagequilt.engine.locales import DecimalMark, Locale, locale_of
from pagequilt.engine.values.figures import figures_in
from pagequilt.engine.values.following import Known, continues, find_value
from pagequilt.engine.values.labels import first_figure, labelled, named_value
from pagequilt.engine.values.model import Figure, Reading, Value, value_of
from pagequilt.engine.values.reading import read_lines, read_values
from pagequilt.engine.values.series import Point, Series

__all__ = [
    "DecimalMark",
    "Figure",
    "Known",
    "Locale",
    "Point",
    "Reading",
    "Series",
    "Value",
    "continues",
    "figures_in",
    "find_value",
    "first_figure",
    "labelled",
    "locale_of",
    "named_value",
    "read_lines",
    "read_values",
    "value_of",
]
