"""Know a page that stands in the place of content: a consent wall, a login screen, an error, a script shell.

An article may use all the words of such a page. So a wall must speak like one, and have little else to say.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from classifier.abstention.phrases import Phrases, plain
from classifier.page import SHORT_PROSE, Page

# Sizes are in characters of prose. The more signs of a wall a page has, the longer it may be.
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

_TITLE_JOINT = re.compile(r"\s[-–—·•»/]+\s|[|:!]")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[\n。]")
_NOT_FOUND = re.compile(
    r"\b(?:404|410)\b|(?:not|n.t) (?:be )?(?:found|find|exist)|no longer|nicht gefunden"
    r"|introuvable|no encontrad|não encontrad|non trovat|niet gevonden"
    r"|не найден|見つかりません|不存在|未找到",
    re.IGNORECASE,
)
_SERVER_ERROR = re.compile(r"\b50\d\b|database|temporar|maintenance", re.IGNORECASE)
_QUOTED = re.compile(r"[\"“„«][^\"“”«»\n]{1,120}[\"”“»]")


@dataclass(frozen=True)
class _Wall:
    kind: str
    reason: str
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
        is_phrase = len(found) > 1 or len(found[0].split()) > 1
        return len(self.labels.rest_of(name)) <= (_WORDS_BESIDE_LABEL if is_phrase else 0)

    def is_subject_of(self, name: str) -> bool:
        if not (self.labels.found_in(name) or self.words.found_in(name)) or self.is_label(name):
            return False
        is_telling = len(name.split()) >= _TELLING_WORDS and not (
            self.statements.found_in(name) or _phrases("addressing").found_in(name)
        )
        return is_telling or bool(_phrases("explaining").found_in(name))

    def apologises(self, text: str) -> bool:
        """Whether the text opens by saying one of the statements to the visitor."""
        sentences = map(plain, _SENTENCE_END.split(_QUOTED.sub(" ", text[:_OPENING])))
        return any(
            self.statements.found_in(part) and _phrases("addressing").found_in(part) for part in sentences
        )

    def other_prose(self, text: str) -> int:
        sentences = (part for part in _SENTENCE_END.split(text) if len(part) >= _SENTENCE)
        return sum(
            len(part)
            for part in map(plain, sentences)
            if not (self.words.found_in(part) or self.statements.found_in(part))
        )


def wall_reason(page: Page) -> str | None:
    prose = _prose(page)
    if prose > SHORT_PROSE or page.lists:
        return None
    titles = [plain(part) for part in _TITLE_JOINT.split(page.title)]
    heading = plain(page.headings[0] if page.headings else page.text[:200].partition("\n")[0])
    said = plain(_QUOTED.sub(" ", f"{page.title}\n{page.text}\n{page.buttons}"))
    for wall in _walls():
        if _is_wall(wall, page, titles, heading, said):
            return wall.reason
    return _overlay_reason(page) if prose < _NO_PROSE else None


def _is_wall(wall: _Wall, page: Page, titles: list[str], heading: str, said: str) -> bool:
    titled, headed = any(map(wall.is_label, titles)), wall.is_label(heading)
    statements = len(wall.statements.found_in(said))
    has_field = wall.kind == "login" and page.has_password_field
    signs, prose = (titled or headed) + has_field + statements, _prose(page)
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
    own = " ".join(part for part in sentences if " javascript " not in part)
    asks = bool(_phrases("shell").found_in(plain(page.text)))
    most = 6 * _TELLING_WORDS if asks else 1
    return len(_phrases("empty").rest_of(plain(own))) <= most and not _has_content_links(page)


def is_challenge(reason: str | None) -> bool:
    """Whether a verdict's reason says that the page is a check for robots."""
    return reason == reason_of("challenge")


def reason_of(kind: str) -> str:
    return str(_listings()["walls"][kind]["reason"])


def says_not_found(page: Page) -> bool:
    opening = f"{page.title} {page.text[:_OPENING]}"
    is_missing = _NOT_FOUND.search(opening) and not _SERVER_ERROR.search(opening)
    return bool(is_missing) and wall_reason(page) == reason_of("error")


def is_empty_word(word: str) -> bool:
    return bool(_phrases("empty").found_in(f" {word} "))


def _overlay_reason(page: Page) -> str | None:
    """A page with no text of its own is whatever its dialogs and banners say."""
    if not page.notices or len(page.text.split()) > 2 * _TELLING_WORDS:
        return None
    said = plain(page.notices)
    wall = max(_walls(), key=lambda wall: len(wall.statements.found_in(said)))
    if not wall.statements.found_in(said):
        if " cookie" not in said:
            return None
        wall = next(wall for wall in _walls() if wall.kind == "consent")
    return None if _has_content_links(page) else wall.reason


def _prose(page: Page) -> float:
    return len(page.text) * (1 - page.link_share)


def _is_described(page: Page) -> bool:
    description = plain(page.description)
    words = _phrases("empty").rest_of(description)
    return len(words) >= _TELLING_WORDS and not _phrases("shell").found_in(description)


def _has_content_links(page: Page) -> bool:
    """One or two are a logo and a link to the terms."""
    return sum(not link.in_menu for link in page.links) > 2


@cache
def _listings() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("walls.toml").read_text("utf-8"))


@cache
def _phrases(name: str) -> Phrases:
    return Phrases(_listings()[name])


@cache
def _walls() -> list[_Wall]:
    parts = ("labels", "statements", "hints", "words")
    return [
        _Wall(kind, wall["reason"], *(Phrases(wall.get(part, "")) for part in parts))
        for kind, wall in _listings()["walls"].items()
    ]
