"""Tells the path of a SQLite file from a PostgreSQL URL, and keeps passwords out of what is shown."""

import os
import re
from urllib.parse import unquote

from classifier.errors import InputError

DEFAULT_DB = "skimhound.db"
MALFORMED_URL = (
    "The store's URL is malformed. Write postgresql://USER@HOST:PORT/DATABASE, and give the password in "
    "PGPASSWORD or ~/.pgpass, or percent-encode it."
)

_HOST = r"(?:\[[\w:.%]*\]|[\w.%-]*)(?::\d{0,5})?"
# Stricter than libpq, which takes the rest of a password with a bare @ or / for a host, and then names it.
_URL = re.compile(
    rf"""(?P<scheme>postgres(?:ql)?://)
         (?:(?P<user>[^:@/?]*)(?::(?P<password>[^@/?]*))?@)?
         (?P<place>{_HOST}(?:,{_HOST})*(?:/[^@?:]*)?)
         (?:\?(?P<query>[\w%]+=[^@&=]*(?:&[\w%]+=[^@&=]*)*))?""",
    re.VERBOSE,
)
_SECRET_PARAMETER = re.compile(r"password|secret|scram_", re.IGNORECASE)
_NO_PATH = re.compile(r"://|^\s*postgres(?:ql)?(?:\+\w+)?:|password\s*=|..:.*@", re.IGNORECASE | re.DOTALL)


def default_db() -> str:
    return os.environ.get("SKIMHOUND_DB") or DEFAULT_DB


def is_url(db: str) -> bool:
    """Also for a mistyped one, which must not become the name of a file."""
    return bool(_NO_PATH.search(db)) and not os.path.lexists(db)


def check_url(db: str) -> None:
    scheme = re.match(r"([a-z][a-z\d+]*)://", db, re.IGNORECASE)
    if scheme and scheme[1] not in ("postgresql", "postgres"):
        raise InputError(f"A store is the path of a file or a postgresql:// URL, not a {scheme[0]} URL.")
    if not (_URL.fullmatch(db) and db.isprintable()):
        raise InputError(MALFORMED_URL)


def without_password(db: str) -> str:
    """How messages name a store. It opens the same store, if the password is given in another way."""
    if not is_url(db):
        return db
    if not (url := _URL.fullmatch(db)):
        return "(a malformed URL)"
    user = f"{url['user']}@" if url["user"] else ""
    parameters = url["query"].split("&") if url["query"] else ()
    query = "&".join(item for item in parameters if not _is_secret(item))
    return f"{url['scheme']}{user}{url['place']}{'?' if query else ''}{query}"


def has_password(db: str) -> bool:
    url = _URL.fullmatch(db)
    return bool(url and (url["password"] or any(map(_is_secret, (url["query"] or "").split("&")))))


def db_arguments(db: str) -> tuple[str, ...]:
    """For a command that is printed for the user to run next."""
    shown = without_password(db)
    return () if shown == without_password(default_db()) else ("--db", shown)


def _is_secret(parameter: str) -> bool:
    return bool(_SECRET_PARAMETER.search(unquote(parameter.partition("=")[0])))
