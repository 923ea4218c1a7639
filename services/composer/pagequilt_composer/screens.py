"""The files of the UI. They are open to all, as they hold no data."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

FOLDER = Path(__file__).parent / "static"
POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # Revalidated each time, so that an upgrade never mixes old modules with new ones.
        response.headers.update({"Cache-Control": "no-cache", "Content-Security-Policy": POLICY})
        return response


def serve_screens(app: FastAPI) -> None:
    files = _Files(directory=FOLDER, check_dir=False)

    async def index(request: Request) -> Response:
        return await files.get_response("index.html", request.scope)

    app.add_route("/", index, include_in_schema=False)
    app.mount("/static", GZipMiddleware(files, compresslevel=6))
