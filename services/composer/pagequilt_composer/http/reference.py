"""The OpenAPI document, and /docs, which shows it without the internet."""

import re
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.routing import APIRoute
from fastapi.staticfiles import StaticFiles

from pagequilt.web.content_policy import hash_source
from pagequilt_composer.http.problems import MEDIA_TYPE, ProblemDetails

OPEN: dict[str, Any] = {"security": []}  # the `openapi_extra` of a /v1 route that needs no token
_SCHEMAS = "#/components/schemas/"


def operation_id(route: APIRoute) -> str:
    """Generated clients name their methods after this."""
    return route.name


def serve_reference(app: FastAPI) -> None:
    generate = app.openapi

    def document() -> dict[str, Any]:
        return app.openapi_schema or _complete(generate())

    app.openapi = document  # type: ignore[method-assign]
    app.add_route("/docs", _docs, include_in_schema=False)
    app.mount("/docs/files", StaticFiles(packages=[("fastapi_offline", "static")]))


def _complete(document: dict[str, Any]) -> dict[str, Any]:
    """Say once what holds for every route: how to sign in, and what an error looks like."""
    components = document["components"]
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    schemas = components["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    problem = ProblemDetails.model_json_schema(ref_template=_SCHEMAS + "{model}")
    schemas |= problem.pop("$defs") | {"ProblemDetails": problem}
    error = {
        "description": "What went wrong.",
        "content": {MEDIA_TYPE: {"schema": {"$ref": f"{_SCHEMAS}ProblemDetails"}}},
    }
    for path, operations in document["paths"].items():
        for operation in operations.values():
            operation["responses"].pop("422", None)
            operation["responses"]["default"] = error
            if path.startswith(("/v1/", "/p/")):
                operation.setdefault("security", [{"token": []}])
    return document


async def _docs(_: Request) -> Response:
    page = get_swagger_ui_html(
        openapi_url="/openapi.json",
        title="pagequilt API",
        swagger_js_url="/docs/files/swagger-ui-bundle.js",
        swagger_css_url="/docs/files/swagger-ui.css",
        swagger_favicon_url="/docs/files/favicon.png",
    )
    (script,) = re.findall(rb"<script>(.*?)</script>", page.body, re.DOTALL)
    page.headers["Content-Security-Policy"] = (
        f"default-src 'self'; script-src 'self' {hash_source(script)}; img-src 'self' data:; "
        "style-src 'self' 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'"
    )
    return page
