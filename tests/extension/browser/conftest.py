import pytest

from tests.support.browser import playwright_session


@pytest.fixture(scope="module")
def playwright():
    """Not for the session: while it lives, no other test in this process can start an event loop."""
    with playwright_session() as running:
        yield running
