"""Every error leaves as application/problem+json (RFC 9457)."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException as RoutingException

from pagequilt.errors import PagequiltError, UnavailableError
from pagequilt.store import ConflictError
from pagequilt_composer.http.faults import Fault, FieldError, fault_of, printable

MEDIA_TYPE = "application/problem+json"
MAX_FAULTS = 20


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
            faults = [fault_of(each) for each in error.errors()[:MAX_FAULTS]]
            detail = "; ".join(f"{fault.field}: {fault.message}" for fault in faults)
            return _problem(422, detail, faults=faults)
        case FieldError():
            return _problem(422, str(error), faults=[error.fault])
        case UnavailableError():
            return _problem(503, str(error), headers={"Retry-After": "5"})
        case PagequiltError():
            return _problem(422, str(error))
        case ConflictError():
            return _problem(409, "Something else changed this at the same moment. Try again.")
    return _problem(500, "pagequilt failed to answer. The server's log has the cause.")


def _problem(
    status: int,
    detail: str,
    *,
    faults: list[Fault] | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    title = HTTPStatus(status).phrase
    problem = ProblemDetails(title=title, status=status, detail=printable(detail), errors=faults)
    return Response(problem.model_dump_json(exclude_none=True), status, headers, MEDIA_TYPE)
