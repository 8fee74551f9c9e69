"""What a user should hear at once. `skimhound crawl` prints these, and under Scrapy they go to its log."""

import logging

from classifier.processes import send

notices = logging.getLogger(__name__)


def send_notices_to_parent() -> None:
    """For a helper process. Its parent gets each as text."""
    notices.addHandler(_ToParent())
    notices.propagate = False


class _ToParent(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        send(record.getMessage())
