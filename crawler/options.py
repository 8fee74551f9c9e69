"""What a crawl is asked to do, from `skimhound crawl` or from `scrapy crawl focused -a`."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self, get_args

from classifier.errors import InputError
from classifier.languages.names import NAMES, language_codes
from classifier.page import Page
from classifier.urls import without_login
from crawler.web.limits import DEFAULT_DELAY_SECONDS
from crawler.web.scope import ScopeKind
from storage.locations import default_db, has_password, without_password

Follow = Literal["on-topic", "all"]
Documents = Literal["read", "list"]

# A comma inside a URL stays, unless what follows it begins like another URL.
_BETWEEN_SEEDS = re.compile(
    r"\s*,\s+|\s+|,(?=https?://|localhost\b|(?:[\w-]+\.)+(?!html?\b)[a-z]{2,}(?:[:/,]|$)|(?:\d+\.){3}\d|$)",
    re.IGNORECASE,
)
_DURATION = re.compile(r"(\d++(?:\.\d+)?)(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|$)")
_LARGEST_COUNT = 2**31 - 1  # A store counts in 32 bits, and a larger limit means none.
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


@dataclass(frozen=True)
class Plan:
    """The options that may change from one run of a crawl to the next, with their defaults."""

    model: str | None = None
    scope: ScopeKind = "site"
    max_pages: int = 1000
    max_depth: int | None = None
    follow: Follow = "on-topic"
    delay: float = DEFAULT_DELAY_SECONDS
    tunnel: int = 0
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    max_pages_per_host: int | None = None
    render: bool = False
    sitemaps: bool = False
    refresh_pages: int | None = None
    warc: str | None = None
    min_relevance: float | None = None
    keep_going: bool = False
    documents: Documents = "read"
    language: Sequence[str] = ()
    """The ISO 639-1 codes of those that a find may have. Empty allows all."""

    def __post_init__(self) -> None:
        for name in ("max_pages", "max_depth", "tunnel", "max_pages_per_host", "refresh_pages"):
            if (getattr(self, name) or 0) > _LARGEST_COUNT:
                object.__setattr__(self, name, _LARGEST_COUNT)

    @property
    def reads_documents(self) -> bool:
        return self.documents == "read"

    @property
    def line(self) -> float:
        """The least relevance that is on topic."""
        return 0.5 if self.min_relevance is None else self.min_relevance

    @property
    def refresh_budget(self) -> int:
        return self.refresh_pages or self.max_pages

    @property
    def language_names(self) -> str:
        return " or ".join(NAMES[code] for code in self.language)

    def wants_language(self, code: str | None) -> bool:
        """A page whose language is unknown is not left out for that."""
        return not self.language or code is None or code in self.language


@dataclass(frozen=True)
class CrawlOptions:
    """None means not given: the default holds, or for a crawl resumed by name, what it had before."""

    seeds: tuple[str, ...] = field(default=(), repr=False)
    seeds_file: str | None = None
    topic: tuple[str, ...] = ()
    about: str | None = None
    like: tuple[str | Page, ...] = ()
    """Sources, or pages that a script or a browser has read."""
    column: tuple[str, ...] = ()
    encoding: str | None = None
    name: str | None = None
    db: str = field(default_factory=default_db, repr=False)
    model: str | None = None
    scope: ScopeKind | None = None
    max_pages: int | None = None
    max_depth: int | None = None
    follow: Follow | None = None
    delay: float | None = None
    tunnel: int | None = None
    include: tuple[str, ...] | None = None
    exclude: tuple[str, ...] | None = None
    max_pages_per_host: int | None = None
    render: bool | None = None
    sitemaps: bool | None = None
    refresh: bool = False
    refresh_pages: int | None = None
    warc: str | None = None
    unlike: tuple[str | Page, ...] = ()
    min_relevance: float | None = None
    keep_going: bool | None = None
    documents: Documents | None = None
    language: tuple[str, ...] | None = None
    """Given as the user lists them, and kept as sorted codes."""
    # These hold for one run, and are not stored.
    header: tuple[str, ...] = field(default=(), repr=False)
    cookies: str | None = None
    max_time: float | None = None

    def __post_init__(self) -> None:
        for name, kind in (("scope", ScopeKind), ("follow", Follow), ("documents", Documents)):
            choices = get_args(kind)
            if (value := getattr(self, name)) not in (None, *choices):
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
        for name, least in (
            ("max_pages", 1),
            ("max_depth", 0),
            ("delay", 0),
            ("tunnel", 0),
            ("max_pages_per_host", 1),
            ("refresh_pages", 1),
        ):
            if (value := getattr(self, name)) is not None and not least <= value < math.inf:
                raise InputError(f"{name.replace('_', '-')} must be {least} or more, not {value}.")
        if self.max_time is not None and not 0 < self.max_time < math.inf:
            raise InputError(f"max-time must be above 0, not {self.max_time}.")
        if self.min_relevance is not None and not 0 < self.min_relevance <= 1:
            raise InputError(f"min-relevance must be above 0 and at most 1, not {self.min_relevance}.")
        for pattern in (*(self.include or ()), *(self.exclude or ())):
            try:
                re.compile(pattern)
            except (re.error, OverflowError) as error:
                hint = "Write .* for any text, and \\? for a question mark."
                raise InputError(f"{pattern!r} is not a regular expression: {error}. {hint}") from None
        if self.refresh_pages is not None and not self.refresh:
            raise InputError("refresh-pages is the budget of a refresh, so give refresh too.")
        if self.name is not None and not (self.name.strip() and self.name.isprintable()):
            raise InputError(f"{self.name!r} cannot be the name of a crawl.")
        if self.about is not None and not self.about.strip():
            raise InputError("about needs some words.")
        if self.language is not None:
            object.__setattr__(self, "language", language_codes(self.language))

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> Self:
        """Read a spider's arguments, which are text when they come from `-a`."""
        known = [item.name for item in fields(cls)]
        values = {}
        for given, value in arguments.items():
            # Scrapyd cannot pass an argument called "name".
            name = "name" if given == "crawl" else given.replace("-", "_")
            if name in known:
                values[name] = _converted(name, value)
            elif not name.startswith("_"):  # Scrapyd passes _job.
                shown = without_password(given)
                raise InputError(f"There is no option {shown!r}. The options are: {', '.join(known)}.")
        if "_job" in arguments and has_password(str(values.get("db"))):
            raise InputError("Scrapyd logs a job's arguments. Give it the password in PGPASSWORD instead.")
        if "_job" in arguments and (
            values.get("header") or any(without_login(seed) != seed for seed in values.get("seeds", ()))
        ):
            raise InputError("Scrapyd logs a job's arguments. Give the login as a file of cookies instead.")
        return cls(**values)

    def plan(self, earlier: Mapping[str, Any]) -> Plan:
        names = [item.name for item in fields(Plan)]
        given = {name: value for name in names if (value := getattr(self, name)) is not None}
        kept = {name: earlier[name] for name in names if name in earlier}
        if earlier:
            kept["documents"] = stored_documents(earlier)
        return Plan(**kept | given)


