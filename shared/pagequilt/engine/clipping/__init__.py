"""Cutting a block out of a page, with what is needed to make it look as it did there."""

from pagequilt.engine.clipping.cutting import clip, clip_whole_page, needs_of_whole_page, origin_of
from pagequilt.engine.clipping.markup import Markup

__all__ = ["Markup", "clip", "clip_whole_page", "needs_of_whole_page", "origin_of"]
