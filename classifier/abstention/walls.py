"""Know a page that stands in the place of content: a consent wall, a login screen, an error, a script shell.

An article may use all the words of such a page. So a wall must speak like one, and have little else to say.

The phrases are in `wording/`, in a folder for each script and a file for each language. `latin/en.toml` says
what each list is for. A page's language is never asked: walls are short, and often mix two.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from classifier.abstention.phrases import THAI, UNSPACED, Phrases, count_words, plain, size_of
from classifier.page import SHORT_PROSE, Page

# In the order in which they are tried.
_REASONS = {
    "challenge": "The page is a check for robots or a notice of blocking, shown in place of the content.",
    "parked": "The page is a placeholder: a parked domain, or a site that is not set up.",
    "error": "The page is an error message, though it may have been served as a success.",
    "consent": "The page is a consent wall: it asks about cookies, and shows no content.",
    "login": "The page is a login screen, and shows no content.",
}

# Sizes are in characters of English prose. The more signs of a wall a page has, the longer it may be.
_LONGEST_BY_SIGNS = (300, 700, 1200, 2000, SHORT_PROSE)
_NO_PROSE = 80
_OTHER_PROSE = 100
_OTHER_PROSE_IF_LABELLED = 450
_SHELL_PROSE = 400
_OPENING = 250
# Anything shorter is a caption, a button or an item of a menu.
_SENTENCE = 45
_WORDS_BESIDE_LABEL = 2
_TELLING_WORDS = 4
# A page on baking has "cookie" and "cookies".
_CONSENT_WORDS = 3

_TITLE_JOINT = re.compile(rf"\s[-–—·•»‹›/]+\s|[|:!｜：！]|[-–—_－](?:(?<=[{UNSPACED}].)|(?=[{UNSPACED}]))")
# Thai has no full stop. A space ends a sentence or a mere phrase, so it counts only after a long one.
_SENTENCE_END = re.compile(rf"(?<=[.!?؟])\s+|[\n。！？।]| (?<=[{THAI}]{{30}} )")
_QUOTED = re.compile(r"[\"“„«][^\"“”«»\n]{1,120}[\"”“»]|[「『][^」』\n]{1,60}[」』]")


@dataclass(frozen=True)
class _Wall:
    kind: str
    labels: Phrases
    statements: Phrases
    hints: Phrases
    words: Phrases

    def is_label(self, name: str) -> bool:
        """Whether this title or heading is the wall's own, and does not merely mention one."""
        found = self.labels.found_in(name)
        if not found or _phrases("explaining").found_in(name):
            return False
        # A word such as "forbidden" or "404" names many other things, unless it stands alone.
        is_phrase = len(found) > 1 or count_words(found[0]) > 1
        return count_words(self.labels.rest_of(name)) <= (_WORDS_BESIDE_LABEL if is_phrase else 0)

    def is_subject_of(self, name: str) -> bool:
        if not (self.labels.found_in(name) or self.words.found_in(name)) or self.is_label(name):
            return False
        is_telling = count_words(name) >= _TELLING_WORDS and not (
            self.statements.found_in(name) or _phrases("addressing").found_in(name)
        )
        return is_telling or bool(_phrases("explaining").found_in(name))

    def apologises(self, text: str) -> bool:
        """Whether the text opens by saying one of the statements to the visitor."""
        sentences = map(plain, _SENTENCE_END.split(_QUOTED.sub(" ", _opening(text))))
        return any(
            self.statements.found_in(part) and _phrases("addressing").found_in(part) for part in sentences
        )

    def is_asked_for(self, page: Page, said: str) -> bool:
        """Whether a button asks for consent to cookies, in whatever words the text explains them."""
        if self.kind != "consent" or not page.buttons or not _phrases("cookies").found_in(said):
            return False
        text = plain(page.text)
        explains = _phrases("cookies").found_in(text) and len(self.words.found_in(text)) >= _CONSENT_WORDS
        return bool(explains and self.hints.found_in(plain(page.buttons)))

    def other_prose(self, text: str) -> int:
        sentences = (part for part in _SENTENCE_END.split(text) if size_of(part) >= _SENTENCE)
        return sum(
            size_of(sentence)
            for sentence in sentences
            if not (self.words.found_in(part := plain(sentence)) or self.statements.found_in(part))
        )


def wall_reason(page: Page) -> str | None:
    prose = _prose(page)
    if prose > SHORT_PROSE or page.lists:
        return None
    titles = [plain(part) for part in _TITLE_JOINT.split(page.title)]
    heading = plain(page.headings[0] if page.headings else page.text[:200].partition("\n")[0])
    said = plain(_QUOTED.sub(" ", f"{page.title}\n{page.text}\n{page.buttons}"))
    for wall in _walls():
        if _is_wall(wall, page, titles, heading, said, prose):
            return reason_of(wall.kind)
    return _overlay_reason(page) if prose < _NO_PROSE else None


