"""Which of a page's links lead on. Each target is ranked, and queued or held with a reason."""

import re
from collections.abc import Mapping, Sequence
from statistics import median

from classifier.kinds.decision import entries_of
from classifier.page import FEED_ANCHOR, Link, Page
from classifier.topic import Topic
from classifier.urls import looks_readable
from crawler.policy import downloads, ranking, traps
from crawler.policy.decision import Context, Decision, Facts
from crawler.policy.events import FollowLinks, Recall, Routes
from crawler.policy.listings import looks_like_navigation, next_pages
from crawler.policy.signposts import leanings_of
from storage.crawl.changes import EVERYWHERE, IN_MENUS, LinkedPage, Standing
from storage.crawl.rows import DOWNLOAD, FEED_LIFT, FRESH_LIFT, NEW_LINK_LIFT, NEXT_PAGE, FrontierRow

_NAVIGATION_DAMPING, _OTHER_LANGUAGE_DAMPING = 0.25, 0.05
_NUMBERED = re.compile(r"=\d")
_LONG_LISTING = 100
_SLICES = 9
_SLICE_SIZE = 10


def follow_if_it_leads_on(
    decision: Decision, row: FrontierRow, linked: LinkedPage, standing: Standing
) -> None:
    if not row.wanted:
        return
    plan = decision.context.plan
    # A feed's entries are each ranked by their own words, whatever the others are about.
    is_trusted = row.is_seed or plan.follow == "all" or bool(linked.page.lists and row.lift >= FEED_LIFT)
    has_grace = standing.is_listing and row.detour == NEXT_PAGE
    offered = downloads_to_follow(row, linked.page, standing, decision.context)
    goes_on = is_trusted or standing.on_topic or has_grace or max(row.detour, 0) < plan.tunnel
    routes = Routes(max(row.detour, 0) + 1)
    if goes_on:
        routes = _routes(row, linked.page, standing, decision.context.topic, is_trusted=is_trusted)
    if offered:
        stand_ins = {link.url: downloads.stand_in_for(link, linked.page, row.clue) for link in offered}
        detour = DOWNLOAD if _is_landing_page(linked.page, standing, decision.context) else 0
        exceptions = dict.fromkeys(stand_ins, detour) | dict(routes.exceptions)
        routes = Routes(routes.detour, exceptions, stand_ins | dict(routes.stand_ins))
    is_relevant = (standing.relevance or 0.0) >= plan.line
    leanings = leanings_of(linked.page, standing.language, plan, is_promising=row.is_seed or is_relevant)
    routes, shows_the_way = routes._replace(leanings=leanings), False
    if not plan.wants_language(standing.language) and decision.facts.statuses[row.id].mark is None:
        signposts = {url: 0 for url, leaning in leanings.items() if leaning > 0}
        # A hub's entries may be in a wanted language with nothing to show it. They are tried, but no deeper.
        is_hub = is_relevant and standing.is_listing and max(row.detour, 0) <= plan.tunnel
        routes = routes._replace(exceptions=signposts | dict(routes.exceptions), grace=int(is_hub))
        shows_the_way = is_hub or bool(signposts)
    if goes_on or offered or shows_the_way:
        decision.events.append(
            FollowLinks(row.id, linked, standing.relevance or 0.0, routes, standing.is_listing)
        )


def downloads_to_follow(row: FrontierRow, page: Page, standing: Standing, context: Context) -> list[Link]:
    """The links to a page's own documents. A landing page leads to them even if it is off topic."""
    if not (context.plan.reads_documents and context.topic) or row.first_seen_at:
        return []
    if not (row.is_seed or standing.on_topic or _is_landing_page(page, standing, context)):
        return []
    found = downloads.downloads_of(page, is_listing=standing.is_listing)
    offered = (link for link in found if not context.bounds.refusal(page, link))
    # A page that says "Your download will start" may lead to the file, but not to another such page.
    return [link for link in offered if row.detour != DOWNLOAD or looks_readable(link.url)]


