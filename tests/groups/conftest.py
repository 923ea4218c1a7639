import pytest

from pagequilt_composer.groups import finder


@pytest.fixture
def quick_finder(monkeypatch):
    monkeypatch.setattr(finder, "QUIET_SECONDS", 0.02)
    monkeypatch.setattr(finder, "LATER_SECONDS", 0.2)
