"""Turns a reply into a page and a first verdict. It is the slow step, so it runs outside any transaction."""

import logging
import re
from dataclasses import dataclass, replace

from classifier.errors import PageRefusedError
from classifier.html.decoding import decode_html, is_html
from classifier.html.parsing import parse_html
from classifier.model import Model
from classifier.page import Page
from classifier.verdict import Verdict
from crawler.steps.messages import Reply
from storage.files.warc.writer import Record

logger = logging.getLogger(__name__)

_NOFOLLOW = re.compile(r"(?:^|[,:])\s*(?:nofollow|none)\s*(?:,|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    page: Page
    verdict: Verdict
    record: Record | None = None
    """The reply, if the crawl has a WARC file."""


def read_reply(model: Model, url: str, reply: Reply) -> Reading | str | None:
    """Gives the reason if the reply is not to be classified, and None if there was no reply."""
    if reply.status is None:
        return None
    if not 200 <= reply.status < 300:
        return f"The site answered HTTP {reply.status}."
    content_type = reply.headers.get("content-type")
    if not is_html(content_type, reply.body[:1024]):
        return "It is not an HTML page."
    try:
        page = parse_html(decode_html(reply.body, content_type), url)
        if _NOFOLLOW.search(reply.headers.get("x-robots-tag", "")):
            page = replace(page, nofollow=True)
        page = page.with_links(page.links)
        return Reading(page, model.classify_page(page))
    except PageRefusedError as error:
        return str(error)
    except Exception as error:
        # Or else one odd page would stop this crawl, and every attempt to resume it.
        logger.exception("Failed to classify %s", url)
        return f"Skimhound failed on this page ({type(error).__name__})."
