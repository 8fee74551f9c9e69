"""Workers that share a crawl must share its options: each would undo what another has queued or refused."""

from dataclasses import asdict

from classifier.errors import InputError
from crawler.options import Plan
from storage import workers
from storage.crawls import CrawlRecord
from storage.session import Session


def refuse_other_rules(session: Session, crawl: CrawlRecord, plan: Plan, seeds: tuple[str, ...]) -> None:
    """Call it with the crawl's lock held, before its options are overwritten."""
    differing = [] if set(seeds) <= set(crawl.seeds) else ["seeds"]
    for name, value in asdict(plan).items():
        if crawl.options.get(name) != (list(value) if isinstance(value, tuple) else value):
            differing.append(name.replace("_", "-"))
    if differing and workers.is_running(session, crawl.id):
        raise InputError(
            f"The crawl {crawl.name} is running, and this differs in: {', '.join(differing)}. "
            "Stop it first, or give only its name to join it as it is."
        )
