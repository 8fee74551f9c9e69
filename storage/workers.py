"""The processes that work on a crawl. Each holds a lock for as long as it lives."""

import secrets

from sqlalchemy import bindparam, delete, select

from classifier.errors import SkimhoundError
from storage.session import Session
from storage.tables import crawls, workers

_KNOWN = select(workers.c.id).where(workers.c.crawl_id == bindparam("crawl"))


def join(session: Session, crawl_id: int) -> str:
    worker_id = secrets.token_hex(6)
    rejoin(session, crawl_id, worker_id)
    return worker_id


def rejoin(session: Session, crawl_id: int, worker_id: str) -> None:
    """After a lost connection, which took the lock with it. Others may have forgotten the worker since."""
    try:
        session.call(session.dialect.lock_worker, worker_id)
    except OSError as error:
        raise SkimhoundError(f"No lock file can be made beside the store: {error}.") from error
    session.insert_new(workers, [{"id": worker_id, "crawl_id": crawl_id}])


def leave(session: Session, worker_id: str) -> None:
    session.execute(delete(workers).where(workers.c.id == worker_id))
    session.dialect.unlock_worker(worker_id)


def living(session: Session, crawl_id: int) -> list[str]:
    """The crawl's workers. Those that have died are forgotten."""
    known = _known(session, crawl_id)
    alive = session.call(session.dialect.living_workers, known)
    for worker_id in sorted(set(known) - set(alive)):
        leave(session, worker_id)
    return alive


def is_running(session: Session, crawl_id: int) -> bool:
    """It writes nothing, so it need not wait for a crawl's transaction."""
    return bool(session.call(session.dialect.living_workers, _known(session, crawl_id)))


def running_crawls(session: Session) -> set[str]:
    """Their names. It writes nothing."""
    at_work = select(workers.c.id, crawls.c.name).where(crawls.c.id == workers.c.crawl_id)
    names: dict[str, str] = dict(session.execute(at_work).all())
    return {names[worker_id] for worker_id in session.call(session.dialect.living_workers, names)}


def _known(session: Session, crawl_id: int) -> list[str]:
    return list(session.execute(_KNOWN, {"crawl": crawl_id}).scalars())
