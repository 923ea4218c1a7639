"""Knowing a file again when its address is signed anew in every copy of the page."""

import re

from pagequilt.web.noise import Noise, noise_in

# Signature parameters that `noise` does not know: those of Akamai, Alibaba, Discord and Meta.
_PROOF = re.compile(r"(?:hdnts|hdnea|__token__|auth_key|hm|oh)=.{16,}", re.I)
_TERMS = re.compile(
    r"(?:policy|(?:x-amz-|x-goog-)?expires?|expiry|exp|se|st|skt|ske|oe|ex|is|_nc_\w+)=.*", re.I
)
# These may choose the file, as in `get.php?token=`. They are signatures if the path names a file.
_MAYBE_PROOF = re.compile(r"(?:(?:\w+_)?token|jwt|auth)=.{16,}", re.I)
_DIGEST = re.compile(r"(?:md5|hash|s)=.{16,}", re.I)
_EXPIRY = re.compile(r"(?:expires?|expiry|exp|e)=\d{10,13}", re.I)
_FILE = re.compile(r"\.(?:avif|css|gif|ico|jpe?g|otf|png|svg|ttf|webp|woff2?)$", re.I)


def without_signature(url: str) -> str:
    """An unsigned address is left whole: there, a new cache buster means a new picture."""
    path, _, query = url.partition("?")
    if not query:
        return url
    pairs, names_a_file = query.split("&"), bool(_FILE.search(path))

    def proves(pair: str) -> bool:
        is_likely = names_a_file and (_MAYBE_PROOF.fullmatch(pair) or _EXPIRY.fullmatch(pair))
        return bool(is_likely or _PROOF.fullmatch(pair) or noise_in(pair) is Noise.SIGNATURE)

    def goes_with_a_proof(pair: str) -> bool:
        if names_a_file and (noise_in(pair) or _DIGEST.fullmatch(pair)):
            return True
        return bool(_TERMS.fullmatch(pair) or noise_in(pair) is Noise.ONE_TIME)

    if not any(map(proves, pairs)):
        return url
    kept = "&".join(pair for pair in pairs if not (proves(pair) or goes_with_a_proof(pair)))
    return f"{path}?{kept}"
