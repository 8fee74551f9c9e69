"""Expressions that SQLAlchemy Core lacks. Statements that hold them are compiled only once."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from sqlalchemy import ColumnElement, Dialect, Integer, Join, Select, Text, bindparam, literal_column
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import UserDefinedType

AnySelect = Select[*tuple[Any, ...]]


def among(column: ColumnElement[Any], name: str) -> ColumnElement[bool]:
    """Whether the column is one of the ints or strings in the parameter `name`, which is any iterable.

    Unlike `in_`, it gives the same SQL for any number of them.
    """
    # The operator differs between the databases, so the right side writes it.
    return column.bool_op("", precedence=5)(_Membership(bindparam(name, type_=_Packed())))


def constant(value: str | int) -> ColumnElement[Any]:
    """A value that is written into the SQL. Only such a condition can use a partial index."""
    if isinstance(value, str):
        return literal_column("'" + value.replace("'", "''") + "'", Text)
    return literal_column(str(value), Integer)


class OrderedJoin(Join):
    """A join whose left side SQLite must read first, whatever it guesses of their sizes."""

    inherit_cache = True


@compiles(OrderedJoin, "sqlite")
def _cross_join(join: OrderedJoin, compiler: SQLCompiler, **options: Any) -> str:
    plain: str = compiler.visit_join(join, **options)  # type: ignore[no-untyped-call]
    return " CROSS JOIN ".join(plain.rsplit(" JOIN ", 1))


class _Membership(FunctionElement[Any]):
    inherit_cache = True


@compiles(_Membership)
def _in_json(element: _Membership, compiler: SQLCompiler, **options: Any) -> str:
    return f"IN (SELECT value FROM json_each({compiler.process(element.clauses, **options)}))"


@compiles(_Membership, "postgresql")
def _in_array(element: _Membership, compiler: SQLCompiler, **options: Any) -> str:
    return f"= ANY({compiler.process(element.clauses, **options)})"


class _Packed(UserDefinedType[Any]):
    cache_ok = True

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], str]:
        return _array if dialect.name == "postgresql" else _json


def _json(values: Iterable[int | str]) -> str:
    return json.dumps(list(values))


def _array(values: Iterable[int | str]) -> str:
    """As text, whose type the server infers even when the array is empty."""
    items = (
        '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"' if isinstance(value, str) else str(value)
        for value in values
    )
    return f"{{{','.join(items)}}}"
