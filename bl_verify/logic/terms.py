"""Terms: formulas, which denote numbers, and conditions, which hold or fail.

Equal terms are one object. So comparing and hashing cost nothing, repeated subterms are shared,
and no operation here recurses, however deep the term.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from threading import RLock
from typing import Any, TypeVar
from weakref import ref

from bl_verify.base import limits
from bl_verify.base.budget import paced, spend
from bl_verify.logic.operations import OPERATIONS, TRUTH_VALUES, Group, in_groups
from bl_verify.logic.operations import Op as Op
from bl_verify.logic.variables import UNIT_INTERVAL, WHOLES, Variable, VariableRange, variable_named

T = TypeVar("T")
_STEPS_A_WALK, _STEPS_A_VISIT = 5, 3


LOGIC_DEPENDENT = in_groups(Group.OF_THE_TNORM)
CONNECTIVES = in_groups(Group.OF_THE_TNORM, Group.CONNECTIVE)
ARITHMETIC = in_groups(Group.ARITHMETIC)
COMPARISONS = in_groups(Group.COMPARISON)
BOOLEAN = in_groups(Group.BOOLEAN)
ON_TRUTH_VALUES = frozenset(op for op in OPERATIONS if op.row.domain is TRUTH_VALUES)
IRRATIONAL = frozenset(op for op in OPERATIONS if op.row.is_irrational)
TRANSCENDENTAL = frozenset(op for op in OPERATIONS if op.row.is_transcendental)
AVERAGES = frozenset({Op.PROBABILITY, Op.MEAN})
_CONDITIONS = COMPARISONS | BOOLEAN | {Op.HOLDS}
# These are conditions when their last operand is.
_AS_LAST = frozenset({Op.IF, Op.FOLD, Op.QUANTIFIED})
_GUARDING = frozenset({Op.IF, Op.AND, Op.OR, Op.IMPLIES})
# The `value` of an `and` or `or` that joins the members of a fold, none of which guards another.
UNGUARDED = "unguarded"
_RESPELLED = frozenset({Op.DIV, Op.NEG, Op.IF, Op.ELEMENT})


def spoken_of(op: Op) -> str:
    """For a message: its spelling, or else what it is."""
    what = {Op.CALL: "function variable", Op.QUANTIFIED: "quantifier", Op.REAL_POW: "real power"}
    return f"a {what[op]}" if op in what else f"`{op.value}`"


class Term:
    """An operator and its operands; `value` is a `Variable`, a constant or an exponent.

    `range` is a variable's range, and None for any other term.
    Build terms with `var`, `const` and `apply`. Only `min`, `max`, calls and averages take any
    number of operands.
    """

    __slots__ = ("__weakref__", "args", "interval", "is_condition", "op", "range", "value")
    __match_args__ = ("op", "args", "value")
    op: Op
    args: tuple[Term, ...]
    value: Any
    range: VariableRange | None
    is_condition: bool
    interval: Any  # for `ranges` alone

    def __new__(cls, op: Op, args: tuple[Term, ...] = (), value: Any = None) -> Term:
        # A Fraction's own hash is slow.
        key = (op, args, value.as_integer_ratio() if type(value) is Fraction else value)
        if (known := _interned.get(key)) and (term := known()):
            return term
        term = _allocate(cls)
        _set_op(term, op)
        _set_args(term, args)
        _set_value(term, value)
        _set_range(term, value.range if op is _VAR else None)
        _set_kind(term, op in _CONDITIONS or (op in _AS_LAST and args[-1].is_condition))
        with _lock:  # Another thread may have made it meanwhile.
            if (known := _interned.get(key)) and (other := known()):
                return other
            _interned[key] = known = _Reference(term, _forget)
            known.key = key
        _recent.append(term)
        return term

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("terms are immutable")

    def __repr__(self) -> str:
        value = self.value.name if isinstance(self.value, Variable) else self.value
        return f"<Term {self.op.name} {len(self.args) if value is None else value}>"

    def __reduce__(self) -> tuple[Any, ...]:
        row = {term: number for number, term in enumerate(subterms(self))}
        return _from_rows, ([(t.op, [row[a] for a in t.args], t.value) for t in row],)


class _Reference(ref[Term]):
    __slots__ = ("key",)
    key: Any


# This is a `WeakValueDictionary` with no Python call on the way to a term.
_interned: dict[Any, _Reference] = {}
_lock = RLock()
# A search makes the same terms again and again, so the last ones are kept.
_recent: deque[Term] = deque(maxlen=4_000)
_allocate, _VAR = object.__new__, Op.VAR
_set_op, _set_args, _set_value, _set_range, _set_kind = (
    vars(Term)[slot].__set__ for slot in ("op", "args", "value", "range", "is_condition")
)


def _forget(gone: _Reference, interned: Any = _interned, lock: Any = _lock) -> None:
    """Its defaults keep it working while the interpreter shuts down."""
    with lock:
        if interned.get(gone.key) is gone:
            del interned[gone.key]


def _from_rows(rows: list[tuple[Op, list[int], Any]]) -> Term:
    terms: list[Term] = []
    for op, args, value in rows:
        terms.append(Term(op, tuple(terms[number] for number in args), value))
    return terms[-1]


def var(name: str, range: VariableRange = UNIT_INTERVAL) -> Term:
    """A variable with no indices."""
    if "[" in name:
        raise ValueError(f"`{name}` has indices: make it with `member` or `named`")
    return Term(_VAR, (), Variable(name, (), name, range))


def member(family: str, indices: tuple[int, ...], range: VariableRange = UNIT_INTERVAL) -> Term:
    """The variable that a family has at known indices."""
    return Term(_VAR, (), Variable.of(family, indices, range))


def named(name: str, range: VariableRange = UNIT_INTERVAL) -> Term:
    """The variable or member that a user or a file calls so."""
    return Term(_VAR, (), variable_named(name, range))


def const(number: Fraction | int) -> Term:
    return Term(Op.CONST, (), number if type(number) is Fraction else Fraction(number))


ZERO, ONE = const(0), const(1)
NEVER, ALWAYS = Term(Op.HOLDS, (ZERO,)), Term(Op.HOLDS, (ONE,))


def apply(op: Op, *args: Term, value: Any = None) -> Term:
    """The term `op(args)`. Where two terms would be spelled alike, as `1/2` is, this picks one."""
    if op not in _RESPELLED:
        return Term(op, args, value)
    if op is Op.DIV and args[1] is not ZERO and all(map(_is_literal, args)):
        return const(args[0].value / args[1].value)
    if op is Op.NEG and args[0].op is Op.CONST:
        return const(-args[0].value)
    if op is Op.IF and args[1].op is args[2].op is Op.HOLDS:
        return as_condition(Term(op, (args[0], args[1].args[0], args[2].args[0])))
    if op is Op.ELEMENT:
        indices = tuple(at for at in map(whole_value, args) if at is not None and at >= 0)
        if len(indices) == len(args):
            return member(value.family, indices, value.range)
    return Term(op, args, value)


def whole_value(root: Term) -> int | None:
    """The value of `+`, `-` and `*` on numbers, if that is what the term is, and it is whole."""
    value = root.value if root.op is Op.CONST else bottom_up(root, _constant)
    return int(value) if value is not None and value.denominator == 1 else None


def _constant(term: Term, values: list[Fraction | None]) -> Fraction | None:
    known = [value for value in values if value is not None and bits(value) <= 256]
    match term.op, known:
        case Op.CONST, _:
            return Fraction(term.value)
        case Op.ADD, [left, right]:
            return left + right
        case Op.SUB, [left, right]:
            return left - right
        case Op.MUL, [left, right]:
            return left * right
    return None


def as_stored(term: Term) -> tuple[str, Any]:
    """What certificates and their digests call its operator and its value."""
    if term.range:
        return term.range.key, term.value.name
    if term.op is not Op.ELEMENT:
        return term.op.name, term.value
    own = term.value.range
    return "ELEMENT" if own is UNIT_INTERVAL else f"ELEMENT {own.key}", term.value.name


def _is_literal(term: Term) -> bool:
    """A constant that could have been typed. Dividing longer ones could go on without bound."""
    return term.op is Op.CONST and bits(term.value) <= 4 * limits.DIGITS


def bits(number: Fraction) -> int:
    top, bottom = number.as_integer_ratio()
    return (abs(top) | bottom).bit_length()


def is_plainly_unit(term: Term) -> bool:
    """Whether it lies in [0,1] whatever its operands are: a connective, or a variable that does."""
    return term.range is UNIT_INTERVAL or term.op in CONNECTIVES


def is_guarded(term: Term) -> bool:
    """Whether its first operand decides if the others must be defined."""
    return term.op in _GUARDING and term.value is None


def has_transcendentals(*roots: Term) -> bool:
    return any(term.op in TRANSCENDENTAL for term in subterms(*roots))


def as_condition(term: Term) -> Term:
    """A condition as it is; a formula as the condition that its value is 1."""
    return term if term.is_condition else Term(Op.HOLDS, (term,))


def chain(op: Op, terms: Iterable[Term]) -> Term:
    """One or more terms joined by a binary operator, grouped to the left."""
    return reduce(lambda left, right: apply(op, left, right), terms)


def product_of(*factors: Term) -> Term:
    """Without those that are 1."""
    return chain(Op.MUL, [x for x in factors if x is not ONE] or [ONE])


def square_of(x: Term) -> Term:
    return apply(Op.POW, x, value=2)


def all_of(conditions: Iterable[Term]) -> Term:
    return chain(Op.AND, [c for c in conditions if c is not ALWAYS] or [ALWAYS])


def conjuncts(condition: Term, splits: Callable[[Term], bool] = bool) -> list[Term]:
    """The conditions that `and` joins, from left to right, wherever it `splits`."""

    def operands(term: Term) -> tuple[Term, ...]:
        return term.args if term.op is Op.AND and splits(term) else ()

    return [part for part in subterms(condition, operands=operands) if not operands(part)]


def disjunction(x: Term, y: Term) -> Term:
    """`x | y`: the t-conorm, which is the t-norm seen through `~`."""
    return apply(Op.WEAK_NOT, apply(Op.TNORM, apply(Op.WEAK_NOT, x), apply(Op.WEAK_NOT, y)))


def f_gen(s: Term, e: Term) -> Term:
    """The worst-case generator, `E -> e_inf(S, E)`."""
    return apply(Op.RESIDUUM, e, apply(Op.E_INF, s, e))


def with_plain_junctions(*roots: Term) -> list[Term]:
    """The same wherever they are defined, with no `and` or `or` marked as `UNGUARDED`."""
    parts = subterms(*roots)
    if not any(term.op in BOOLEAN and term.value for term in parts):
        return list(roots)
    new: dict[Term, Term] = {}
    for term in paced(parts):
        value = None if term.op in BOOLEAN else term.value
        new[term] = Term(term.op, tuple(new[arg] for arg in term.args), value)
    return [new[root] for root in roots]


def subterms(*roots: Term, operands: Callable[[Term], Iterable[Term]] | None = None) -> list[Term]:
    """Each distinct subterm once, from left to right, operands before the term that uses them."""
    done: dict[Term, None] = {}
    stack: list[tuple[Term, Iterator[Term]]] = []
    waiting = iter(roots)
    while True:
        for term in waiting:
            if term not in done:
                if term.args:
                    stack.append((term, waiting))
                    waiting = iter(operands(term) if operands else term.args)
                    break
                done[term] = None
        else:
            if not stack:
                break
            finished, waiting = stack.pop()
            done[finished] = None
    spend(_STEPS_A_WALK + _STEPS_A_VISIT * len(done))
    return list(done)


def bottom_up(
    root: Term,
    step: Callable[[Term, list[T]], T],
    operands: Callable[[Term], Iterable[Term]] | None = None,
) -> T:
    """Compute `step(term, its operands' results)` once for each subterm; return the root's."""
    results: dict[Term, T] = {}
    for term in paced(subterms(root, operands=operands)):
        args = operands(term) if operands else term.args
        results[term] = step(term, [results[arg] for arg in args])
    return results[root]


