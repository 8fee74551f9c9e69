"""What the spider makes of Scrapy's settings: the politer value wins, and what loses is named.

A project's settings were written for its other spiders too, so they can tighten a limit but not loosen it.
`-s`, and the `custom_settings` of a subclass, are meant for this spider and can do both.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings

from classifier.errors import InputError
from crawler.messages import Pace
from crawler.options import CrawlOptions, Plan
from crawler.web.identity import ACCEPT, ROBOTS_TOKEN, USER_AGENT
from crawler.web.limits import MAX_REDIRECTS, MAX_REPLY_BYTES, REPLY_TIMEOUT_SECONDS

OURS = SETTINGS_PRIORITIES["default"] + 1
"""The priority of Skimhound's defaults. Any higher one is the user's."""
FINAL = 1000

_ASYNCIO_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"

_DEFAULTS: dict[str, Any] = {
    "USER_AGENT": USER_AGENT,
    "DEFAULT_REQUEST_HEADERS": {"Accept": ACCEPT},
    # Scrapy starts this many tasks for every reply. The default of 100 costs as much as classifying.
    "CONCURRENT_ITEMS": 1,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}
_HARMLESS_HEADERS = ("accept", "accept-language", "from")

# The default, and the least that `-s` may give. 0 is no limit.
_LIMITS: dict[str, tuple[float, int]] = {
    "CONCURRENT_REQUESTS": (Pace.concurrency, 1),
    "CONCURRENT_REQUESTS_PER_DOMAIN": (Pace.concurrency_per_host, 1),
    "DOWNLOAD_MAXSIZE": (MAX_REPLY_BYTES, 0),
    "DOWNLOAD_TIMEOUT": (REPLY_TIMEOUT_SECONDS, 0),
}

_QUEUE = "the store is the crawl's queue"
_CONSOLE = "it opens a port that runs code"
_REDIRECTS = f"the crawl follows up to {MAX_REDIRECTS} redirects itself"
_ROBOTS = f"the crawl always obeys robots.txt, under the name {ROBOTS_TOKEN}"

# The value that holds unless `-s` gives another, and why.
_ONLY_ON_REQUEST: dict[str, tuple[Any, str]] = {
    "TELNETCONSOLE_ENABLED": (False, _CONSOLE),
    "REMOTE_CONTROL_ENABLED": (False, _CONSOLE),
    "SCHEDULER": ("scrapy.core.scheduler.Scheduler", _QUEUE),
    "SCHEDULER_PRIORITY_QUEUE": ("scrapy.pqueues.ScrapyPriorityQueue", _QUEUE),
}

# The value that always holds, and why.
_FIXED: dict[str, tuple[Any, str]] = {
    "JOBDIR": (None, _QUEUE),
    "ROBOTSTXT_OBEY": (True, _ROBOTS),
    "REDIRECT_ENABLED": (True, _REDIRECTS),
    "REDIRECT_MAX_TIMES": (MAX_REDIRECTS, _REDIRECTS),
    "METAREFRESH_ENABLED": (False, "Scrapy's middleware for it does not run"),
    "REFERER_ENABLED": (False, "the crawl sends no Referer"),
    "COMPRESSION_ENABLED": (True, "replies are always decompressed"),
    "HTTPPROXY_ENABLED": (True, "the proxy variables are always obeyed; NO_PROXY=* turns them off"),
    "HTTPERROR_ALLOW_ALL": (True, "every reply is recorded"),
    "DOWNLOAD_VERIFY_CERTIFICATES": (True, "certificates are always verified; see SSL_CERT_FILE"),
    "DOWNLOAD_FAIL_ON_DATALOSS": (True, "a page that is cut short is not classified"),
}
_STILL_READ = ("JOBDIR", "DOWNLOAD_VERIFY_CERTIFICATES", "DOWNLOAD_FAIL_ON_DATALOSS")

# By the start of their names: the settings of Scrapy's components that do not run, and why.
_UNUSED = {
    "ROBOTSTXT_": _ROBOTS,
    "REDIRECT_": _REDIRECTS,
    "METAREFRESH_": _FIXED["METAREFRESH_ENABLED"][1],
    "REFERRER_": _FIXED["REFERER_ENABLED"][1],
    "HTTPERROR_": _FIXED["HTTPERROR_ALLOW_ALL"][1],
    "COOKIES_": "the crawl keeps cookies itself, and logs none",
    "RETRY_": "the crawl retries by its own rules, as often as RETRY_TIMES says",
    "DEPTH_": "the crawl ranks links by their promise",
    "URLLENGTH_": "the crawl has its own rules for URLs; use exclude",
    "DUPEFILTER_": "the store knows which URLs were seen",
    "SCHEDULER_": _QUEUE,
}
_USED = frozenset(
    {"COOKIES_ENABLED", "RETRY_ENABLED", "RETRY_TIMES", "DEPTH_LIMIT", *_ONLY_ON_REQUEST, *_FIXED}
)
# These too, unless the user brings a download handler.
_OF_SCRAPYS_HANDLERS = (
    *("DNS", "TWISTED_DNS_", "DOWNLOAD_BIND_", "DOWNLOAD_TLS_", "DOWNLOAD_WARNSIZE", "DOWNLOADER_CLIENT"),
    *("HTTP2_", "HTTPX_", "HTTPPROXY_AUTH_"),
)


def read_pace(settings: BaseSettings, options: CrawlOptions) -> Pace:
    """Also refuses, before anything is written, the settings that a crawl cannot run under."""
    if _flag(settings, "TWISTED_REACTOR_ENABLED") and settings["TWISTED_REACTOR"] != _ASYNCIO_REACTOR:
        raise InputError(f"The spider needs asyncio. Set TWISTED_REACTOR to {_ASYNCIO_REACTOR}.")
    if (
        _flag(settings, "HTTPCACHE_ENABLED")
        and _flag(settings, "HTTPCACHE_IGNORE_MISSING")
        and options.refresh
    ):
        raise InputError("A refresh must ask the sites, which HTTPCACHE_IGNORE_MISSING forbids.")
    _flag(settings, "COOKIES_ENABLED")
    for name, (value, _) in (_ONLY_ON_REQUEST | _FIXED).items():
        if isinstance(value, bool):
            _flag(settings, name)
    for host, slot in settings.getdict("DOWNLOAD_SLOTS").items():
        if not _is_slot(slot):
            raise InputError(f"In DOWNLOAD_SLOTS, {host} needs a dict of numbers, such as {{'delay': 5}}.")
    limits = {name: _limit(settings, name) for name in _LIMITS}
    return Pace(
        concurrency=limits["CONCURRENT_REQUESTS"],
        concurrency_per_host=limits["CONCURRENT_REQUESTS_PER_DOMAIN"],
        tries=1 + (_number(settings, "RETRY_TIMES", int, 0) if _flag(settings, "RETRY_ENABLED") else 0),
        delay=_number(settings, "DOWNLOAD_DELAY", float, 0),
        max_depth=_number(settings, "DEPTH_LIMIT", int, 0) or None,
    )


def apply_rules(settings: BaseSettings, plan: Plan) -> list[str]:
    """Gives a warning for each setting of the user's that does not hold."""
    warnings = [*_apply_identity(settings), *_outpaced(settings, plan), *_unused(settings)]
    for name in _LIMITS:
        limit = _limit(settings, name)
        if _is_given(settings, name) and float(settings[name]) != limit:
            warnings.append(f"The setting {name} is lowered to {limit:,.0f}. Only -s can raise it.")
        settings.set(name, limit, FINAL)
    for name, (value, why) in (_ONLY_ON_REQUEST | _FIXED).items():
        may_be_asked_for = name in _ONLY_ON_REQUEST
        if may_be_asked_for and _is_for_this_spider(settings, name):
            continue
        if _is_given(settings, name) and not _agrees(settings, name, value):
            warnings.append(_ignored(name, why + ". Only -s can change that" * may_be_asked_for))
        if may_be_asked_for or name in _STILL_READ:
            settings.set(name, value, FINAL)
    settings.setdict(_DEFAULTS, OURS)
    return warnings


