"""Cutting text to fit a line."""


def shorten(text: str, limit: int) -> str:
    """At a space if one is near, since not every script has them."""
    if len(text) <= limit:
        return text
    cut = text.rfind(" ", limit // 2, limit)
    return f"{text[: cut if cut > 0 else limit - 1].rstrip(',;:.-– ')}…"
