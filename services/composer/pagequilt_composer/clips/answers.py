"""HTTP answers for what came from other sites. Nothing in them may run, or load from outside."""

import asyncio
import gzip

from fastapi import Request, Response

from pagequilt.ids import digest

# For a frame that shows a clip. The last two let a click on a link open a new tab.
SANDBOX = "allow-same-origin allow-popups allow-popups-to-escape-sandbox"

# These hold by themselves, should the sanitiser fail or a document be opened outside its frame.
DOCUMENT_POLICY = (
    "default-src 'none'; img-src 'self' data:; font-src 'self' data:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; "
    f"frame-ancestors 'self'; sandbox {SANDBOX}"
)
ASSET_POLICY = (
    "default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'; sandbox"
)

_THREADED_BYTES = 100_000  # larger bodies take milliseconds to compress


async def answer(request: Request, body: bytes, media_type: str, *, is_final: bool) -> Response:
    """`is_final`: this URL will never give anything else."""
    headers = {
        "Content-Security-Policy": DOCUMENT_POLICY if media_type == "text/html" else ASSET_POLICY,
        "X-Content-Type-Options": "nosniff",
        "X-DNS-Prefetch-Control": "off",  # or the browser would look up every link's host
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "private, max-age=31536000, immutable",
        "Vary": "Accept-Encoding",
    }
    if not is_final:
        headers |= {"Cache-Control": "private, no-cache", "ETag": f'W/"{digest(body)}"'}
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response(status_code=304, headers=headers)
    is_drawing = media_type == "image/svg+xml"
    if is_drawing:
        headers["Content-Disposition"] = "attachment"  # opened alone, it could pose as our page
    is_text = is_drawing or media_type.startswith("text/")
    if is_text and "gzip" in request.headers.get("accept-encoding", ""):
        headers["Content-Encoding"] = "gzip"
        is_large = len(body) > _THREADED_BYTES
        body = await asyncio.to_thread(_gzip, body) if is_large else _gzip(body)
    return Response(body, headers=headers, media_type=media_type)


def _gzip(body: bytes) -> bytes:
    return gzip.compress(body, 6, mtime=0)
