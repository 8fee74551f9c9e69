"""Links that do something when they are requested, such as log out, add to cart, delete or unsubscribe."""

import re
from functools import lru_cache
from urllib.parse import unquote

from classifier.page import Link
from classifier.urls import origin_of

# These act wherever they stand alone. In the patterns, a space is any joint or none.
_ACTS = (
    "(?:do |user |customer )?(?:log|sign) (?:out|off)|end session"
    "|abmelden|ausloggen|d[ée]connexion|cerrar sesi[oó]n"
    "|unsubscribe|opt out|(?:add|remove) (?:item )?(?:to |from )?(?:cart|basket|bag|wish list|compare)"
    "|(?:cart|basket) (?:add|remove|clear)|(?:empty|clear) (?:cart|basket)|remove item|buy now"
    "|(?:delete|close) (?:my )?account|cancel (?:subscription|order)"
)
# These are also the names of commands in manuals, so they act only on a thing that the URL names.
_ACTS_ON = "delete|del|destroy|remove|trash|purge|(?:up|down|un)?vote|un(?:follow|watch)|mark (?:as )?read"
_THINGS = "post|item|comment|user|file|message"


def _any_joint(words: str) -> str:
    return words.replace(" ", "[-_ ]?")


_ANY = _any_joint(f"{_ACTS}|(?:{_ACTS_ON})(?:[-_][a-z]+|{_THINGS})?")
_PARAMETER = re.compile(
    rf"(?:^|[&;])(?:(?:{_any_joint(_ACTS)})(?:=|&|$)|(?:{_any_joint(_ACTS_ON)})(?:[-_]?id)?=\d"
    rf"|(?:action|act|a|do|op|cmd|mode|task|route|_method)=(?:[\w/]+[./])?(?:{_ANY})(?:&|$))"
)
_SCRIPT = r"(?:\.(?:php|aspx?|jsp|cfm|cgi|pl|do|action))?"
_STEP = re.compile(
    rf"[/:](?:{_any_joint(_ACTS)}){_SCRIPT}(?:/|$)|/(?:cart|basket|wishlist)/(?:add|remove|clear|change|update){_SCRIPT}(?:/|$)"
)
_STEP_ON = re.compile(rf"/(?:{_any_joint(f'(?:{_ACTS_ON})(?: (?:{_THINGS}))?')}){_SCRIPT}(?:/|$)")
_NAMES_A_THING = re.compile(
    r"/(?:(?!(?:19|20)\d\d/vote)\d+|[0-9a-f-]{16,})(?:/|$)|[?&]\w*(?:id|token|nonce|key)="
)
_READING = re.compile(
    r"/(?:wiki|docs?|documentation|manual|reference|api|help|faq|support|kb|guides?|how-?to|tutorials?"
    r"|glossary|tags?|tagged|category)/"
    # As in /blog/unsubscribe, but not in /blog/12/delete.
    r"|/(?:blog|news|articles?|topics?|questions)/(?!(?:.*/)?\d+/[a-z]+/?$)|/(?:19|20)\d\d/\d\d?/"
)
_ANCHOR = re.compile(
    r"\W*(?:(?:log|sign)[ -]?(?:me )?(?:out|off)(?: \W.*)?|abmelden|ausloggen|(?:se )?d[ée]conne(?:xion|cter)"
    r"|cerrar sesión|terminar sessão|uitloggen|wyloguj(?: się)?"
    r"|выйти|ログアウト|退出登录|登出|로그아웃|unsubscribe(?: me| now)?"
    r"|add to (?:my |shopping )?(?:cart|basket|bag|wish ?list)"
    r"|in den warenkorb|ajouter au panier|añadir al carrito"
    r"|в корзину|カートに入れる|加入购物车|(?:delete|close) (?:my )?account|remove from (?:cart|basket))\W*",
    re.IGNORECASE,
)
_ANCHOR_ON = re.compile(
    r"\W*(?:delete|remove|löschen|supprimer|eliminar|удалить|削除)(?: this)?(?: \w+)?\W*", re.IGNORECASE
)
_SEARCH = re.compile(r"(?:q|s|query|search|tag|keyword|term|topic)=[^&]*")
_DOCUMENT = re.compile(r"\.(?:html?|pdf|txt|md)$")
_WORDS_OF_A_SLUG = 4


def link_acts(link: Link) -> bool:
    """By its URL, or else by its anchor, unless that leads to something to read."""
    if url_acts(link.url):
        return True
    if len(link.anchor) > 40 or not (_ANCHOR.fullmatch(link.anchor) or _ANCHOR_ON.fullmatch(link.anchor)):
        return False
    path, query = _parts(link.url)
    is_slug = len(re.findall(r"[^\W_]+", path.rstrip("/").rpartition("/")[2])) >= _WORDS_OF_A_SLUG
    if _SEARCH.fullmatch(query):
        return False
    if not query and (
        _READING.search(path)
        or is_slug
        or (_DOCUMENT.search(path) and not _STEP.search(_DOCUMENT.sub("", path)))
    ):
        return False
    return bool(_ANCHOR.fullmatch(link.anchor) or (query and _NAMES_A_THING.search(f"?{query}")))


@lru_cache(maxsize=1 << 14)
def url_acts(url: str) -> bool:
    path, query = _parts(url)
    if query and _PARAMETER.search(query):
        return True
    if _READING.search(path) and not query and "special:" not in path:
        return False
    return bool(_STEP.search(path) or (_STEP_ON.search(path) and _NAMES_A_THING.search(f"{path}/?{query}")))


def _parts(url: str) -> tuple[str, str]:
    path, _, query = url[len(origin_of(url)) :].partition("?")
    return unquote(path).lower(), unquote(query).lower()
