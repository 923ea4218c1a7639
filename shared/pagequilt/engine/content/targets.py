"""What a link or picture points at, without the noise in its URL."""

import re

from pagequilt.web.noise import SESSION_IN_PATH, noise_in

_RENDITION = re.compile(
    r"(?:w|h|width|height|q|quality|dpr|resize|size)=[\d.,x]+|(?:fm|format|auto|fit)=[a-z,%\d]+"
)
_ORIGIN = re.compile(r"^https?://(?:www\.)?")
_HIDDEN_MAIL = re.compile(r"/cdn-cgi/l/email-protection#((?:[0-9a-f]{2})+)$")


def link_target(url: str) -> str:
    """Equal for two URLs that lead a reader to the same place."""
    if hidden := _HIDDEN_MAIL.search(url):
        # Cloudflare scrambles mail addresses with a new first byte in every response.
        key, *scrambled = bytes.fromhex(hidden[1])
        return "mailto:" + "".join(chr(byte ^ key) for byte in scrambled)
    url, _, fragment = url.partition("#")
    path, _, query = url.partition("?")
    target = SESSION_IN_PATH.sub("", _ORIGIN.sub("//", path)).removesuffix("/")
    if query := _without_noise(query):
        target += f"?{query}"
    if fragment := _without_noise(fragment) if "=" in fragment else fragment:
        target += f"#{fragment}"
    return target


def picture_target(url: str) -> str:
    """Equal for two URLs of one picture, in whatever size or format."""
    path, _, query = link_target(url).partition("?")
    kept = "&".join(pair for pair in query.split("&") if not _RENDITION.fullmatch(pair))
    return f"{path}?{kept}" if kept else path


def _without_noise(query: str) -> str:
    return "&".join(sorted(pair for pair in query.split("&") if pair and not noise_in(pair)))
