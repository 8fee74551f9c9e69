"""Which crawl a command means, by its name or by its seeds and topic, and whether it may go on with it."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from classifier.errors import InputError
from classifier.model import Model
from classifier.page import Page
from classifier.topic import Topic, build_topic, match_categories
from classifier.urls import host_of, normalize_url
from classifier.weighting.terms import MAX_CHARACTERS
from crawler.inputs import layout_of, read_examples, read_login, read_seeds
from crawler.messages import Pace
from crawler.notices import notices
from crawler.options import CrawlOptions, Plan, stored_documents
from crawler.rendering.installation import find_browser
from crawler.web.credentials import Credentials, Login
from crawler.web.tls import check_roots
from storage import workers
from storage.crawls import CrawlRecord, find_crawl
from storage.locations import is_url, without_password
from storage.personal.models import BUILT_IN, TAUGHT, open_model
from storage.session import Session, timestamp
from storage.store import open_store


class Identity(NamedTuple):
    name: str
    seeds: tuple[str, ...]
    plan: Plan
    model: Model
    new_topic: Topic | None
    stored_options: dict[str, Any]
    login: Login


def identify(options: CrawlOptions, pace: Pace, login: Login | None = None) -> Identity:
    """It writes nothing, and raises InputError for whatever is wrong with the options.

    A worker that is started by another has that one's `login`.
    """
    check_roots()
    seeds, location = read_seeds(options), without_password(options.db)
    is_told, login = login is not None, login or read_login(options, seeds)
    if options.model:
        options = replace(options, model=lasting_model(options.model))
    if options.warc:
        options = replace(options, warc=os.path.realpath(os.path.expanduser(options.warc)))  # noqa: PTH111
        if options.warc == os.path.realpath(os.path.expanduser(options.db)):  # noqa: PTH111
            raise InputError("The WARC file and the store must be different files.")
    record = _find(options.db, options.name) if options.name else None
    if not seeds and record is None:
        if options.name:
            raise InputError(f"There is no crawl named {options.name} in {location}. Give seeds to start it.")
        raise InputError("Give at least one seed URL, or the name of a crawl to resume.")
    plan = options.plan(record.options if record else {})
    if plan.render:
        find_browser()
    model = open_model(plan.model)
    topic = stated_topic(options, model)
    name = options.name or _made_name(seeds, topic)
    record = record or _find(options.db, name)
    if record is None and options.refresh:
        raise InputError(
            f"There is no such crawl to refresh in {location}. Give the seeds and the topic that began it, "
            "or its name."
        )
    if record is None:
        stored = asdict(plan) | {"topic": topic} | _signed_in(login.ways)
        return _new_crawl(Identity(name, seeds, plan, model, None, stored, login), options, pace)
    if options.min_relevance is None:  # `rescore` may have moved the line since this command began the crawl.
        plan = replace(plan, min_relevance=record.options.get("min_relevance"))
    if options.language is None:  # The same goes for the languages.
        plan = replace(plan, language=record.options.get("language", ()))
    if options.documents is None:  # So the command that began a crawl of the first release goes on as it was.
        plan = replace(plan, documents=stored_documents(record.options))
    _refuse_outdated_command(record, options, seeds, topic, plan)
    if topic and topic != record.options["topic"]:
        raise InputError(f"The crawl {name} has another topic ({record.topic_description}). Use a new name.")
    if plan.warc and plan.warc != record.options.get("warc"):
        notices.warning("The crawl %s exists: only the pages fetched from now on go to %s.", name, plan.warc)
    seeds = tuple(dict.fromkeys(record.seeds + seeds))
    if added := len(seeds) - len(record.seeds):
        notices.warning("The crawl %s exists, and goes on with more seeds: %d.", name, added)
    earlier_ways = record.options.get("signed_in_by", [])
    if not is_told and (lacking := [way for way in earlier_ways if way not in login.ways]):
        notices.warning(
            "The crawl %s had a login, which is never stored: %s. This run lacks it, so pages "
            "may be refused. Give it again to have those too.",
            name,
            " and ".join(lacking),
        )
    stored = record.options | asdict(plan) | _signed_in(login.ways)
    if changes_languages(record, plan):  # As after a rescore, the misses so far say nothing of what is left.
        stored["rescored_at"] = timestamp()
    return Identity(name, seeds, plan, model, None, stored, login)


def changes_languages(crawl: CrawlRecord, plan: Plan) -> bool:
    return tuple(plan.language) != tuple(crawl.options.get("language", ()))


def _signed_in(ways: list[str]) -> dict[str, list[str]]:
    return {"signed_in_by": ways} if ways else {}


def refuse_other_rules(session: Session, crawl: CrawlRecord, plan: Plan, seeds: tuple[str, ...]) -> None:
    """Workers must share their options, or each would undo what another has queued or refused.

    Call it with the crawl's lock held, before its options are overwritten.
    """
    differing = [] if set(seeds) <= set(crawl.seeds) else ["seeds"]
    for name, value in asdict(plan).items():
        if crawl.options.get(name) != (list(value) if isinstance(value, tuple) else value):
            differing.append(name.replace("_", "-"))
    if differing and workers.is_running(session, crawl.id):
        raise InputError(
            f"The crawl {crawl.name} is running, and this differs in: {', '.join(differing)}. "
            "Stop it first, or give only its name to join it as it is."
        )


def stated_topic(options: CrawlOptions, model: Model) -> dict[str, Any]:
    """The topic as the user gave it, in one spelling. It is empty for "more like the seeds"."""
    parts = {
        "categories": sorted(set(match_categories(model, options.topic))),
        "about": " ".join((options.about or "").casefold().split()),
        "like": sorted(set(map(_example_name, options.like))),
        "unlike": sorted(set(map(_example_name, options.unlike))),
    }
    return {name: value for name, value in parts.items() if value}


def _example_name(example: str | Page) -> str:
    if isinstance(example, str):
        return normalize_url(example) or _lasting_path(example)
    digest = hashlib.sha256(json.dumps([example.title, example.text]).encode()).hexdigest()
    return f"{normalize_url(example.url) or 'a page'} (as given, {digest[:8]})"


def _made_name(seeds: Sequence[str], topic: dict[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps([sorted(seeds), topic], sort_keys=True).encode()).hexdigest()
    words = re.findall(r"\w+", " ".join([*topic.get("categories", ()), topic.get("about", "")]).lower())
    return "-".join([host_of(min(seeds)).removeprefix("www.")[:40], *words[:3], digest[:8]])


def lasting_model(name: str) -> str:
    return name if name in (BUILT_IN, TAUGHT) else _lasting_path(name)


def _lasting_path(path: str) -> str:
    """Spelt so that it names the same file from any folder."""
    return str(Path(path).resolve()) if os.path.exists(path) else path  # noqa: PTH110


def _refuse_outdated_command(
    record: CrawlRecord, options: CrawlOptions, seeds: Sequence[str], topic: dict[str, Any], plan: Plan
) -> None:
    """The command that began a crawl must not go on under a topic or model that `rescore` has replaced.

    `seeds` and `topic` are as the command states them. `--name` alone, or with new seeds, may go on.
    """
    if not record.options.get("rescored"):
        return
    # Seeds that the crawl has already, and no topic, mean "more like the seeds".
    states_topic = bool(topic) or (bool(seeds) and set(seeds) <= set(record.seeds))
    if states_topic and topic != record.options["topic"]:
        change = f"another topic ({record.topic_description})"
    elif options.model is None and plan.model != record.options.get("model"):
        change = f"another model ({record.options['model']})"
    else:
        return
    raise InputError(
        f"The crawl {record.name} was rescored with {change}. To go on with that, give its --name "
        "without seeds or a topic. To start afresh, give a new --name."
    )


def _new_crawl(crawl: Identity, options: CrawlOptions, pace: Pace) -> Identity:
    delay, layout = pace.tighten(crawl.plan).delay, layout_of(options)
    credentials = Credentials(crawl.login, crawl.seeds)
    examples, unlike = (
        read_examples(sources, delay, layout, credentials) for sources in (options.like, options.unlike)
    )
    if options.topic or options.about or options.like:
        categories = crawl.stored_options["topic"].get("categories", ())
        topic = build_topic(
            crawl.model, categories=categories, about=options.about or "", examples=examples, unlike=unlike
        )
        return crawl._replace(new_topic=topic)
    if not unlike:
        return crawl
    # They wait in the store until the seeds have given a topic.
    records = [replace(page, text=page.text[:MAX_CHARACTERS]).to_record() for page in unlike]
    return crawl._replace(stored_options=crawl.stored_options | {"unlike_pages": records})


def _find(db: str, name: str) -> CrawlRecord | None:
    if not (is_url(db) or os.path.exists(os.path.expanduser(db))):  # noqa: PTH110, PTH111
        return None
    with open_store(db, create=True) as store, store.session() as session:
        return find_crawl(session, name)