def follow(events: Sequence[FollowLinks], facts: Facts, context: Context) -> Decision:
    """The links of all the pages are weighed at once, which costs little more than those of one."""
    decision, citations = Decision(facts, context), []
    for event in events:
        parent = decision.rows[event.row_id]
        votes = not (parent.expanded or event.is_sitemap)
        if votes:
            parent = decision.put(parent._replace(expanded=True))
        links: dict[int, Link] = {}
        for link in open_links(event, facts.settled, context):
            links.setdefault(decision.owner(event.linked.target_ids[link.url]).id, link)
        links.pop(parent.id, None)
        crowd = max(sum(not link.in_menu for link in event.linked.page.links), 1)
        for target_id, link in links.items():
            _follow(
                decision,
                parent,
                event,
                link,
                decision.rows[target_id],
                FRESH_LIFT if votes else NEW_LINK_LIFT,
            )
            relevance, stand_in = event.relevance, event.routes.stand_ins.get(link.url)
            # One dull page does not drag down the rest of its list, nor a plain hub the way to the subject.
            if context.topic and (
                stand_in or (context.is_searching and (event.is_listing or parent.is_seed))
            ):
                relevance = max(relevance, context.topic.threshold)
            leaning = event.routes.leanings.get(link.url, 0.0)
            citations.append(ranking.Citation(target_id, stand_in or link, relevance, crowd, votes, leaning))
    ranking.weigh(decision, citations)
    return decision


def open_links(event: FollowLinks, settled: Mapping[int, int], context: Context) -> list[Link]:
    """Those that are within the tunnel, and may still change their target."""
    (page, ids), routes = event.linked, event.routes
    return [
        link
        for link in page.links
        if settled.get(ids[link.url], 0) < (IN_MENUS if link.in_menu else EVERYWHERE)
        or link.url in routes.stand_ins
        or routes.leanings.get(link.url, 0) > 0
        if routes.detour_of(link) <= context.plan.tunnel + routes.grace
    ]


def want(
    decision: Decision, row: FrontierRow, parent_id: int | None, depth: int, detour: int = 0
) -> FrontierRow:
    """Gives the row as it is then, which is the same one if this way to it is no better."""
    # Once a page is fetched, a shorter way to it matters only under a depth limit.
    is_nearer = depth < row.depth and (not row.paid or decision.context.plan.max_depth is not None)
    if row.wanted and not is_nearer and detour >= row.detour:
        return row
    if not is_nearer and row.wanted:
        parent_id, depth = row.parent_id, row.depth
    row = row._replace(
        parent_id=parent_id,
        depth=depth,
        detour=min(detour, row.detour) if row.wanted else detour,
        wanted=True,
        role=row.role if row.paid else "page",
    )
    if row.state == "done":
        decision.events.append(Recall(row.id))
    return decision.put(row.moved("queued") if row.state == "held" else row)


def want_as_seed(decision: Decision, row: FrontierRow) -> None:
    want(decision, row._replace(is_seed=True, wanted=False, role="page"), None, 0)


def _is_landing_page(page: Page, standing: Standing, context: Context) -> bool:
    return downloads.says_too_little(page, is_near=(standing.relevance or 0.0) >= context.plan.line / 2)


def _follow(
    decision: Decision, parent: FrontierRow, event: FollowLinks, link: Link, target: FrontierRow, lift: float
) -> None:
    context, was_unwanted = decision.context, not (target.wanted or target.paid)
    key = traps.pattern_key(target.url)
    stale_run = pattern.stale_run if key is not None and (pattern := decision.facts.patterns.get(key)) else 0
    is_cut = (
        stale_run >= traps.STALE_PAGES_TO_CUT and parent.is_stale and not (target.vouched or target.is_seed)
    )
    target = _reach(
        decision, parent, event.linked.page, link, target, event.routes.detour_of(link), bool(is_cut)
    )
    damping = traps.damping(stale_run)
    if target.detour != NEXT_PAGE and looks_like_navigation(target.url):
        damping *= _NAVIGATION_DAMPING
    # A revision ranks by the topic alone, so this lasts until some link to the target does not lean away.
    if event.routes.leanings.get(link.url, 0) < 0 and (was_unwanted or target.damping < damping):
        damping *= _OTHER_LANGUAGE_DAMPING
    if target.wanted and target.pattern != key:
        target = decision.put(target._replace(pattern=key))
    if not target.paid and target.damping != damping:
        target = decision.put(target._replace(damping=damping))
    if context.is_refresh and was_unwanted and target.wanted:  # It is new, and so within the refresh's reach.
        target = decision.put(target._replace(lift=lift))
    if (
        link.anchor == FEED_ANCHOR
        and target.wanted
        and not target.paid
        and _is_worth_reading(link, parent, event, context)
    ):
        target = decision.put(target._replace(lift=FEED_LIFT))
    is_settled = target.wanted and target.detour <= 0 and (target.vouched or target.paid)
    if context.plan.max_depth is None and (is_settled or target.held_for in ("scope", "document")):
        is_final = target.paid or target.held_for == "scope"
        decision.changes.settled[target.id] = EVERYWHERE if is_final else IN_MENUS


