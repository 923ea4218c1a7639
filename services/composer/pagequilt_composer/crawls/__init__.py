"""Starting and steering crawls, and what can be made of their pages."""

from typing import TYPE_CHECKING

from pagequilt_composer.crawls.control import forget_user, running

if TYPE_CHECKING:
    from pagequilt_composer.crawls.routes import router

__all__ = ["forget_user", "router", "running"]


def __getattr__(name: str) -> object:
    # The command line and the workers use this package too, and need no web framework.
    if name == "router":
        from pagequilt_composer.crawls.routes import router

        return router
    raise AttributeError(name)
