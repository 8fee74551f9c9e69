"""Follows the links of a page: each target is ranked, and queued or held with a reason."""

from collections import deque
from collections.abc import Iterable

from classifier.page import Link, Page
from classifier.topic import Topic
from crawler.following.listings import looks_like_navigation
from crawler.following.routes import Routes, plan_routes
from crawler.following.traps import Traps
from crawler.options import Plan
from crawler.steps.bounds import Bounds
from crawler.steps.ranking import Ranker
from storage.crawling.cache import Cache
from storage.crawling.entry import FRESH_LIFT, NEW_LINK_LIFT, NEXT_PAGE, Entry, HeldFor
from storage.crawling.ledger import Ledger
from storage.crawling.pages import LinkedPage, Standing

_NAVIGATION_DAMPING = 0.25
# A sitemap lists a site's pages on every subject, so it counts as a page of middling relevance.
_SITEMAP_RELEVANCE = 0.6


class Expander:
    def __init__(self, ledger: Ledger, plan: Plan, bounds: Bounds) -> None:
        self._frontier = ledger.frontier
        self._pages = ledger.pages
        self._bounds = bounds
        self.ranker = Ranker(ledger, plan)
        self.traps = Traps(ledger)
        self._max_depth = plan.max_depth
        self._tunnel = plan.tunnel
        self._follows_all = plan.follow == "all"
        # Most links lead to rows that no further link can change. Knowing them saves reading them.
        self._spent_ids: Cache[int, None] = Cache()
        self._spent_menu_ids: Cache[int, None] = Cache()
        self.is_refreshing = False
        """Whether links that come to be wanted are new, and so within a refresh's reach."""
        self.to_revisit: deque[int] = deque()
        """Pages that were fetched earlier, and are now wanted, or nearer to a seed or to the topic."""

    def register(self, entry: Entry, page: Page) -> LinkedPage:
        """Give each link's target a frontier row, without following it."""
        known = self._frontier.known_ids
        ids = {link.url: known[link.url] for link in page.links if link.url in known}
        new: dict[str, HeldFor] = {
            link.url: self._bounds.refusal(page, link) or "topic"
            for link in page.links
            if link.url not in ids
        }
        return LinkedPage(page, ids | self._frontier.add(new, entry))

    def may_expand(self, entry: Entry, standing: Standing) -> bool:
        leads_on = entry.is_seed or self._follows_all or standing.on_topic
        has_grace = standing.is_listing and entry.detour == NEXT_PAGE
        return entry.wanted and (leads_on or has_grace or max(entry.detour, 0) < self._tunnel)

    def expand(
        self,
        parent: Entry,
        linked: LinkedPage,
        standing: Standing,
        topic: Topic | None,
        relevance: float | None,
    ) -> None:
        vote = not parent.expanded
        parent.expanded = True
        self._frontier.save(parent)
        routes = plan_routes(
            parent, linked.page, standing, topic, relevance or 0.0, follows_all=self._follows_all
        )
        pairs = self._open_targets(parent, linked, routes)
        ordinary = [pair for pair in pairs if pair[0].url not in routes.stand_ins]
        self.ranker.rank(topic, linked.page, relevance or 0.0, ordinary, vote=vote)
        onward = [
            (routes.stand_ins[link.url], target) for link, target in pairs if link.url in routes.stand_ins
        ]
        if topic and onward:  # One dull page does not drag down the rest of its list.
            self.ranker.rank(topic, linked.page, max(relevance or 0.0, topic.threshold), onward, vote=vote)
        self._follow_ranked(parent, linked.page, pairs, routes, FRESH_LIFT if vote else NEW_LINK_LIFT)

    def expand_sitemap(self, seed: Entry, linked: LinkedPage, topic: Topic | None) -> None:
        """Follow what a sitemap lists, as if its site's seed linked to it."""
        routes = Routes(0)
        pairs = self._open_targets(seed, linked, routes)
        self.ranker.rank(topic, linked.page, _SITEMAP_RELEVANCE, pairs, vote=False)
        self._follow_ranked(seed, linked.page, pairs, routes, NEW_LINK_LIFT)

    def _follow_ranked(
        self, parent: Entry, page: Page, pairs: list[tuple[Link, Entry]], routes: Routes, lift: float
    ) -> None:
        cut_ids = self.traps.weigh([target for _, target in pairs])
        changed: list[Entry] = []
        ranked: list[Entry] = []
        for link, target in pairs:
            is_cut = target.id in cut_ids and bool(parent.is_stale) and not (target.vouched or target.is_seed)
            is_new = not (target.wanted or target.paid)
            has_changed = self._follow(parent, page, link, target, routes.detour_of(link), is_cut)
            if self.is_refreshing and is_new and target.wanted:
                target.lift = lift
            (changed if has_changed else ranked).append(target)
            if target.detour != NEXT_PAGE and looks_like_navigation(target.url):
                target.damping *= _NAVIGATION_DAMPING
            self._note_if_spent(target)
        self._frontier.save(*changed)
        self._frontier.save_ranks(*ranked)

    def leads_somewhere_new(self, entry: Entry, linked: LinkedPage) -> bool:
        """Whether it was the first to link to a page that promises more than its own look-alikes."""
        page, ids = linked
        links = [link for link in page.links if not (link.in_menu or self._bounds.refusal(page, link))]
        targets = self._frontier.get_many(ids[link.url] for link in links).values()
        return self.traps.leads_out(entry, (target.url for target in targets if target.parent_id == entry.id))

    def want(self, target: Entry, parent_id: int | None, depth: int, detour: int = 0) -> bool:
        """Gives whether the entry has changed, and so must be saved."""
        # Once a page is fetched, a shorter way to it matters only under a depth limit.
        is_nearer = depth < target.depth and (not target.paid or self._max_depth is not None)
        if target.wanted and not is_nearer and detour >= target.detour:
            return False
        if is_nearer or not target.wanted:
            target.parent_id, target.depth = parent_id, depth
        target.detour = min(detour, target.detour) if target.wanted else detour
        target.wanted = True
        target.is_probe = target.is_probe and target.paid
        if target.state == "held":
            target.move("queued")
        elif target.state == "done":
            self.to_revisit.append(target.id)
        return True

    def want_as_seed(self, target: Entry) -> None:
        target.is_seed, target.wanted, target.is_probe = True, False, False
        self.want(target, None, 0)
        self._frontier.save(target)

    def start_over(self) -> None:
        """Expand the stored pages again, from the seeds outward."""
        self._frontier.forget_plan()
        self.forget()
        self.to_revisit.extend(seed.id for seed in self._frontier.seeds() if seed.state == "done")

    def forget(self, to_revisit: Iterable[int] = ()) -> None:
        self._spent_ids.clear()
        self._spent_menu_ids.clear()
        self.to_revisit = deque(to_revisit)

    def _open_targets(self, parent: Entry, linked: LinkedPage, routes: Routes) -> list[tuple[Link, Entry]]:
        page, ids = linked
        links = [
            link
            for link in page.links
            if ids[link.url] not in (self._spent_menu_ids if link.in_menu else self._spent_ids)
            or link.url in routes.stand_ins
        ]
        links = [link for link in links if routes.detour_of(link) <= self._tunnel]
        entries = self._frontier.get_many(ids[link.url] for link in links) if links else {}
        pairs: dict[int, tuple[Link, Entry]] = {}
        for link in links:
            target = self._frontier.owner(entries[ids[link.url]])
            if target.id != parent.id:
                pairs.setdefault(target.id, (link, target))
        return list(pairs.values())

    def _lacks_probes(self, entry: Entry) -> bool:
        standing = self._pages.standing(entry.id)
        return standing is not None and standing.lacks_probes

    def _note_if_spent(self, target: Entry) -> None:
        is_settled = target.wanted and target.detour <= 0 and (target.vouched or target.paid)
        if self._max_depth is None and (is_settled or target.held_for in ("scope", "document")):
            self._spent_menu_ids[target.id] = None
            if target.paid or target.held_for == "scope":
                self._spent_ids[target.id] = None

    def _follow(
        self, parent: Entry, page: Page, link: Link, target: Entry, detour: int, is_cut: bool
    ) -> bool:
        vouches = not (parent.is_stale or target.vouched)
        is_no_better = target.depth <= parent.depth + 1 and target.detour <= detour and not vouches
        if target.wanted and self._max_depth is None and is_no_better:
            return False
        reason = self._bounds.refusal(page, link)
        if reason is None and self._max_depth is not None and parent.depth >= self._max_depth:
            reason = "depth"
        if reason is not None:
            if target.state != "held" or target.wanted or target.held_for == reason:
                return False
            target.held_for = reason
            return True
        if is_cut and target.paid and not target.wanted and self._lacks_probes(target):
            return False  # Or else thin pages would go on for ever, each a probe of the one before.
        has_changed = self.want(target, parent.id, parent.depth + 1, detour)
        if vouches:
            target.vouched = True
            if target.held_for == "trap":
                target.move("queued")
        elif is_cut and has_changed and target.state == "queued" and not (target.paid or target.awaited):
            target.move("held", "trap")
        return has_changed or vouches
