"""A page's kind: the network's best guess, where the page gives it something to go by."""

import re
from itertools import takewhile

from classifier.abstention.walls import is_script_shell
from classifier.fallback import is_bare
from classifier.kinds.cues import LinkCounts, cues_of
from classifier.kinds.inputs import Inputs, inputs_of
from classifier.kinds.network import KINDS, Network, load_network
from classifier.page import Link, Page
from classifier.verdict import Kind

_LISTING = KINDS.index("listing")
# A listing is never a find, so it must be likelier than all other kinds together.
_SURE_OF_LISTING = 0.5
_FEWEST_IN_MENU = 3
_FEWEST_IN_INDEX, _ENTRY_LENGTH = 60, 80
_FEW_CHARACTERS = 30
_MOST_IN_SEE_ALSO, _SENTENCES = 6, 100
_HOME_URL = re.compile(r"https?://[^/]+/(?:index\.\w+)?")


def kind_of(page: Page, network: Network | None = None) -> Kind | None:
    """None for a page with next to nothing on it. The caller rules out walls."""
    if page.lists:
        return "listing"
    if is_menu(page):
        return "listing" if sum(bool(link.anchor) for link in page.links) >= _FEWEST_IN_MENU else None
    links, cues = cues_of(page)
    inputs = inputs_of(page, links, cues)
    if _is_long_index(page, links, inputs):
        return "listing"
    chances = (network or load_network()).chances(inputs)
    if links.named and chances[_LISTING] > _SURE_OF_LISTING and not _is_short_article(page, links):
        return "listing"
    if (len(page.text) < _FEW_CHARACTERS and is_bare(page)) or not page.text or is_script_shell(page):
        return None
    chances[_LISTING] = 0
    return KINDS[chances.argmax()]


def is_menu(page: Page) -> bool:
    """Whether it has links in its menu, and nothing else."""
    # Elsewhere than on a home page, a heading over the site's menu is an empty page.
    is_empty = not page.text or (is_bare(page) and _HOME_URL.fullmatch(page.url))
    return bool(is_empty and page.links) and all(link.in_menu for link in page.links)


def _is_short_article(page: Page, links: LinkCounts) -> bool:
    """It says something of its own, and then offers a few links and nothing more, as under "See also"."""
    if links.total > _MOST_IN_SEE_ALSO:
        return False
    anchors = {link.anchor for link in page.links if not link.in_menu}
    paragraphs = page.text.split("\n\n")
    own = list(takewhile(lambda paragraph: paragraph not in anchors, paragraphs))
    prose = sum(len(paragraph) for paragraph in own if paragraph not in page.headings)
    return prose >= _SENTENCES and len(own) < len(paragraphs) and anchors.issuperset(paragraphs[len(own) :])


def _is_long_index(page: Page, links: LinkCounts, inputs: Inputs) -> bool:
    """Many short entries and no running text. The corpora have too few of these to teach the network."""
    entries = links.total * links.named / (links.sampled or 1)
    return (
        entries >= max(_FEWEST_IN_INDEX, len(page.text) / _ENTRY_LENGTH)
        and page.link_share >= 0.15
        and inputs.measures["in_paragraphs_over_120"] < 0.1
    )


def entries_of(page: Page) -> list[Link]:
    """What a listing lists. A page that is only a menu lists what its menu does."""
    return list(page.links) if is_menu(page) else [link for link in page.links if not link.in_menu]
