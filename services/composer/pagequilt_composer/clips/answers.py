"""HTTP answers for what came from other sites. Nothing in them may run, or load from outside."""

import asyncio
import gzip
import io
from functools import partial

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse

from pagequilt.ids import digest
from pagequilt_composer.clips.documents import gzipped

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
_PART_BYTES = 2**18


async def answer(request: Request, body: bytes, media_type: str, *, is_final: bool) -> Response:
    """`is_final`: this URL will never give anything else."""
    headers = _headers(media_type, None if is_final else body)
    if _is_known(request, headers):
        return Response(status_code=304, headers=headers)
    is_drawing = media_type == "image/svg+xml"
    if is_drawing:
        headers["Content-Disposition"] = "attachment"  # opened alone, it could pose as our page
    if (is_drawing or media_type.startswith("text/")) and _takes_gzip(request):
        headers["Content-Encoding"] = "gzip"
        is_large = len(body) > _THREADED_BYTES
        body = await asyncio.to_thread(gzipped, body) if is_large else gzipped(body)
    return Response(body, headers=headers, media_type=media_type)


def gzipped_document(request: Request, packed: bytes) -> Response:
    """A document that is too large to unpack at once, and may be another next time."""
    headers = _headers("text/html", packed)
    if _is_known(request, headers):
        return Response(status_code=304, headers=headers)
    if _takes_gzip(request):
        return HTMLResponse(packed, headers=headers | {"Content-Encoding": "gzip"})
    parts = iter(partial(gzip.GzipFile(fileobj=io.BytesIO(packed)).read, _PART_BYTES), b"")
    return StreamingResponse(parts, headers=headers, media_type="text/html")


def _headers(media_type: str, changing_body: bytes | None) -> dict[str, str]:
    headers = {
        "Content-Security-Policy": DOCUMENT_POLICY if media_type == "text/html" else ASSET_POLICY,
        "X-Content-Type-Options": "nosniff",
        "X-DNS-Prefetch-Control": "off",  # or the browser would look up every link's host
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "private, max-age=31536000, immutable",
        "Vary": "Accept-Encoding",
    }
    if changing_body is not None:
        headers |= {"Cache-Control": "private, no-cache", "ETag": f'W/"{digest(changing_body)}"'}
    return headers


def _is_known(request: Request, headers: dict[str, str]) -> bool:
    return "ETag" in headers and request.headers.get("if-none-match") == headers["ETag"]


def _takes_gzip(request: Request) -> bool:
    return "gzip" in request.headers.get("accept-encoding", "")
