"""Keeps the command that began a crawl from going on under a topic or model that `rescore` has replaced."""

from collections.abc import Sequence
from typing import Any

from classifier.errors import InputError
from crawler.options import CrawlOptions, Plan
from storage.crawls import CrawlRecord


def refuse_outdated_command(
    record: CrawlRecord, options: CrawlOptions, seeds: Sequence[str], topic: dict[str, Any], plan: Plan
) -> None:
    """`seeds` and `topic` are as the command states them. `--name` alone, or with new seeds, may go on."""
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
