"""What the parser's nodes lack."""

from selectolax.lexbor import LexborNode


def elements_in(node: LexborNode) -> list[LexborNode]:
    """Its children, without text and comments."""
    return [child for child in node.iter() if child.is_element_node]
