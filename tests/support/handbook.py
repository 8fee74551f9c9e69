"""A made-up handbook, whose chapters share most of their words, as those of a real manual do."""

import random

from tests.support.site import html

SHARED = """server database table query option command setting value default user file system version example
function parameter section session client process output error result name type support
column index statement argument administrator directory message note limit mode level change record
object operator expression variable program behaviour feature method case list number time space"""
CHAPTERS = {
    "Text search": "dictionary lexeme stemming ranking thesaurus synonym parser token phrase highlighting",
    "Replication": "standby primary failover publisher subscriber slot streaming lag promote replica",
    "Authentication": "password certificate login kerberos ldap credential identity trust encryption hash",
    "Geometry": "polygon circle point segment distance intersection coordinate rectangle radius area",
    "Calendars": "timestamp timezone interval month weekday daylight century leap epoch midnight",
    "Compiling": "compiler makefile linker library header toolchain configure debugger build platform",
}
PAGES_IN_A_CHAPTER = 12


def chapter(title):
    """The paths of its pages. They say nothing of the chapter."""
    first = list(CHAPTERS).index(title) * PAGES_IN_A_CHAPTER
    return [f"/{(number * 37) % 101}" for number in range(first, first + PAGES_IN_A_CHAPTER)]


def contents(title, entries):
    items = "".join(f'<li><a href="{path}">{anchor}</a></li>' for path, anchor in entries)
    return f"<!doctype html><title>{title}</title><main><h1>{title}</h1><ul>{items}</ul></main>"


def handbook():
    """Each page leads to its neighbours, to its chapter's contents, and to two pages from anywhere."""
    chance, titles, pages = random.Random(0), {}, {}
    for title, words in CHAPTERS.items():
        titles |= {path: " ".join(chance.sample(words.split(), 2)).capitalize() for path in chapter(title)}
    order = list(titles)
    for number, (title, words) in enumerate(CHAPTERS.items()):
        hub = f"/part{number}"
        pages[hub] = contents(title, [(path, titles[path]) for path in chapter(title)])
        for path in chapter(title):
            own = [*chance.sample(words.split(), 7), *title.lower().split()]
            text = (
                chance.choices(SHARED.split(), k=120) + chance.choices(own, k=45) + ["the", "is", "of"] * 20
            )
            chance.shuffle(text)
            at = order.index(path)
            menu = [(order[at - 1], "Prev"), (hub, "Up"), (order[(at + 1) % len(order)], "Next")]
            links = [(other, titles[other]) for other in chance.sample(order, 2)]
            pages[path] = html(titles[path], " ".join(text), links, menu)
    hubs = [(f"/part{number}", title) for number, title in enumerate(CHAPTERS)]
    return pages | {"/": contents("Handbook", hubs)}