def _is_worth_reading(feed: Link, parent: FrontierRow, event: FollowLinks, context: Context) -> bool:
    """The feed of one article or thread lists its comments, and is ranked like any link in a menu."""
    is_its_own = feed.url.startswith(parent.request_url.rstrip("/")) or _NUMBERED.search(feed.url)
    return parent.is_seed or (event.relevance >= context.plan.line and (event.is_listing or not is_its_own))


def _reach(
    decision: Decision,
    parent: FrontierRow,
    page: Page,
    link: Link,
    target: FrontierRow,
    detour: int,
    is_cut: bool,
) -> FrontierRow:
    """Gives the target as the link leaves it."""
    max_depth = decision.context.plan.max_depth
    vouches = not (parent.is_stale or target.vouched)
    is_no_better = target.depth <= parent.depth + 1 and target.detour <= detour and not vouches
    if target.wanted and max_depth is None and is_no_better:
        return target
    reason = decision.context.bounds.refusal(page, link)
    if reason is None and max_depth is not None and parent.depth >= max_depth:
        reason = "depth"
    if reason is not None:
        is_news = target.state == "held" and not target.wanted and target.held_for != reason
        return decision.put(target.moved("held", reason)) if is_news else target
    status = decision.facts.statuses.get(target.id)
    if is_cut and not target.wanted and status and status.standing and status.standing.lacks_probes:
        return target  # Or else thin pages would go on for ever, each a probe of the one before.
    row = want(decision, target, parent.id, parent.depth + 1, detour)
    if vouches:
        return decision.put((row.moved("queued") if row.held_for == "trap" else row)._replace(vouched=True))
    if is_cut and row is not target and row.state == "queued" and not (row.paid or row.awaited):
        return decision.put(row.moved("held", "trap"))
    return row


def _routes(
    row: FrontierRow, page: Page, standing: Standing, topic: Topic | None, *, is_trusted: bool
) -> Routes:
    leads_on = is_trusted or standing.on_topic
    astray = max(row.detour, 0) + 1
    if topic is None or not standing.is_listing:
        return Routes(0 if leads_on else astray)
    onward = next_pages(page)
    # A few headlines are weak evidence, so a list that was on topic a page ago has the benefit of the doubt.
    if not (leads_on or (row.detour == NEXT_PAGE and (standing.relevance or 0.0) >= topic.threshold / 2)):
        stand_ins = {link.url: Link(link.url, row.clue) for link in onward if row.detour == NEXT_PAGE}
        return Routes(astray, dict.fromkeys(stand_ins, 0), stand_ins)
    entries = entries_of(page)
    is_mixed = not is_trusted and len(entries) > _LONG_LISTING and not _is_on_topic_throughout(topic, entries)
    best = _best(topic, entries) if onward or is_mixed else []
    exceptions = {link.url: 0 for link in best} | {link.url: NEXT_PAGE for link in onward}
    # As good as the least of the best entries, so that a page's finds come before the next page.
    stand_ins = {link.url: Link(link.url, best[-1].anchor, best[-1].context) for link in onward if best}
    return Routes(astray if is_mixed else 0, exceptions, stand_ins)


def _best(topic: Topic, entries: Sequence[Link]) -> list[Link]:
    """The entries that stand out, best first."""
    affinities = list(topic.link_affinity(entries)) if entries else [0.0]
    bar = (min(affinities) + max(affinities)) / 2
    order = sorted(range(len(entries)), key=affinities.__getitem__, reverse=True)
    return [entries[index] for index in order[:_LONG_LISTING] if affinities[index] >= bar]


def _is_on_topic_throughout(topic: Topic, entries: Sequence[Link]) -> bool:
    """True of a list of birds, and not of a site's index, which has a few entries on anything."""
    starts = (index * (len(entries) - _SLICE_SIZE) // (_SLICES - 1) for index in range(_SLICES))
    slices = (entries[start : start + _SLICE_SIZE] for start in starts)
    return median(map(topic.listing_relevance, slices)) >= topic.threshold
