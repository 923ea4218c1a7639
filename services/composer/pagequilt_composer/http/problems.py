"""Every error leaves as application/problem+json (RFC 9457)."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException as RoutingException

from pagequilt.errors import PagequiltError, UnavailableError
from pagequilt.store import ConflictError

MEDIA_TYPE = "application/problem+json"
MAX_FAULTS = 20


class Fault(BaseModel):
    field: str
    message: str


class ProblemDetails(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[Fault] | None = None


def not_found(what: str) -> HTTPException:
    """Also the answer for what belongs to someone else, so that ids reveal nothing."""
    return HTTPException(404, f"There is no such {what}.")


def answer_with_problems(app: FastAPI) -> None:
    for kind in (RoutingException, RequestValidationError, PagequiltError, ConflictError):
        app.add_exception_handler(kind, _answer)
    app.add_exception_handler(Exception, _answer)


async def _answer(_: Request, error: Exception) -> Response:
    match error:
        case RoutingException():
            return _problem(error.status_code, error.detail, headers=error.headers)
        case RequestValidationError():
            faults = _faults_of(error)
            detail = "; ".join(f"{fault.field}: {fault.message}" for fault in faults)
            return _problem(422, detail, faults=faults)
        case UnavailableError():
            return _problem(503, str(error), headers={"Retry-After": "5"})
        case PagequiltError():
            return _problem(422, str(error))
        case ConflictError():
            return _problem(409, "Something else changed this at the same moment. Try again.")
    return _problem(500, "pagequilt failed to answer. The server's log has the cause.")


def _faults_of(error: RequestValidationError) -> list[Fault]:
    """Names the field and the rule but never the value, which may be a password or a cookie."""
    faults = []
    for fault in error.errors()[:MAX_FAULTS]:
        place, *path = fault["loc"]
        message = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "json_invalid":
            path, message = [], f"This is not valid JSON: {fault['ctx']['error']}"
        elif isinstance(fault.get("input"), bytes):
            message = "Send JSON, with the header Content-Type: application/json"
        field = ".".join(map(str, path)) or place
        faults.append(Fault(field=_printable(field), message=_printable(message)))
    return faults


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _problem(
    status: int,
    detail: str,
    *,
    faults: list[Fault] | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    title = HTTPStatus(status).phrase
    problem = ProblemDetails(title=title, status=status, detail=_printable(detail), errors=faults)
    return Response(problem.model_dump_json(exclude_none=True), status, headers, MEDIA_TYPE)
