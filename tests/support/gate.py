"""Holds requests open, so that a test knows that several workers are at work."""

import threading

from tests.support.waiting import eventually

ONE_PATIENT_REQUEST = ("CONCURRENT_REQUESTS=1", "DOWNLOAD_TIMEOUT=300")
"""With these Scrapy settings, each request at the gate is another worker's."""


class Gate:
    def __init__(self):
        self.held = []
        self._opened = threading.Event()

    def before(self, page):
        def reply(hit):
            if not self._opened.is_set():
                self.held.append(hit.path)
                self._opened.wait(300)
            return page

        return reply

    def wait_for(self, requests):
        eventually(lambda: len(self.held) >= requests)

    def open(self):
        self._opened.set()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.open()
