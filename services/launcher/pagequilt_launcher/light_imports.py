"""Keeping the parts of FastAPI that a server seldom or never uses out of its memory."""

import importlib
import sys

from pydantic import BaseModel


def import_fastapi_lightly() -> None:
    # It would load all of pydantic 1, only to ask whether one of our models is of that kind.
    sys.modules.setdefault("pydantic.v1", None)  # type: ignore[arg-type]
    # Its models of OpenAPI are needed only when somebody opens the API's reference.
    BaseModel.model_config["defer_build"] = True
    try:
        importlib.import_module("fastapi")
    finally:
        del BaseModel.model_config["defer_build"]