def stored_documents(options: Mapping[str, Any]) -> Documents:
    """What a stored crawl does with documents. Those of the first release lack the option, and list them."""
    documents: Documents = options.get("documents", "list")
    return documents


def seconds_in(duration: str) -> float:
    """Of a duration such as 90, 30m or 1h30m."""
    text = duration.lower().replace(" ", "")
    if not re.fullmatch(f"(?:{_DURATION.pattern})+", text):
        raise InputError(f"max-time must be seconds, or a time such as 30m or 2h, not {duration!r}.")
    return sum(float(count) * _SECONDS[unit[:1]] for count, unit in _DURATION.findall(text))


def _converted(name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return tuple(value) if isinstance(value, list) else value
    if name in ("include", "exclude", "language"):
        return (value,)
    if name == "header":
        return tuple(value.splitlines())
    if name == "max_time":
        return seconds_in(value)
    if name in ("seeds", "topic", "like", "unlike", "column"):
        parts = _BETWEEN_SEEDS.split(value) if name == "seeds" else value.split(",")
        return tuple(part.strip() for part in parts if part.strip())
    if name in ("render", "sitemaps", "refresh", "keep_going"):
        return value.lower() not in ("", "0", "false", "no", "off")
    if name in (
        "max_pages",
        "max_depth",
        "delay",
        "tunnel",
        "max_pages_per_host",
        "refresh_pages",
        "min_relevance",
    ):
        is_whole = name not in ("delay", "min_relevance")
        try:
            return int(value) if is_whole else float(value)
        except ValueError:
            kind = "a whole number" if is_whole else "a number"
            raise InputError(f"{name} must be {kind}, not {value!r}.") from None
    return value