def _is_wall(wall: _Wall, page: Page, titles: list[str], heading: str, said: str, prose: float) -> bool:
    titled, headed = any(map(wall.is_label, titles)), wall.is_label(heading)
    statements = len(wall.statements.found_in(said)) or int(wall.is_asked_for(page, said))
    has_field = wall.kind == "login" and page.has_password_field
    signs = (titled or headed) + has_field + statements
    if not signs or (signs == 1 and not page.text and _is_described(page)):
        return False
    if wall.kind == "error" and headed and wall.apologises(page.text):
        return True  # What follows is teasers for other pages.
    signs += bool(wall.hints.found_in(said))
    if prose > _LONGEST_BY_SIGNS[min(signs, len(_LONGEST_BY_SIGNS)) - 1]:
        return False
    # Under an article's title a wall still has its own heading or its form.
    is_plain = titled or ((headed or has_field) and prose <= _LONGEST_BY_SIGNS[0])
    names = [titles[0]] if page.title and statements > 1 else [titles[0], heading]
    if not is_plain and any(map(wall.is_subject_of, names)):
        return False
    is_labelled = titled or (headed and (len(page.headings) < 2 or wall.kind == "error"))
    allowed = _OTHER_PROSE_IF_LABELLED if is_labelled and (signs > 1 or titled == headed) else _OTHER_PROSE
    return wall.other_prose(page.text) * (1 - page.link_share) <= allowed


def is_script_shell(page: Page) -> bool:
    """A shell with a description of its own is not empty: that is all that many home pages have."""
    if _prose(page) > _SHELL_PROSE or _is_described(page):
        return False
    if not (page.has_scripts or _phrases("shell").found_in(plain(f"{page.text} {page.notices}"))):
        return False
    sentences = map(plain, _SENTENCE_END.split(page.text))
    own = " ".join(part for part in sentences if not _phrases("javascript").found_in(part))
    asks = bool(_phrases("shell").found_in(plain(page.text)))
    most = 6 * _TELLING_WORDS if asks else 1
    return count_words(_phrases("empty").rest_of(plain(own))) <= most and not _has_content_links(page)


def is_challenge(reason: str | None) -> bool:
    """Whether a verdict's reason says that the page is a check for robots."""
    return reason == reason_of("challenge")


def reason_of(kind: str) -> str:
    return _REASONS[kind]


def says_not_found(page: Page) -> bool:
    opening = plain(f"{page.title} {_opening(page.text)}")
    is_missing = _phrases("missing").found_in(opening) and not _phrases("outage").found_in(opening)
    return bool(is_missing) and wall_reason(page) == reason_of("error")


def is_empty_word(word: str) -> bool:
    return _phrases("empty").has_token(word)


def _overlay_reason(page: Page) -> str | None:
    """A page with no text of its own is whatever its dialogs and banners say."""
    if not page.notices or count_words(page.text) > 2 * _TELLING_WORDS:
        return None
    said = plain(page.notices)
    wall = max(_walls(), key=lambda wall: len(wall.statements.found_in(said)))
    if not wall.statements.found_in(said):
        if not _phrases("cookies").found_in(said):
            return None
        wall = next(wall for wall in _walls() if wall.kind == "consent")
    return None if _has_content_links(page) else reason_of(wall.kind)


def _prose(page: Page) -> float:
    share = 1 - page.link_share
    # Most pages are too long for a wall in any script, and need no closer count.
    return (len(page.text) if len(page.text) * share > SHORT_PROSE else size_of(page.text)) * share


def _opening(text: str) -> str:
    start = text[:_OPENING]
    return start and start[: _OPENING * len(start) // size_of(start)]


def _is_described(page: Page) -> bool:
    description = plain(page.description)
    words = count_words(_phrases("empty").rest_of(description))
    return words >= _TELLING_WORDS and not _phrases("shell").found_in(description)


def _has_content_links(page: Page) -> bool:
    """One or two are a logo and a link to the terms."""
    return sum(not link.in_menu for link in page.links) > 2


@cache
def _languages_in(script: str) -> list[dict[str, Any]]:
    files = sorted((Path(__file__).with_name("wording") / script).glob("*.toml"))
    return [tomllib.loads(file.read_text("utf-8")) for file in files]


@cache
def _phrases(name: str, kind: str | None = None) -> Phrases:
    def listing_in(script: str) -> str:
        tables = (language[kind] if kind else language for language in _languages_in(script))
        return "\n".join(table.get(name, "") for table in tables)

    return Phrases(listing_in)


@cache
def _walls() -> list[_Wall]:
    parts = ("labels", "statements", "hints", "words")
    return [_Wall(kind, *(_phrases(part, kind) for part in parts)) for kind in _REASONS]
