"""The processes that work on a crawl. Each holds a lock for as long as it lives."""

import secrets

from classifier.errors import SkimhoundError
from storage.session import Session


def join(session: Session, crawl_id: int) -> str:
    worker_id = secrets.token_hex(6)
    try:
        session.dialect.lock_worker(worker_id)
    except OSError as error:
        raise SkimhoundError(f"No lock file can be made beside the store: {error}.") from error
    session.run("INSERT INTO _workers (id, crawl_id) VALUES (:id, :crawl)", id=worker_id, crawl=crawl_id)
    return worker_id


def leave(session: Session, worker_id: str) -> None:
    session.run("DELETE FROM _workers WHERE id = :id", id=worker_id)
    session.dialect.unlock_worker(worker_id)


def living(session: Session, crawl_id: int) -> list[str]:
    """The crawl's workers. Those that have died are forgotten."""
    alive = []
    for (worker_id,) in session.rows("SELECT id FROM _workers WHERE crawl_id = :crawl", crawl=crawl_id):
        if session.dialect.worker_lives(worker_id):
            alive.append(worker_id)
        else:
            leave(session, worker_id)
    return alive