def has_a_value(term: Term) -> bool:
    """Whether a point gives it one: it is a variable over [0,1] or the reals, and no index."""
    return term.range is not None and term.range is not WHOLES and not term.range.is_personal


def is_real(term: Term) -> bool:
    """Whether it is a variable or an element over the reals, with or without bounds."""
    return (term.op is _VAR or term.op is Op.ELEMENT) and bool(term.value.range.is_real)


def point_variables(*roots: Term) -> list[Term]:
    """The variables that a point gives values to, in order of first appearance."""
    return list(filter(has_a_value, subterms(*roots)))


def unit_variables(*roots: Term) -> list[Term]:
    """Those of them that are truth values."""
    return [term for term in subterms(*roots) if term.range is UNIT_INTERVAL]


def variables(*roots: Term) -> list[str]:
    """The names of the `point_variables`."""
    return [term.value.name for term in point_variables(*roots)]


def variable_ranges(*roots: Term) -> dict[str, VariableRange]:
    """Those of the `point_variables`, by name."""
    return {term.value.name: term.value.range for term in point_variables(*roots)}


def simplest_point(*roots: Term) -> dict[str, Fraction]:
    """A value for each variable, for when any will do."""
    return {name: each.simplest for name, each in variable_ranges(*roots).items()}


def are_in_range(values: Mapping[str, Any], *roots: Term) -> bool:
    """Whether each variable of these terms has a value, and one that it may take."""
    return all(x in values and values[x] in each for x, each in variable_ranges(*roots).items())


def bounds_on(x: Term, range: VariableRange) -> list[Term]:
    """The comparisons which say that a formula lies in the range."""
    low, high = range.low, range.high
    found = [apply(Op.LT if low.is_strict else Op.LE, const(low.number), x)] if low else []
    if high:
        found.append(apply(Op.LT if high.is_strict else Op.LE, x, const(high.number)))
    return found


def substitute(root: Term, replacements: Mapping[Term, Term]) -> Term:
    """Replace subterms, all at once. A bound variable has no name, so nothing can be captured."""
    return substitutions([root], replacements)[root]


def substitutions(roots: Iterable[Term], replacements: Mapping[Term, Term]) -> dict[Term, Term]:
    """What each subterm becomes."""
    new: dict[Term, Term] = {}
    for term in paced(subterms(*roots)):
        if (found := replacements.get(term)) is None and term.args:
            found = apply(term.op, *[new[arg] for arg in term.args], value=term.value)
        new[term] = found or term
    return new
