"""Finding a block's counterpart on another page of its site, or in each item of its list."""

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from pagequilt.engine.following.answers import Found
from pagequilt.engine.following.matching import follow
from pagequilt.engine.following.names.model import Name
from pagequilt.engine.following.signature import Signature
from pagequilt.engine.html.page import Page


def find_like(page: Page, signature: Signature) -> LexborNode | None:
    """The same field on a sibling page. None if it lacks one, or is a page of another kind."""
    name = Name(signature.names[0].form) if signature.names else None
    latest = replace(signature.latest, name=name, labels=())
    (answer,) = follow(page, [replace(signature, latest=latest, picked=name)], learning=False)
    return answer.node if isinstance(answer, Found) else None
