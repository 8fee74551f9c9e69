"""The redirects that a worker's open pages have been through.

The store has each target tidied. As it was given it may hold a session's key, so that stays in memory.
Another worker, or the next run, asks for the tidy URL, and is given a session of its own.
"""

from dataclasses import replace
from typing import NamedTuple

from classifier.urls import as_given
from crawler.messages import Arrival

_MOST_TRAILS = 10_000


class Trail(NamedTuple):
    url: str
    address: str
    """What to request for `url`."""
    visited: frozenset[str]
    """The addresses that were requested since a cookie was last set."""
    earlier_urls: frozenset[str]


_NO_TRAIL = Trail("", "", frozenset(), frozenset())


class Trails(dict[int, Trail]):
    """By row."""

    def follow(self, arrival: Arrival) -> Arrival:
        """Gives the arrival, with what its trail says of it."""
        task, reply, _ = arrival
        if task.row_id is None or reply.is_temporary_failure:
            return arrival
        earlier = self.pop(task.row_id, _NO_TRAIL)
        if earlier.earlier_urls:
            reply = replace(reply, earlier_urls=earlier.earlier_urls)
        if not (reply.is_redirect and (url := reply.location(task.url))):
            return arrival._replace(reply=reply)
        visited = frozenset() if reply.sets_cookie else earlier.visited | {task.address or task.url}
        self[task.row_id] = Trail(url, as_given(url), visited, earlier.earlier_urls | {task.url})
        if len(self) > _MOST_TRAILS:  # Those whose targets were refused are never taken out.
            del self[next(iter(self))]
        return arrival._replace(reply=replace(reply, leads_on=as_given(url) not in visited))
