"""Reads from the store what each step must know, for a whole batch of events at once.

The one thing written here is a held row for each URL that is seen for the first time, to give it an id.
"""

from collections.abc import Iterable, Sequence
from math import ceil

from classifier.page import Page
from classifier.urls import looks_like_document, origin_of
from crawler.analysis import Analysis
from crawler.hosts.health import Health
from crawler.hosts.outages import WITNESSES_NEEDED
from crawler.messages import Arrival, Task
from crawler.policy import events, links, ranking, revising, traps, verdicts
from crawler.policy.decision import Context, Facts
from crawler.policy.leasing import FAIR_TURN, Load, Offer
from crawler.policy.replies import is_mere_notice, seeds_listed_by
from storage.crawl.changes import LinkedPage, StoredRevision
from storage.crawl.frontier import Discovery
from storage.crawl.hosts import Readiness
from storage.crawl.rows import FrontierRow, owner_of
from storage.crawl.transaction import Transaction


def for_lease(
    store: Transaction, health: Health, load: Load, look_ahead: int, context: Context
) -> tuple[Offer, Facts]:
    """Each host offers as many rows as it can take, and `look_ahead` more in case some are refused."""
    store.flush()
    now, spent = store.now, store.spent()
    witness = health.outages.witness
    if witness and (load.by_host[witness.host_id] or not store.hosts.has_rested(witness.host_id, now)):
        witness = None
    when = Readiness(now, load.floor(spent), load.busy)
    shares = store.hosts.ready(when, load.room) if load.room > 0 else {}
    if shares and len(shares) == load.room:  # There may be others, which are owed a turn.
        if load.by_host.keys() & shares:
            shares |= store.hosts.ready(when._replace(busy=load.by_host), load.room)
        shares |= store.hosts.ready(when, ceil(load.room / FAIR_TURN), least_served=True)
    at_once = 1 if context.plan.delay else context.pace.concurrency_per_host
    queues = {
        key: store.frontier.best_on(key, when.floor, min(at_once - load.by_host[key], load.room) + look_ahead)
        for key in shares
        if at_once > load.by_host[key]
    }
    rows = {row.id: row for queue in queues.values() for row in queue}
    origins = dict.fromkeys((origin_of(row.request_url) for row in rows.values()), False)
    origins |= {origin_of(row.request_url): True for row in rows.values() if row.tries}
    unknown = [
        key for key, is_retry in origins.items() if not health.knows_robots(key, now, is_retry=is_retry)
    ]
    stored = store.origins.robots(origins if context.plan.render else unknown)
    sites = {key: health.site(key, now, stored.get(key), is_retry=retry) for key, retry in origins.items()}
    validators = store.pages.validators([row.id for row in rows.values() if row.has_page])
    sitemaps = store.sitemaps.files([row.id for row in rows.values() if row.role == "sitemap"])
    return Offer(now, queues, shares, sites, validators, witness), Facts(rows, sitemaps=sitemaps, spent=spent)


def sites_that_answered(store: Transaction, health: Health, tasks: Iterable[Task]) -> dict[str, int]:
    """Should a robots.txt fail, these origins, with their hosts, help to tell whose fault that is."""
    if not (asked := [task.robots_of for task in tasks if task.robots_of]):
        return {}
    others = store.origins.some_that_answered(WITNESSES_NEEDED) if health.outages.lacks_witnesses else ()
    return store.hosts.ids_of([*store.origins.robots(asked), *others])


