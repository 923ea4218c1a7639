"""Read a block as a visitor would."""

from selectolax.lexbor import LexborNode

from pagequilt.engine.content.model import Content
from pagequilt.engine.page import Page


def read_content(page: Page, node: LexborNode) -> Content:
    return Content(" ".join(node.text(separator=" ").split()))
