import pytest

from tests.signing_in.club import Club


@pytest.fixture
def club(site):
    return Club(site)
