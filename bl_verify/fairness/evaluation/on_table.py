"""An expression on a table: which of its names are columns, and its value in each logic."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from bl_verify.base.errors import InputError, Place, described, did_you_mean, printable
from bl_verify.base.flags import for_caller
from bl_verify.claims.eval import GivenPoint, evaluation_of, values_for
from bl_verify.claims.logics import tnorms_of
from bl_verify.claims.results.outcome import Evaluations
from bl_verify.claims.results.result import Evaluation
from bl_verify.claims.results.text import evaluation_text
from bl_verify.fairness.defaults import numpy_defaults
from bl_verify.fairness.tables.reading import LabelOptions
from bl_verify.fairness.tables.table import Table, open_table
from bl_verify.fairness.tables.weights import unused_weights
from bl_verify.language.arguments import Paths, Reader, Texts, names_at, text_list
from bl_verify.language.numbers import show_with_decimal
from bl_verify.language.printer import show_decimal
from bl_verify.logic.populations import attributes, is_attribute
from bl_verify.logic.terms import Op, Term, subterms
from bl_verify.logic.variables import EVENTS

_PLAIN = 10


class TableEvaluations(Evaluations):
    """The values on a table, with the number of `rows` that were used, and `notes` on the rest."""

    def __init__(self, entries: list[Evaluation], rows: int, notes: list[str]) -> None:
        super().__init__(entries)
        self.rows, self.notes = rows, notes

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "rows": self.rows, "notes": self.notes}

    def __str__(self) -> str:
        notes = (f"note: {printable(note)}" for note in self.notes)
        return "\n".join([evaluation_text(self, _shown), *notes])


def _shown(value: Any) -> str:
    """Few readers can tell the size of 51/1382."""
    text = show_with_decimal(value)
    if isinstance(value, Fraction) and value.denominator > _PLAIN and "about" not in text:
        return f"{text} ({show_decimal(value, 4, 'g')})"
    return text


def reading_among(named: dict[str, object]) -> dict[str, object]:
    """Take the keywords for reading a table out of the variables' values."""
    if isinstance(named.get("columns"), Mapping):
        raise InputError("there is no keyword `columns`", hint="did you mean `column`?")
    return {key: named.pop(key) for key in LabelOptions.__annotations__ if key in named}


@numpy_defaults()
def on_table(
    expression: str,
    given: GivenPoint,
    imports: Paths,
    real: Texts,
    reading: Mapping[str, object],
    *,
    table: object,
    column: Mapping[str, str] | None = None,
    sample_weight: str | None = None,
    event: Texts = (),
    random: Texts = (),
) -> TableEvaluations:
    from bl_verify.fairness.evaluation.averaging import trace_on
    from bl_verify.fairness.evaluation.people import column_names, read_people

    if column is not None and not hasattr(column, "items"):
        cause = f"columns are given in a dict, not in {described(column)}"
        raise InputError(cause, hint='as in column={"G": "sex = f"}')
    sources = {str(name): str(source) for name, source in (column or {}).items()}
    valued = {str(name).replace("(", "[").partition("[")[0].strip() for name in given.values}
    for name in sorted(valued & sources.keys()):
        raise InputError(f"`{name}` has a value and a column", hint="keep one of the two")
    first = Reader(imports, real=real, event=event, random=random)
    guessed = [x for x in first.undeclared(expression) if x not in (*valued, *given.sizes)]

    def read(randoms: list[str]) -> tuple[Reader, Term]:
        events = [*text_list(event), *(name for name in guessed if name not in randoms)]
        reader = Reader(imports, real=real, event=events, random=[*text_list(random), *randoms])
        return reader, reader.term(expression, local=names_at(given.sizes))

    # An event may stand wherever a random variable may, so all are events until the table is read.
    term: Term | InputError
    try:
        reader, term = read([])
    except InputError as error:
        if not guessed:
            raise
        term = error
    used = [] if isinstance(term, InputError) else attributes(term)
    names = guessed if isinstance(term, InputError) else [x.value.name for x in used]
    wanted = [each for name in names for each in column_names(sources.get(name, name))]
    with open_table(table, [*wanted, sample_weight], reading, LabelOptions) as opened:
        for name in (name for name in names if name not in sources):
            _require_column(opened, name, may_be_number=name in guessed)
        if isinstance(term, InputError):
            raise term
        for name in (x.value.name for x in used if x.value.name in given.values):
            cause = f"`{name}` comes from the table, so it takes no value"
            raise InputError(cause, hint="leave this value out")
        values = values_for(reader, term, given.values)
        tnorms = tnorms_of(given.logic, reader.tnorms)
        people = read_people(opened, _kinds(term, guessed), sources, sample_weight)
        notes = people.notes + unused_weights(opened, sample_weight, names)
    notes += [
        f"the expression has no `{x}`, so its column is unused" for x in sources.keys() - names
    ]
    reader, term = read([name for name in guessed if name in people.random_families])
    calls = reader.log.made
    entries = [evaluation_of(term, of, trace_on(people, term, of, values), calls) for of in tnorms]
    return TableEvaluations(entries, people.rows, [*map(for_caller, notes)])


def _require_column(table: Table, name: str, *, may_be_number: bool) -> None:
    if table.has(name):
        return
    if any(each.startswith(f"{name}[") for each in table.names):
        hint = f"declare it with --event '{name}[]' or --random '{name}[]'"
        raise InputError(f"`{name}` is a family of columns", Place(table.name), hint)
    cause = f"there is no column `{name}`" + f", and `{name}` has no value" * may_be_number
    hints = [did_you_mean(name, table.names), f"name its column with --column {name}=COL"]
    hints += [f"or give it a value, as in {name}=1/2"] * may_be_number
    raise InputError(cause, Place(table.name), "; ".join(filter(None, hints)))


def _kinds(term: Term, guessed: list[str]) -> dict[str, bool | None]:
    """Whether each name is an event; None where only its column can tell."""
    conditions = {x.args[0] for x in subterms(term) if x.op is Op.HOLDS and is_attribute(x.args[0])}
    return {
        x.value.name: None
        if x.value.family in guessed and x not in conditions
        else x.range is EVENTS
        for x in attributes(term)
    }
