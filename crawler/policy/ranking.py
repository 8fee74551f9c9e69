"""How promising a URL is before it is fetched, from 0 to 1.

Three things add up, as log-odds: its best link, the support of all pages that link to it, and what
the crawl has learnt of links. The topic's revision, if there is one, then has its say.
"""

from collections.abc import Iterable, Sequence
from math import log
from typing import NamedTuple

import numpy as np

from classifier.arrays import Floats, logistic
from classifier.page import Link
from classifier.topic.experience import Observation
from classifier.topic.links import place_logits, support_input, vote_of
from classifier.topic.weights import load_weights, weighed
from crawler.policy.decision import Context, Decision, Facts
from crawler.policy.events import RankQueue
from crawler.policy.listings import looks_like_hub
from storage.crawl.rows import FrontierRow

RANKED_ANEW = 3000
"""How many of the best queued rows are ranked again, each time the crawl has grown by an eighth."""

# Until the first find, these links rank at least so high: a seed's that look like hubs, other hubs, and the
# rest of the seeds' links.
_SEEDS_HUB, _HUB, _SEEDS_LINK = 0.3, 0.15, 0.1
# Learning from a few pages costs no more than from one.
_PAGES_IN_A_STEP = 4
_GROWTH, _FEWEST_PAGES = 1.125, 8


class Citation(NamedTuple):
    """A link to a row, with what its page says of it."""

    target_id: int
    link: Link
    relevance: float
    """Of the page that has the link."""
    crowd: int
    """How many links that page has in its main text."""
    votes: bool
    """False if the page has voted before."""
    leaning: float = 0.0
    """Log-odds that it has for the language that it seems to lead to."""


def weigh(decision: Decision, citations: Sequence[Citation]) -> None:
    """Rank the targets of these links. One that is fetched or on its way has no use for a rank."""
    rows, topic = decision.rows, decision.context.topic
    citations = [citation for citation in citations if not rows[citation.target_id].paid]
    if not citations:
        return
    links = [citation.link for citation in citations]
    logits = topic.link_logits(links) if topic else np.zeros(len(links))
    places = np.array([(each.relevance, each.crowd, each.link.in_menu) for each in citations]).T
    leanings = np.array([citation.leaning for citation in citations])
    affinities = logistic(logits + place_logits(*places) + leanings).tolist()
    evidence: dict[int, tuple[float, str, int, float]] = {}
    for (row_id, link, relevance, crowd, has_vote, leaning), affinity in zip(
        citations, affinities, strict=True
    ):
        row = rows[row_id]
        best, clue, votes, support = evidence.get(row_id) or (row.affinity, row.clue, row.votes, row.support)
        if affinity > best:
            best, clue = affinity, link.anchor
        if has_vote and not link.in_menu and leaning >= 0:
            votes, support = votes + 1, support + vote_of(relevance, crowd)
        evidence[row_id] = best, clue, votes, support
    _rank(
        decision,
        (
            rows[row_id]._replace(affinity=affinity, clue=clue, votes=votes, support=support)
            for row_id, (affinity, clue, votes, support) in evidence.items()
        ),
    )


def learn(decision: Decision, row: FrontierRow, relevance: float) -> None:
    """Take note of a page that was just judged, and is no listing or duplicate."""
    if row.is_seed or not row.affinity:
        return
    context = decision.context
    observations = (*context.observations, Observation((row.url, row.clue), _logit(row), relevance))
    if len(observations) < _PAGES_IN_A_STEP:
        decision.context = context._replace(observations=observations)
        return
    experience, ranked_at = context.experience.after(observations), context.ranked_at
    if experience.pages >= max(ranked_at + _FEWEST_PAGES, ranked_at * _GROWTH):
        decision.events.append(RankQueue())
        ranked_at = experience.pages
    decision.context = context._replace(experience=experience, observations=(), ranked_at=ranked_at)


def rank_queue(_: Sequence[RankQueue], facts: Facts, context: Context) -> Decision:
    decision = Decision(facts, context)
    _rank(decision, facts.rows.values())
    decision.changes.experience = context.experience.to_dict()
    return decision


def does_order_matter(queued: int, spent: int, context: Context) -> bool:
    """Not if all will be fetched. In a focused crawl, it decides which links are found at all."""
    return context.plan.follow != "all" or queued >= min(context.budget - spent, RANKED_ANEW)


def promises(rows: Sequence[FrontierRow], context: Context) -> Floats:
    """The log-odds of each row by its links, and by what the crawl has learnt of such links."""
    learnt = context.experience.corrections([(row.url, row.clue) for row in rows])
    logits: Floats = learnt + list(map(_logit, rows))
    return logits


def _rank(decision: Decision, rows: Iterable[FrontierRow]) -> None:
    rows, context = list(rows), decision.context
    logits = promises(rows, context)
    if context.revision and rows:
        logits = context.revision.link_logits([(row.url, row.clue) for row in rows], logits)
    for row, rank in zip(rows, logistic(logits).tolist(), strict=True):
        least = _least_rank(row) if context.is_searching else 0.0
        decision.put(row._replace(rank=least + (1 - least) * rank))


def _least_rank(row: FrontierRow) -> float:
    is_hub = looks_like_hub(row.url, row.clue)
    if row.depth <= 1:
        return _SEEDS_HUB if is_hub else _SEEDS_LINK
    return _HUB if is_hub else 0.0


def _logit(row: FrontierRow) -> float:
    """By its links alone."""
    affinity = min(max(row.affinity, 1e-12), 1 - 1e-12)
    support: float = weighed(load_weights().linear["place"], {"support": support_input(row.support)})
    return log(affinity / (1 - affinity)) + support
