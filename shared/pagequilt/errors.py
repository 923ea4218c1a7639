"""Errors whose message is written for the person who meets it."""


class PagequiltError(Exception):
    """Says what happened and what to do next. Shown as it is, without a traceback."""


class InputError(PagequiltError):
    """A URL, selector, page or setting cannot be used as given."""


class UnavailableError(PagequiltError):
    """The store or the broker cannot do the work now. Trying again later may succeed."""


class FetchError(PagequiltError):
    """A URL gave no usable answer. `code` names the kind of cause, for programs."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class BusyError(Exception):
    """There is no room for this work now. A handler's message comes again, and has not failed."""
