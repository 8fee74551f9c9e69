"""A news site whose articles sit behind a home page, sections and paginated lists."""

import random
from html import escape

WORDS = {
    "health": "doctors disease medicine patients hospital symptoms infection fever vaccine immune blood "
    "diagnosis nurses dose drug surgery therapy chronic illness diabetes asthma cancer clinic treatment",
    "sport": "team football match striker goals coach players fans stadium championship league season "
    "playoff tournament referee defender goalkeeper penalty basketball tennis cricket athletes cup winger",
}
MENU = [("/", "Home"), ("/health/", "Health"), ("/sport/", "Sport")]


def prose(subject, seed, words=120):
    """Text on a subject that shares next to no phrase with that of another seed."""
    chosen = random.Random(f"{subject} {seed}").choices(WORDS[subject].split(), k=words)
    joints = ("of the", "and", "in a", "with", "for the")
    return " ".join(f"{word} {joints[n % 5]}" if n % 2 else word for n, word in enumerate(chosen)) + " week."


def anchors(links):
    return " ".join(f'<a href="{escape(url)}">{escape(anchor)}</a>' for url, anchor in links)


def layout(title, main, pager=()):
    return (
        f"<!doctype html><title>{title}</title><body><nav>{anchors(MENU)}</nav>"
        f'<main><h1>{title}</h1>{main}<div class="pagination">{anchors(pager)}</div></main>'
    )


def headline(subject, number):
    return prose(subject, f"headline {number}", 5).removesuffix(" week.").capitalize()


def story(subject, number):
    return layout(headline(subject, number), f"<p>{prose(subject, number)}</p>")


def story_path(subject, number):
    return f"/story/{list(WORDS).index(subject)}{number:03}"


def listing(title, stories, pager=(), teasers=True):
    """`stories` are pairs of a subject and a number."""
    cards = (
        f"<article><h2>{anchors([(story_path(*item), headline(*item))])}</h2>"
        + (f"<p>{prose(*item, words=20)}</p>" if teasers else "")
        + "</article>"
        for item in stories
    )
    return layout(title, "".join(cards), pager)


def news_site(teasers=True):
    """Each section has five lists of three stories. The third list of Health has only sport."""
    pages = {"/": listing("The Daily", [("sport", 0), ("sport", 1), ("sport", 2)], teasers=teasers)}
    for section in WORDS:
        for page in range(1, 6):
            is_dull = (section, page) == ("health", 3)
            stories = [("sport", 90 + n) if is_dull else (section, 3 * page - 3 + n) for n in range(3)]
            pager = [(f"/{section}/page/{page + 1}/", str(page + 1))] if page < 5 else []
            path = f"/{section}/page/{page}/" if page > 1 else f"/{section}/"
            pages[path] = listing(f"Latest, page {page}", stories, pager, teasers)
            pages |= {story_path(*item): story(*item) for item in stories}
    return pages


HEALTH_STORIES = {story_path("health", number) for number in range(15) if number not in (6, 7, 8)}
