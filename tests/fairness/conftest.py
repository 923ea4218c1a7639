import threading

import pytest

from tests.support.site import Answer, document


class Gate:
    """A page whose answers are held back until it is opened."""

    def __init__(self):
        self.held = []
        self._open = threading.Event()

    def __call__(self, request):
        self.held.append(request)
        self._open.wait(200)
        return Answer(document("At last"))

    def open(self):
        self._open.set()


@pytest.fixture
def gate():
    gate = Gate()
    yield gate
    gate.open()