def for_replies(store: Transaction, batch: Sequence[events.RecordReply], context: Context) -> Facts:
    # One worker at a time records a host's pages, so that copies and traps are seen.
    store.session.lock_hosts({event.arrival.task.host_id for event in batch})
    rows = store.frontier.rows(event.row_id for event in batch)
    stored_ids = [event.row_id for event in batch if rows[event.row_id].has_page]
    pages = store.pages.without_links(stored_ids)
    ids: dict[str, int] = {}
    new: dict[str, Discovery] = {}
    # The URLs whose rows and hosts may change: targets of redirects, what they passed, and listed seeds.
    touched: list[str] = []
    revisited_targets = []
    for row_id, arrival, analysis in batch:
        row = rows[row_id]
        if not row.awaits_reply(arrival.task.url, context.worker_id):
            continue
        if url := _redirect_target(arrival, context):
            touched.append(url)
            revisited_targets += [url] * row.has_page
            new.setdefault(url, Discovery("topic", row))
        elif isinstance(analysis, Analysis) and not is_mere_notice(analysis, pages.get(row_id)):
            _discover(store, analysis.page, row, context, ids, new)
            if row.is_seed and analysis.page.lists:
                touched += seeds_listed_by(analysis.page, context.bounds)
        start = pages[row_id].url if row.has_page else row.url
        if url or (row.has_page and start != row.request_url):
            passed = sorted({start, row.request_url, *arrival.reply.earlier_urls})
            touched += passed
            new |= {each: Discovery("topic", row) for each in passed if each not in new}
    ids |= store.frontier.register(new)
    rows |= store.frontier.rows(ids[url] for url in touched)
    owners = (owner_of(ids[url], rows) for url in revisited_targets)
    pages |= store.pages.without_links([row.id for row in owners if row.has_page and row.id not in pages])
    outdated, statuses = store.pages.outdated(stored_ids), store.pages.statuses(stored_ids)
    return Facts(rows, ids, store.hosts.ids_of(touched), pages, outdated, statuses=statuses)


def for_texts(store: Transaction, batch: Sequence[events.CompareText], _: Context) -> Facts:
    rows = store.frontier.rows(event.row_id for event in batch)
    pages_by_key = store.fingerprints.pages_by_key({key for event in batch for key in event.fingerprint.keys})
    patterns = _pattern_keys(rows.values())
    return Facts(
        rows,
        pages=store.pages.without_links({page_id for ids in pages_by_key.values() for page_id in ids}),
        pages_by_key=pages_by_key,
        patterns=store.fingerprints.patterns(patterns, with_phrases=True),
    )


def for_dead_ends(store: Transaction, batch: Sequence[events.CheckDeadEnd], context: Context) -> Facts:
    rows = store.frontier.rows(
        row_id for event in batch for row_id in (event.row_id, *_targets(event.linked))
    )
    keys = {key for event in batch for key in traps.ways_out(event, rows, context.bounds) if key is not None}
    patterns, many = store.fingerprints.patterns(keys), traps.STALE_PAGES_TO_CUT
    # So many of their URLs were tried, and each was an error, a file or forbidden.
    barren = [key for key in keys - patterns.keys() if store.frontier.count_tried(key, many) == many]
    return Facts(rows, patterns=patterns, barren_patterns=barren)


def for_verdicts(store: Transaction, batch: Sequence[events.Judge], context: Context) -> Facts:
    page_ids = [event.row_id for event in batch]
    asking = [event for event in batch if event.analysis.verdict.wanted_links or context.awaits_topic]
    rows = store.frontier.rows([*page_ids, *(key for event in asking for key in _targets(event.linked))])
    probe_ids = {
        probe_id
        for row_id, linked, analysis, *_ in asking
        for probe_id in verdicts.choose_probes(
            row_id, linked, analysis.verdict.wanted_links, rows, context.bounds
        )
    }
    return Facts(
        rows,
        pages=store.pages.without_links(probe_ids),
        statuses=store.pages.statuses(page_ids),
        seed_count=store.frontier.count_seeds(verdicts.most_sampled_seeds(context) + 1)
        if context.awaits_topic
        else 0,
    )


def for_queue(store: Transaction, _: Sequence[events.RankQueue], context: Context) -> Facts:
    ids = store.frontier.best_queued_ids(ranking.RANKED_ANEW)
    if not ranking.does_order_matter(len(ids), store.spent(), context):
        return Facts()
    return Facts(store.frontier.rows(ids, skip_locked=True))


def for_stored_pages(store: Transaction, batch: Sequence[events.Reassess], context: Context) -> Facts:
    wanted = (
        event.linked.target_ids[link.url] for event in batch for link in event.analysis.verdict.wanted_links
    )
    page_ids = [event.row_id for event in batch]
    rows = store.frontier.rows([*page_ids, *wanted])
    probe_ids = {key for event in batch for key in verdicts.stored_probes(event, rows, context.bounds)}
    return Facts(rows, pages=store.pages.without_links(probe_ids), statuses=store.pages.statuses(page_ids))


