"""Statements and transactions, on both databases."""

import pytest
from sqlalchemy import event, select

from storage import tables
from storage.sql import among, constant
from storage.store import open_store
from storage.tables import frontier, refusals

ODD = ['"', "\\", "{a,b}", "NULL", "", "100% :values", "it's", "é"]


@pytest.fixture(params=["sqlite", "postgresql"])
def session(request, tmp_path):
    db = tmp_path / "a.db" if request.param == "sqlite" else request.getfixturevalue("postgresql_url")
    with open_store(db, create=True) as store, store.session() as opened:
        yield opened


def refusal(origin, streak=0):
    return {"crawl_id": 2**40, "origin": origin, "streak": streak}


def streaks(session, *conditions, **parameters):
    statement = select(refusals.c.origin, refusals.c.streak).where(*conditions)
    return dict(session.execute(statement, parameters).all())


def test_among_takes_any_number_of_any_values(session):
    with session.transaction():
        session.insert_new(refusals, [refusal(origin) for origin in [*ODD, "x"]])
    is_given = among(refusals.c.origin, "given")
    assert streaks(session, is_given, given=iter(ODD)).keys() == set(ODD)
    assert streaks(session, ~is_given, given=set(ODD)).keys() == {"x"}
    assert (len(streaks(session, is_given, given=())), len(streaks(session, ~is_given, given=()))) == (0, 9)
    assert len(streaks(session, among(refusals.c.crawl_id, "ids"), ids=range(2**40, 2**40 + 70_000))) == 9
    for origin in ODD:
        assert streaks(session, refusals.c.origin == constant(origin)).keys() == {origin}


def test_rows_are_added_or_changed_by_statements_that_are_compiled_once(session):
    compiled = set()
    event.listen(session.connection, "after_cursor_execute", lambda *call: compiled.add(call[4].compiled))
    with session.transaction():
        for rows in ([refusal("a", 1), refusal("b", 1)], [], [refusal("a", 2), refusal("c", 2)]):
            session.insert_new(refusals, rows)
        for rows in ([refusal("b", 3), refusal("d", 3)], [], [refusal("d", 4), refusal("e", 4)]):
            session.upsert(refusals, rows, ("streak",))
    for given in ("a", "abcde"):
        found = streaks(session, among(refusals.c.origin, "given"), given=given)
    assert (found, len(compiled)) == ({"a": 1, "b": 3, "c": 2, "d": 4, "e": 4}, 3)


@pytest.mark.parametrize("moment", ["after_cursor_execute", "commit"])
def test_an_interrupted_transaction_leaves_nothing_and_the_session_goes_on(session, moment):
    def interrupt(*_):
        raise KeyboardInterrupt

    event.listen(session.connection, moment, interrupt)
    with pytest.raises(KeyboardInterrupt), session.transaction():
        session.insert_new(refusals, [refusal("a")])
    event.remove(session.connection, moment, interrupt)
    with session.transaction():
        session.insert_new(refusals, [refusal("b")])
    assert streaks(session) == {"b": 0}


def test_a_sitemap_may_have_the_url_of_a_page_but_a_probe_may_not(session):
    row = {"crawl_id": 1, "url": "http://site.test/", "host_id": 1, "state": "held", "depth": 0}
    with session.transaction():
        session.insert_new(frontier, [row | {"role": role} for role in ["sitemap", "probe", "page"] * 2])
    roles = select(frontier.c.role, tables.is_page()).order_by(frontier.c.id)
    assert session.execute(roles).all() == [("sitemap", False), ("probe", True)]


@pytest.mark.parametrize(
    ("condition", "index"),
    [
        (frontier.c.is_seed, "_frontier_seeds"),
        (frontier.c.state == constant("leased"), "_frontier_leased"),
        (among(frontier.c.url, "urls") & tables.is_page(), "_frontier_by_url"),
    ],
)
def test_conditions_find_their_index_in_sqlite(tmp_path, condition, index):
    with open_store(tmp_path / "a.db", create=True) as store, store.engine.connect() as connection:
        sql = str(select(frontier).where(frontier.c.crawl_id == constant(1), condition).compile(connection))
        plan = connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", ("[]",) * sql.count("?")).all()
    assert f"INDEX {index} (" in plan[0].detail
