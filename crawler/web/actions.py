"""Links that do something when they are requested, such as log out, add to cart, delete or unsubscribe."""

import re
from functools import lru_cache
from urllib.parse import unquote

from classifier.page import Link
from classifier.urls import origin_of

# In these patterns, a space is any joint or none. The first act wherever they stand alone.
_ACTS = (
    "(?:do |user |customer |j spring security )?(?:log|sign) (?:out|off)|end session|ausloggen|d[ée]connexion"
    "|cerrar sesi[oó]n|unsubscribe"
    "|(?:add|remove) (?:item )?(?:to |from )?(?:cart|basket|bag|wish list|compare)"
    "|(?:cart|basket|wishlist)[-_/]?(?:add|remove|clear|change|update)|(?:empty|clear) (?:cart|basket)"
    "|remove item|buy now|(?:delete|close) (?:my )?account|cancel (?:subscription|order)"
).replace(" ", "[-_ ]?")
# These are also the names of commands and of subjects, so they act only on a thing that the URL names.
_THINGS = "post|item|comment|user|file|message|entry|page"
_ACTS_ON = (
    "(?:delete|del|destroy|remove|trash|purge|(?:up|down|un) vote|un(?:follow|watch)|mark (?:as )?read"
    f"|opt out|abmelden)(?: (?:{_THINGS}))?"
).replace(" ", "[-_ ]?")
_SCRIPT = r"\.(?:php|aspx?|jsp|cfm|cgi|pl|do|action)"
# What may follow the step that acts: keys, and short names of parameters.
_END = rf"(?:{_SCRIPT})?(?:/(?:(?=[^/]*\d)[^/]++|[^\W\d]{{1,12}}+))*+/?$"

_PARAMETER = re.compile(
    rf"(?:^|[&;])(?:(?:{_ACTS})(?:[=&;]|$)|{_ACTS_ON}(?:[-_]?id)?=\d|(?:action|act|a|do|op|cmd|mode|task|route|_method)"
    rf"=(?:[\w/]+[./])?(?:{_ACTS}|{_ACTS_ON}(?:[-_][a-z]+)?)(?:[&;]|$))"
)
_CART = re.compile(rf"/(?:cart|basket|wishlist)(?:{_SCRIPT})?/?\?(?:.*[&;=])?(?:add|remove|clear|update)\b")
_STEP, _STEP_ON = re.compile(rf"[/:](?:{_ACTS}){_END}"), re.compile(rf"/{_ACTS_ON}{_END}")
_NAMES_A_THING = re.compile(r"/(?:\d+|[0-9a-f-]{16,})(?:/|$)|[?&]\w*(?:id|token|nonce|key|mail)=")
_REFERENCE = re.compile(
    r"/(?:wiki|docs?|documentation|manual|reference|glossary|tags?|tagged)/|/(?:19|20)\d\d/\d\d?/"
)
_ADVICE = re.compile(
    r"/(?:help|faq|support|kb|guides?|how-?to|tutorials?|learn|blog|news|articles?|category)/\D*$"
)
_SEARCH = re.compile(r"(?:q|s|query|search|tag|keyword|term|topic|lang|hl|language|locale)=[^&]*")
_SLUG = re.compile(r"(?:[^\W\d_]+[-_]){3}[^/]*/?$|\.(?:html?|pdf|txt|md)$")
_SIGN_IN = re.compile(
    r"(?<![a-z])(?:log-?[io]n|sign[-_]?in|sso|o?auth(?:orize)?|consent|paywall|subscribe)(?![a-z])"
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
# Not in any letter case: a manual writes a command's name as DELETE or delete.
_ANCHOR_ON = re.compile(
    rf"\W*(?:Delete|Remove|Löschen|Supprimer|Eliminar|Удалить|削除)(?i: this)?(?i: (?:{_THINGS}))?\W*"
)
_EXPLAINS = re.compile(
    r"\b(?:how|why|what|when|about|guide|explained|(?:logg|sign|unsubscrib|delet)ing)\b", re.IGNORECASE
)
_ANCHOR_LENGTH, _URL_LENGTH = 40, 500


def link_acts(link: Link) -> bool:
    """By its URL and its anchor. Either is enough, unless the other shows that there is something to read."""
    anchor = link.anchor
    if url_acts(link.url):
        return bool(_parts(link.url)[1]) or not _EXPLAINS.search(anchor)
    if len(anchor) > _ANCHOR_LENGTH or not (_ANCHOR.fullmatch(anchor) or _ANCHOR_ON.fullmatch(anchor)):
        return False
    path, query = _parts(link.url)
    if _is_reference(path, query) or (not query and "//docs." in link.url):
        return False
    if _ANCHOR.fullmatch(anchor):
        is_search = "?" in link.url and not query
        return bool(
            query or _STEP.search(path.removesuffix(".html")) or not (is_search or _SLUG.search(path))
        )
    return bool(_STEP_ON.search(path) or _NAMES_A_THING.search(f"?{query}"))


@lru_cache(maxsize=1 << 14)
def url_acts(url: str) -> bool:
    path, query = _parts(url)
    if query and (_PARAMETER.search(query) or _CART.search(f"{path}?{query}")):
        return True
    if not (_STEP.search(path) or (_STEP_ON.search(path) and _NAMES_A_THING.search(f"{path}/?{query}"))):
        return False
    return not (_is_reference(path, query) or (not query and _ADVICE.search(path)))


def looks_like_sign_in(url: str) -> bool:
    return bool(_SIGN_IN.search(url.lower()))


def _parts(url: str) -> tuple[str, str]:
    """Its path, and its query unless that only searches or names a language."""
    path, _, query = unquote(url[len(origin_of(url)) :][:_URL_LENGTH]).lower().partition("?")
    return path, "" if _SEARCH.fullmatch(query) else query


def _is_reference(path: str, query: str) -> bool:
    return bool(_REFERENCE.search(path)) and not (query or "special:" in path or re.search(_SCRIPT, path))