def for_revision(store: Transaction, _: Sequence[events.Revise], context: Context) -> Facts:
    revisions, pages = store.revisions, store.revisions.sketched_ids()
    examples = revisions.ids_fetched_from(context.topic.examples if context.topic else ())
    marks = {key: is_wanted for key, (is_wanted, teaches) in revisions.marks().items() if teaches}
    state, latest = revising.choose_sample(pages, examples, marks), revisions.latest()
    queued = set(store.frontier.best_queued_ids(ranking.RANKED_ANEW))
    return Facts(
        store.frontier.rows(queued - revisions.listed_in_sitemaps(queued)),
        page_ids=list(pages),
        sketches=revisions.sketches(state["sample"]),
        revision=StoredRevision(latest.number + 1 if latest else 1, "", len(pages), state),
    )


def for_later_revision(store: Transaction, _: Sequence[events.AdoptRevision], context: Context) -> Facts:
    latest = store.revisions.latest(after=context.revision_number)
    return Facts(revision=latest, sketches=store.revisions.sketches(latest.state["sample"]) if latest else {})


def for_rejudging(store: Transaction, batch: Sequence[events.Rejudge], _: Context) -> Facts:
    ((page_ids, unsupported),) = batch
    store.frontier.flush()
    pages = store.revisions.pages(page_ids[: revising.PAGES_IN_A_STEP])
    return Facts(store.frontier.rows(unsupported.values()), sketched=pages)


def for_stock(store: Transaction, _: Sequence[events.TakeStock], __: Context) -> Facts:
    rescored_at = store.crawl().options.get("rescored_at", "")
    return Facts(finds_and_misses=store.revisions.finds_and_misses(rescored_at))


def for_links(store: Transaction, batch: Sequence[events.FollowLinks], context: Context) -> Facts:
    settled = store.settled.find(key for event in batch for key in _targets(event.linked))
    target_ids = {
        event.linked.target_ids[link.url]
        for event in batch
        for link in links.open_links(event, settled, context)
    }
    rows = store.frontier.rows([*(event.row_id for event in batch), *target_ids])
    targets = [owner_of(row_id, rows) for row_id in target_ids]
    return Facts(
        rows,
        settled=settled,
        patterns=store.fingerprints.patterns(_pattern_keys(targets)),
        statuses=store.pages.statuses([row.id for row in targets if row.has_page and not row.wanted]),
    )


def for_recalls(store: Transaction, batch: Sequence[events.Recall], context: Context) -> Facts:
    ids = {event.row_id for event in batch}
    rows = store.frontier.rows(ids)
    stored_ids = [] if context.awaits_topic else [row_id for row_id in ids if rows[row_id].has_page]
    linked = {row_id: store.pages.with_links(row_id) for row_id in stored_ids}
    return Facts(rows, linked=linked, statuses=store.pages.statuses(stored_ids))


def for_reading_on(store: Transaction, batch: Sequence[events.ReadOn], _: Context) -> Facts:
    rows = store.frontier.rows(key for event in batch for key in (event.row_id, *event.next_ids))
    return Facts(rows, page_ids=store.refreshes.unvisited(rows), last_old_id=store.refreshes.last_old_id())


def for_sitemap_reply(store: Transaction, batch: Sequence[events.RecordSitemap], context: Context) -> Facts:
    ((row_id, arrival, sitemap),) = batch
    rows, file = store.frontier.rows([row_id]), store.sitemaps.files([row_id]).get(row_id)
    return Facts(
        rows,
        host_ids=store.hosts.ids_of(filter(None, [_redirect_target(arrival, context)])),
        sitemaps=store.sitemaps.of_site(file.seed_id) if file else {},
        known_sitemaps=store.sitemaps.known_among(sitemap.titles) if sitemap and sitemap.is_index else (),
    )


