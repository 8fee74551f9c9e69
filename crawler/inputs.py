"""Reads the seeds and the example pages that the options name."""

import asyncio
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from classifier.errors import InputError
from classifier.page import Page
from classifier.urls import login_of, origin_of, user_url
from crawler.notices import notices
from crawler.options import CrawlOptions
from crawler.web.cookies import SavedCookie, read_cookies
from crawler.web.credentials import Credentials, Login, passwords_in, read_headers
from crawler.web.fetcher import Fetcher
from crawler.web.transport import FetchError
from storage.files.layout import AUTOMATIC, Layout, typed_layout
from storage.files.rows import OFFLINE_ORIGIN, Row
from storage.files.sources import read_sources
from storage.files.streams import READ_ERRORS, decompressed


def layout_of(options: CrawlOptions) -> Layout:
    return typed_layout(options.encoding, options.column, partial(notices.warning, "%s"))


def read_seeds(options: CrawlOptions) -> tuple[str, ...]:
    """A saved PDF cannot be requested, so the pages that it links to are its seeds."""
    files = list(filter(_names_saved_pdf, options.seeds))
    seeds = [user_url(seed) for seed in options.seeds if seed not in files]
    files += [options.seeds_file] if options.seeds_file is not None else []
    for row in read_sources(files, layout_of(options)):
        try:
            seeds += _seeds_in(row)
        except InputError as error:
            raise InputError(f"{row.place}: {error}") from None
    # Of a seed that is given twice, the one with a password must stay.
    with_login = {seed: seed for seed in seeds if login_of(seed)}
    return tuple(with_login.get(seed, seed) for seed in dict.fromkeys(seeds))


def read_login(options: CrawlOptions, seeds: Sequence[str]) -> Login:
    cookies = [] if options.cookies is None else _read_cookies(options.cookies)
    return Login(read_headers(options.header), cookies, passwords_in(seeds))


def _read_cookies(file: str) -> list[SavedCookie]:
    try:
        with Path(file).expanduser().open("rb") as source, decompressed(source) as stream:
            cookies = read_cookies(stream.lines(), file)
    except READ_ERRORS as error:
        cause = getattr(error, "strerror", None) or "it is damaged"
        # What was meant for --header must not be shown.
        name = "The file of --cookies" if "=" in file else f'The file of cookies "{file}"'
        raise InputError(f"{name} cannot be read: {cause}.") from None
    if all(cookie.has_expired for cookie in cookies):
        raise InputError(f"All the cookies in {file} have expired. Sign in, and export them again.")
    return cookies


def _names_saved_pdf(seed: str) -> bool:
    """Even if it is missing, "report.pdf" is no host, whereas "example.org/report.pdf" is a URL."""
    return seed.lower().endswith(".pdf") and ("/" not in seed or os.path.isfile(seed))  # noqa: PTH113


def _seeds_in(row: Row) -> list[str]:
    if row.pdf is not None and row.place.line is None:
        if urls := [link.url for link in row.page().links if origin_of(link.url) != OFFLINE_ORIGIN]:
            return urls
        raise InputError(
            "The PDF links to no page to use as a seed. To make it the topic, give it to --like."
        )
    if row.problem or row.is_saved_page or not row.url:
        raise InputError(row.problem or "There is no URL here to use as a seed.")
    return [user_url(row.url)]


def read_examples(
    examples: Sequence[str | Page],
    delay: float,
    layout: Layout = AUTOMATIC,
    credentials: Credentials | None = None,
) -> list[Page]:
    """Each is a source, or a page that is read already."""
    pages, rows = [example for example in examples if isinstance(example, Page)], []
    for row in read_sources([example for example in examples if isinstance(example, str)], layout):
        try:
            if row.needs_fetch:
                rows.append(row)
            else:
                pages.append(row.page())
        except InputError as error:
            raise InputError(f"{row.place}: {error}") from None
    if not rows:
        return pages
    # In a thread, as Scrapy may already be running an event loop in this one.
    with ThreadPoolExecutor(1) as pool:
        fetched, dead = pool.submit(asyncio.run, _fetch(rows, delay, credentials or Credentials())).result()
    if not (pages or fetched):
        raise dead[0][1]
    for row, failure in dead:
        notices.warning("%s: This example is left out. %s", row.place, failure)
    return pages + fetched


async def _fetch(
    rows: Sequence[Row], delay: float, credentials: Credentials
) -> tuple[list[Page], list[tuple[Row, FetchError]]]:
    """Any old list has dead links. A URL that was typed, though, must answer."""
    pages, dead = [], []
    async with Fetcher(delay=delay, credentials=credentials) as fetcher:
        for row in rows:
            try:
                pages.append(await fetcher.fetch_page(row.url))
            except FetchError as error:
                if row.place.line is None:
                    raise
                dead.append((row, error))
    return pages, dead
