"""The HTTP application."""

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware

from pagequilt import __version__
from pagequilt.service.runtime import Runtime
from pagequilt_composer import catalogue, delivery, proxies
from pagequilt_composer.accounts import administration, me, sessions, tokens
from pagequilt_composer.clips import routes as clips
from pagequilt_composer.components import index_tree
from pagequilt_composer.components import routes as components
from pagequilt_composer.crawls import routes as crawls
from pagequilt_composer.groups import crawl_search
from pagequilt_composer.groups import placing as tables
from pagequilt_composer.groups import routes as groups
from pagequilt_composer.history import inbox, log, values, versions
from pagequilt_composer.http import health
from pagequilt_composer.http.body_limit import BodyLimit
from pagequilt_composer.http.headers import DefaultHeaders
from pagequilt_composer.http.live import ChangeNotifier
from pagequilt_composer.http.locks import Locks
from pagequilt_composer.http.problems import answer_with_problems
from pagequilt_composer.http.reference import operation_id, serve_reference
from pagequilt_composer.imports import routes as imports
from pagequilt_composer.imports.waiting import OpenWatches
from pagequilt_composer.pages import notes, sharing, showing
from pagequilt_composer.pages import routes as pages
from pagequilt_composer.pages.cache import PageCache
from pagequilt_composer.screens import serve_screens
from pagequilt_composer.sources import bulk, finding, steps
from pagequilt_composer.sources import routes as sources
from pagequilt_composer.transfer import routes as transfer

# Routes are tried in order, so the busiest come first.
_PARTS = (
    finding,  # before `sources`, which would take "counts" for an id
    *(showing, sources, steps, components, clips, log, versions, values, delivery, pages, sharing),
    inbox,
    bulk,
    *(notes, groups, tables, crawl_search),
    *(crawls, sessions, me, tokens, administration, catalogue, transfer, index_tree, health),
    proxies,
    imports,
)


def create_app(runtime: Runtime, notifier: ChangeNotifier, open_watches: OpenWatches) -> FastAPI:
    app = FastAPI(
        title="pagequilt",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=operation_id,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.runtime = runtime
    app.state.notifier = notifier
    app.state.open_watches = open_watches
    app.state.page_cache = PageCache(runtime)
    app.state.locks = Locks()
    for part in _PARTS:
        app.include_router(part.router)
    serve_screens(app)
    serve_reference(app)
    answer_with_problems(app)
    app.add_middleware(BodyLimit)
    app.add_middleware(DefaultHeaders)
    if origins := runtime.settings.cors_origins:
        # Without credentials: another frontend sends a token, and never gets the session's powers.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=[origin.rstrip("/") for origin in origins],
            allow_methods=["*"],
            allow_headers=["Authorization", "Last-Event-ID"],
            expose_headers=["Content-Disposition", "Retry-After"],
        )
    return app