def for_new_sitemaps(store: Transaction, batch: Sequence[events.AddSitemap], _: Context) -> Facts:
    seeds = store.frontier.rows(file.seed_id for _, file in batch)
    new = {url: Discovery("topic", seeds[file.seed_id]) for url, file in reversed(batch)}
    ids = store.frontier.register({url: new[url] for url, _ in batch}, "sitemap")
    rows = store.frontier.rows(ids.values())
    return Facts(rows, ids, store.hosts.ids_of(ids), sitemaps=store.sitemaps.files(rows))


def for_listed(store: Transaction, batch: Sequence[events.FollowSitemap], context: Context) -> Facts:
    rows = store.frontier.rows(event.row_id for event in batch)
    rows |= store.frontier.rows(row.parent_id for row in rows.values() if row.parent_id)
    ids: dict[str, int] = {}
    new: dict[str, Discovery] = {}
    for row_id, listed in batch:
        row = rows[row_id]
        _discover(
            store, Page(row.request_url).with_links(listed), rows[row.parent_id or row_id], context, ids, new
        )
    return Facts(rows, ids | store.frontier.register(new))


def for_sitemaps(store: Transaction, _: Sequence[events.StartSitemaps], context: Context) -> Facts:
    # Each run tries them again once, however many workers join it.
    files = store.sitemaps.to_try_again() if store.worker.is_first else {}
    retried = store.frontier.rows(files)
    return Facts(
        _seeds(store) | retried,
        host_ids=store.hosts.ids_of(row.url for row in retried.values()),
        sitemaps=files,
        listed=store.sitemaps.links_by_sitemap() if context.follows_sitemaps_again else {},
        spent=store.spent(),
    )


def for_seeds(store: Transaction, batch: Sequence[events.PlantSeeds], _: Context) -> Facts:
    urls = (url for event in batch for url in event.urls)
    ids = store.frontier.register({url: Discovery(first_seen_at=_if_document(store, url)) for url in urls})
    return Facts(store.frontier.rows(ids.values()), ids)


def for_plan(store: Transaction, _: Sequence[events.Replan], __: Context) -> Facts:
    crawl = store.crawl()
    return Facts(_seeds(store), seed_count=len(crawl.seeds), planned_under=crawl.options.get("planned_under"))


def for_topic(store: Transaction, batch: Sequence[events.FormTopic], _: Context) -> Facts:
    crawl = store.crawl()
    stored = crawl.topic
    if not stored and batch[0].may_wait and store.frontier.has_pending_probes():
        return Facts()
    seeds = _seeds(store)
    examples = {} if stored else store.pages.without_links([*seeds, *store.frontier.probe_ids(seeds)])
    unlike = list(map(Page.from_record, crawl.options.get("unlike_pages", ())))
    return Facts(seeds, pages=examples, unlike=unlike, stored_topic=stored)


def _discover(
    store: Transaction,
    page: Page,
    parent: FrontierRow,
    context: Context,
    ids: dict[str, int],
    new: dict[str, Discovery],
) -> None:
    """Add the page's links to `ids` if they are remembered, or else to `new`."""
    ids.update(store.frontier.known_ids(link.url for link in page.links))
    for link in page.links:
        if link.url not in ids and link.url not in new:
            held_for = context.bounds.refusal(page, link) or "topic"
            new[link.url] = Discovery(held_for, parent, _if_document(store, link.url))


def _if_document(store: Transaction, url: str) -> str | None:
    return store.timestamp if looks_like_document(url) else None


def _redirect_target(arrival: Arrival, context: Context) -> str | None:
    task, reply, _ = arrival
    url = reply.location(task.url) if reply.is_redirect else None
    return url if url and context.bounds.may_lead(task.url, url) else None


def _targets(linked: LinkedPage) -> list[int]:
    return [linked.target_ids[link.url] for link in linked.page.links]


def _pattern_keys(rows: Iterable[FrontierRow]) -> set[int]:
    return {key for row in rows if (key := traps.pattern_key(row.url)) is not None}


def _seeds(store: Transaction) -> dict[int, FrontierRow]:
    return {seed.id: seed for seed in store.frontier.seeds()}
