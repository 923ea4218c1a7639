"""The HTTP application."""

from fastapi import FastAPI

from pagequilt import __version__
from pagequilt.runtime import Runtime
from pagequilt_composer.live import Touches
from pagequilt_composer.problems import answer_with_problems

MAX_BODY_BYTES = 4 * 1024 * 1024


def create_app(runtime: Runtime, touches: Touches) -> FastAPI:
    app = FastAPI(title="pagequilt", version=__version__, max_body_size=MAX_BODY_BYTES)
    app.state.runtime = runtime
    app.state.touches = touches
    answer_with_problems(app)
    return app
