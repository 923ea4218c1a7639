"""What the parser's nodes lack."""

import re

from selectolax.lexbor import LexborNode

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def elements_in(node: LexborNode) -> list[LexborNode]:
    """Its children, without text and comments."""
    return [child for child in node.iter() if child.is_element_node]
