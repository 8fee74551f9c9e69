"""Decisions about a crawl as a whole: its seeds, its rules and its topic."""

import json
from collections.abc import Sequence

from classifier.errors import InputError
from classifier.topic import build_topic, restore_topic
from crawler.policy.decision import Context, Decision, Facts
from crawler.policy.events import FormTopic, PlantSeeds, Recall, Replan
from crawler.policy.links import want_as_seed
from crawler.policy.revising import with_topic


def plant_seeds(_: Sequence[PlantSeeds], facts: Facts, context: Context) -> Decision:
    decision = Decision(facts, context)
    for row_id in facts.ids.values():
        if not (row := decision.owner(row_id)).is_seed:
            want_as_seed(decision, row)
    return decision


def replan(_: Sequence[Replan], facts: Facts, context: Context) -> Decision:
    """Under other rules the stored pages are expanded again, from the seeds outward. The rows are seeds."""
    decision, plan = Decision(facts, context), context.plan
    for seed in facts.rows.values():
        decision.take_seed_url(seed.request_url)
    limits = [plan.follow, plan.tunnel, plan.max_depth, plan.include, plan.exclude, plan.sitemaps]
    limits += ["documents"] * plan.reads_documents  # The first release, which lists them, has no word for it.
    limits += plan.language
    rules = json.dumps([*limits, facts.seed_count, sorted(decision.context.bounds.scope.sites)])
    if rules != facts.planned_under:
        decision.changes.planned_under = rules
        decision.events += [Recall(seed.id) for seed in facts.rows.values() if seed.state == "done"]
        decision.context = decision.context._replace(follows_sitemaps_again=plan.sitemaps)
    return decision


def form_topic(_: Sequence[FormTopic], facts: Facts, context: Context) -> Decision:
    """Make the topic "more like the seeds", from their pages and those that stand in for the thin ones."""
    decision, topic = Decision(facts, context), None
    if facts.stored_topic:  # Another worker has formed it.
        topic = restore_topic(facts.stored_topic, context.model)
    elif not facts.pages:  # There are none, or their probes are still out.
        return decision
    else:
        try:
            topic = build_topic(context.model, examples=list(facts.pages.values()), unlike=facts.unlike)
            decision.changes.topic = topic.to_dict()
        except InputError as error:
            if context.plan.follow != "all":
                raise InputError(f"The seeds give no topic. {error}") from error
    decision.context = with_topic(context, topic)
    unexpanded = (seed for seed in facts.rows.values() if seed.state == "done" and not seed.expanded)
    decision.events += [Recall(seed.id) for seed in unexpanded]
    return decision
