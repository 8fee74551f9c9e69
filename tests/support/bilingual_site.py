"""A site on health and sport in English and German. Its topic is stated in both, so any model will do."""

from tests.support.crawling import HEALTH, SPORT, distinct
from tests.support.site import html

ABOUT = "disease, Krankheit"
GESUNDHEIT = (
    "Die Ärzte behandeln die Krankheit mit Medikamenten, und die Patienten erholen sich im Krankenhaus. Zu "
    "den Symptomen der Infektion gehören Fieber, Schmerzen und Müdigkeit. Eine Impfung schützt das "
    "Immunsystem, und ein Bluttest bestätigt die Diagnose. Die Therapie hilft bei einer chronischen "
    "Krankheit wie Diabetes oder Asthma, und die Kliniken suchen früh nach Krebs. "
) * 4
SWAHILI = (
    "Madaktari wanatibu ugonjwa huu kwa dawa, na wagonjwa wanapona wakiwa hospitalini. Dalili za maambukizi "
    "ni pamoja na homa, maumivu na uchovu. Chanjo inalinda mwili, na vipimo vya damu vinathibitisha ugonjwa. "
    "Wauguzi wanaeleza jinsi ya kutumia dawa na hatari za upasuaji kwa watoto na watu wazima. "
) * 4


def english(*links, menu=()):
    return html("Treating disease", distinct(HEALTH), links, menu)


def german(*links, menu=()):
    return html("Eine Krankheit behandeln", distinct(GESUNDHEIT), links, menu)


def english_hub(*paths):
    entries = "".join(
        f'<li><a href="{path}">How doctors treat the disease, part {n}</a>' for n, path in enumerate(paths)
    )
    return f"<title>All on disease</title><main><h1>All on disease</h1><ul>{entries}</ul></main>"


def tree(page, root, anchor, depth, menu=()):
    """Each page links to three more, down to that depth."""
    children = [f"{root}/{name}" for name in ("one", "two", "three")] if depth else []
    pages = {root: page(*((child, anchor) for child in children), menu=menu)}
    for child in children:
        pages |= tree(page, child, anchor, depth - 1, menu)
    return pages


ENGLISH_PAGES = tree(english, "/health", "Treating the disease", 3)
GERMAN_PAGES = tree(german, "/gesundheit", "Die Krankheit behandeln", 2)


def bilingual_pages():
    """The English home page has the German section only in its menu."""
    home = english(("/health", "Disease"), ("/sport", "Sport"), menu=[("/gesundheit", "Deutsch")])
    others = {"/": home, "/sport": html("Football results", distinct(SPORT))}
    return ENGLISH_PAGES | GERMAN_PAGES | others
