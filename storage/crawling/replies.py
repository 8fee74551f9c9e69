"""Replies on their way to a WARC file. The store holds them, so that a stop or a kill loses none."""

from storage.files.warc.writer import Record
from storage.session import Session


class Replies:
    def __init__(self, session: Session, crawl_id: int) -> None:
        self._session = session
        self._crawl_id = crawl_id

    def hold(self, page_id: int, record: Record | None) -> None:
        """Keep a page's newest reply until the page is judged."""
        self.drop(page_id)
        if record:
            sql = """INSERT INTO _replies (id, crawl_id, is_due, record_id, record)
                     VALUES (:page, :crawl, FALSE, :id, :data)"""
            self._session.run(sql, page=page_id, crawl=self._crawl_id, **record._asdict())

    def settle(self, page_id: int, *, on_topic: bool, is_final: bool) -> None:
        """An off-topic reply is held for as long as its page may be judged again."""
        if on_topic:
            self._session.run("UPDATE _replies SET is_due = TRUE WHERE id = :id", id=page_id)
        elif is_final:
            self.drop(page_id)

    def due_ids(self) -> list[int]:
        sql = "SELECT id FROM _replies WHERE crawl_id = :crawl AND is_due = TRUE ORDER BY id"
        return [row.id for row in self._session.rows(sql, crawl=self._crawl_id)]

    def record(self, page_id: int) -> Record:
        return Record(
            *self._session.rows("SELECT record_id, record FROM _replies WHERE id = :id", id=page_id)[0]
        )

    def drop(self, page_id: int) -> None:
        self._session.run("DELETE FROM _replies WHERE id = :id", id=page_id)