def _apply_identity(settings: BaseSettings) -> Iterator[str]:
    """A project's headers may disguise the crawl, or hold a login that is not for every site."""
    name = "USER_AGENT"
    if _is_projects(settings, name) and ROBOTS_TOKEN.lower() not in str(settings[name]).lower():
        yield _ignored(name, f"it must name {ROBOTS_TOKEN}, as robots.txt does, or be given with -s")
        settings.set(name, USER_AGENT, FINAL)
    name = "DEFAULT_REQUEST_HEADERS"
    if _is_projects(settings, name):
        headers = settings.getdict(name)
        kept = {key.title(): headers[key] for key in headers if key.lower() in _HARMLESS_HEADERS}
        if dropped := ", ".join(key for key in headers if key.lower() not in _HARMLESS_HEADERS):
            yield _ignored(f"{name} ({dropped})", "it would go to every site. Only -s can change that")
        settings.set(name, _DEFAULTS[name] | kept, FINAL)


def _outpaced(settings: BaseSettings, plan: Plan) -> Iterator[str]:
    """The settings that ask for more speed than the crawl's own options allow."""
    longer = f"the crawl's delay of {plan.delay:g} s is longer. Its option is delay"
    single = "with a delay, a host gets one request at a time"
    per_host = 1 if plan.delay else _limit(settings, "CONCURRENT_REQUESTS_PER_DOMAIN")
    if _is_given(settings, "DOWNLOAD_DELAY") and settings.getfloat("DOWNLOAD_DELAY") < plan.delay:
        yield _ignored("DOWNLOAD_DELAY", longer)
    name = "CONCURRENT_REQUESTS_PER_DOMAIN"
    if _is_given(settings, name) and per_host < _limit(settings, name) == float(settings[name]):
        yield _ignored(name, single)
    if int(settings["CONCURRENT_REQUESTS_PER_IP"] or 0):
        yield "The setting CONCURRENT_REQUESTS_PER_IP counts for each host name, not for each address."
    if plan.max_depth is not None and plan.max_depth < settings.getint("DEPTH_LIMIT"):
        yield _ignored("DEPTH_LIMIT", f"the crawl's own limit of {plan.max_depth} is lower")
    if hosts := [
        host
        for host, slot in settings.getdict("DOWNLOAD_SLOTS").items()
        if slot.get("delay", math.inf) < plan.delay or slot.get("concurrency", 0) > per_host
    ]:
        yield f"The setting DOWNLOAD_SLOTS can slow a host down, but not speed up {', '.join(hosts)}."


