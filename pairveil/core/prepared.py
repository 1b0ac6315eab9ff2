"""Querysets that are compiled once and run many times.

Django takes ten times as long to build and compile a small query as the database takes to answer
it. That matters only for the queries of every request and of every review.

    @select
    def _mine(user: User, *, is_open: bool) -> QuerySet[Task]: ...

    tasks = _mine(user, is_open=True)

The function runs once for each choice of its keyword arguments. In place of its positional ones it
is given slots, which it may only put into filters and changes. Each call fills them with a text,
number, time or model instance. None stays None, and so makes another query. The time is `now()`.
"""

from collections.abc import Callable, Hashable
from contextvars import ContextVar
from datetime import datetime
from functools import wraps
from itertools import count
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar, cast

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.sql import InsertQuery, UpdateQuery
from django.db.models.sql.constants import ROW_COUNT
from django.utils import timezone

P = ParamSpec("P")
Row = TypeVar("Row")
# The rows to update, and their new values.
Changes = tuple[QuerySet[Any], dict[str, Any]]

_is_preparing = ContextVar("is_preparing", default=False)
_TIME = -1


def select(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    return _prepared(build, _Select)


def update(build: Callable[P, Changes]) -> Callable[P, int]:
    """A call returns how many rows met the condition."""
    return _prepared(build, _Update)


def change(row: Model, **fields: Any) -> None:
    """Store these fields of a row by its key. Like `QuerySet.update`, it leaves `row` as it is."""
    connection, meta = connections[DEFAULT_DB_ALIAS], row._meta
    values = (
        cast("Field[Any, Any]", meta.get_field(name)).get_db_prep_save(value, connection)
        for name, value in fields.items()
    )
    _change(row.pk, *values, model=type(row), names=tuple(fields))


def insert(*rows: Model) -> None:
    """Store new rows of one model in one statement, as `bulk_create` does."""
    if rows:
        model = type(rows[0])
        _statement((model, len(rows)), lambda: _Insert(model, len(rows)))(*rows)


def save(row: Model, **fields: Any) -> None:
    """Set these fields and store them, or the whole row if it is new."""
    for name, value in fields.items():
        setattr(row, name, value)
    if row.pk is None:
        insert(row)
    elif fields:
        change(row, **fields)


def now() -> Any:
    """The time. In a prepared query, the time of each call."""
    return _Slot(_TIME) if _is_preparing.get() else timezone.now()


def _prepared(build: Callable[..., Any], kind: type["_Statement"]) -> Callable[..., Any]:
    @wraps(build)
    def run(*values: Any, **shape: Any) -> Any:
        key = (build, *(each is None for each in values), *shape.items())
        slots = (None if each is None else _Slot(at) for at, each in enumerate(values))
        return _statement(key, lambda: kind(build(*slots, **shape)))(*values)

    return run


def _statement(key: Hashable, make: Callable[[], object]) -> Any:
    # A compiler belongs to its connection, and so to one thread.
    statements = vars(connections[DEFAULT_DB_ALIAS]).setdefault("prepared", {})
    if key not in statements:
        token = _is_preparing.set(True)
        try:
            statements[key] = make()
        finally:
            _is_preparing.reset(token)
    return statements[key]


class _Slot(Expression):
    def __init__(self, position: int) -> None:
        super().__init__(Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


class _Statement:
    """Django's own compiler runs it and reads its rows, but is spared writing the SQL again."""

    def __init__(self, query: Any) -> None:
        self._compiler = query.get_compiler(DEFAULT_DB_ALIAS)
        self._sql, self._parameters = self._compiler.as_sql()

    def _fill(self, values: tuple[Any, ...]) -> None:
        values = (*values, timezone.now())
        filled = tuple(
            self._stored(values[each.position]) if isinstance(each, _Slot) else each
            for each in self._parameters
        )
        self._compiler.as_sql = lambda: (self._sql, filled)

    def _stored(self, value: Any) -> Any:
        if isinstance(value, Model):
            return value.pk
        if isinstance(value, datetime):
            return self._compiler.connection.ops.adapt_datetimefield_value(value)
        return value


class _Select(_Statement):
    def __init__(self, rows: Any) -> None:
        super().__init__(rows.query)
        compiler, self._rows = self._compiler, rows
        converters = compiler.get_converters([each[0] for each in compiler.select])
        compiler.get_converters = lambda _: converters
        rows.query.get_compiler = lambda *_, **__: compiler

    def __call__(self, *values: Any) -> list[Any]:
        self._fill(values)
        return list(self._rows._iterable_class(self._rows))


class _Update(_Statement):
    def __init__(self, changes: Changes) -> None:
        rows, values = changes
        query = rows.query.chain(UpdateQuery)
        query.add_update_values(values)  # type: ignore[attr-defined]
        super().__init__(query)

    def __call__(self, *values: Any) -> int:
        self._fill(values)
        with transaction.mark_for_rollback_on_error():
            return int(self._compiler.execute_sql(ROW_COUNT))


class _Insert:
    def __init__(self, model: type[Model], rows: int) -> None:
        meta: Any = model._meta
        self._fields = [each for each in meta.concrete_fields if each is not meta.auto_field]
        slots = map(_Slot, count())
        blanks: list[Any] = [
            SimpleNamespace(**{field.attname: next(slots) for field in self._fields})
            for _ in range(rows)
        ]
        query = InsertQuery(model)
        query.insert_values(self._fields, blanks, raw=True)
        self._compiler: Any = query.get_compiler(DEFAULT_DB_ALIAS)
        self._compiler.returning_fields = [meta.pk]
        ((self._sql, _),) = self._compiler.as_sql()

    def __call__(self, *rows: Model) -> None:
        compiler = self._compiler
        values = [
            field.get_db_prep_save(field.pre_save(row, add=True), compiler.connection)
            for row in rows
            for field in self._fields
        ]
        compiler.as_sql = lambda: [(self._sql, values)]
        with transaction.mark_for_rollback_on_error():
            keys = compiler.execute_sql(compiler.returning_fields)
        for row, (key,) in zip(rows, keys, strict=True):
            row.pk, row._state.adding, row._state.db = key, False, DEFAULT_DB_ALIAS


@update
def _change(pk: object, *values: object, model: type[Model], names: tuple[str, ...]) -> Changes:
    return model._base_manager.filter(pk=pk), dict(zip(names, values, strict=True))