def _unused(settings: BaseSettings) -> Iterator[str]:
    unused = dict(_UNUSED)
    if not any(settings.getdict("DOWNLOAD_HANDLERS").get(scheme) for scheme in ("http", "https")):
        unused |= dict.fromkeys(_OF_SCRAPYS_HANDLERS, "Skimhound's download handler does not read it")
    scrapys = vars(default_settings)  # A project's own settings may start alike.
    for name in settings:
        if name in scrapys and name not in _USED and _is_given(settings, name):
            yield from (_ignored(name, why) for start, why in unused.items() if name.startswith(start))


def _ignored(name: str, why: str) -> str:
    return f"The setting {name} is ignored: {why}."


def _is_given(settings: BaseSettings, name: str) -> bool:
    return (settings.getpriority(name) or 0) > OURS


def _is_for_this_spider(settings: BaseSettings, name: str) -> bool:
    return (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["spider"]


def _is_projects(settings: BaseSettings, name: str) -> bool:
    return _is_given(settings, name) and not _is_for_this_spider(settings, name)


def _agrees(settings: BaseSettings, name: str, value: Any) -> bool:
    if isinstance(value, bool):
        return _flag(settings, name) == value
    return str(settings[name] or None) == str(value)


def _limit(settings: BaseSettings, name: str) -> Any:
    default, least = _LIMITS[name]
    if not _is_given(settings, name):
        return default
    if _is_for_this_spider(settings, name):
        return _number(settings, name, type(default), least)
    return min(_number(settings, name, type(default), 0) or default, default)


def _is_slot(slot: Any) -> bool:
    if not isinstance(slot, Mapping):
        return False
    delay, concurrency = slot.get("delay", 0), slot.get("concurrency", 1)
    are_numbers = isinstance(delay, int | float) and isinstance(concurrency, int)
    return are_numbers and 0 <= delay < math.inf and concurrency >= 1


def _flag(settings: BaseSettings, name: str) -> bool:
    try:
        return settings.getbool(name)
    except (TypeError, ValueError):
        raise InputError(f"The setting {name} must be True or False.") from None


def _number(settings: BaseSettings, name: str, kind: type[float], least: int) -> Any:
    try:
        if least <= (value := kind(settings[name])) < math.inf:
            return value
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"The setting {name} must be a number, {least} or more, not {settings[name]!r}.")
