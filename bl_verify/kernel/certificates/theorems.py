"""Reading a certificate: the terms that it names, and the theorems that it proves.

A theorem is a condition that is true at every point, in every t-norm of the logic. It comes from
refuting its negation, or by induction from two earlier theorems.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from bl_verify.base import budget, limits
from bl_verify.kernel.certificates import folds, quantifiers
from bl_verify.kernel.certificates.inequalities import Clauses, Polynomial, number
from bl_verify.kernel.certificates.meanings import Aspect, Meanings
from bl_verify.kernel.certificates.refutations import Atoms, Refutation
from bl_verify.kernel.laws import monoid, quotients
from bl_verify.kernel.rejection import Rejected, require
from bl_verify.logic.binders import outermost
from bl_verify.logic.folds import Fold, IndexRange
from bl_verify.logic.instances import element
from bl_verify.logic.logics import Logic
from bl_verify.logic.operations import BY_NAME, Level
from bl_verify.logic.quantifiers import Quantified
from bl_verify.logic.terms import ALWAYS, AVERAGES, BOOLEAN, Op, Term, const, named, subterms
from bl_verify.logic.variables import UNIT_INTERVAL, VariableRange, range_named

# Each of these laws gives one condition.
CONDITIONS: dict[str, Any] = {
    "bounds": folds.bounds,
    "reached": folds.reached,
    "unfolded": folds.unfolded,
    "replaced": folds.replaced,
    "covers": quantifiers.covers,
    "tightest": quantifiers.tightest,
    "adjoint": monoid.adjoint,
    "reaches": monoid.reaches,
    "powers": monoid.powers,
    "monotone": monoid.monotone,
    "cleared": quotients.cleared,
}


def _whole(numbers: Sequence[Any]) -> Sequence[int]:
    require(all(type(each) is int for each in numbers), "a number must be whole")
    return numbers


class Terms:
    """Terms by number: the subterms of some roots, and then one for each row that is read."""

    def __init__(self, roots: Sequence[Term], rows: Sequence[Any]) -> None:
        require(len(rows) <= limits.CERTIFICATE_TERMS, "there are too many terms")
        self.known = dict(enumerate(subterms(*roots, operands=outermost)))
        self.added: list[Term] = []
        for row in budget.paced(rows):
            self.added.append(self._read(row))
            self.known[len(self.known)] = self.added[-1]

    def __call__(self, numbers: Sequence[Any]) -> list[Term]:
        return [self.known[at] for at in _whole(numbers)]

    def _read(self, row: Any) -> Term:
        match row:
            case ["CONST", int(above), int(below)]:
                return const(Fraction(above, below))
            case [str(key), str(name)] if within := range_named(key):
                return named(name, within)
            case ["CALL", str(name), *arguments] if arguments:
                require(
                    not any(x.is_condition for x in self(arguments)),
                    "a term has the wrong operands",
                )
                return Term(Op.CALL, tuple(self(arguments)), name)
            case ["QUANTIFIED", "AND" | "OR" | "MIN" | "MAX" as name, body, passes, *bound] if (
                bound
            ):
                return _quantified(
                    Quantified(BY_NAME[name], tuple(self(bound)), *self([body, passes]))
                )
            case ["WITNESS", int(at), fold]:
                return folds.witness(*self([fold]))[at]
            case ["EXCEPTION", int(at), quantifier, bound]:
                return quantifiers.exception(*self([quantifier, bound]))[at]
            case [str(kind), str(family), *indices] if indices and (within := _of_elements(kind)):
                require(all(map(folds.is_index, self(indices))), "an index must be whole")
                return element(family, self(indices), within)
            case ["POWER" | "POW" as name, int(times), base] if 0 <= times <= limits.EXPONENT:
                require(not self([base])[0].is_condition, "a condition has no powers")
                return Term(BY_NAME[name], tuple(self([base])), times)
            case ["FOLD", str(name), body, passes, *ranges] if ranges:
                spans = tuple(IndexRange(*self(span)) for span in ranges)
                return _closed(Fold(BY_NAME[name], spans, *self([body, passes])))
            case [str(name), *numbers]:
                op, args = BY_NAME.get(name), tuple(self(numbers))
                require(op and _takes(op, args), "a term has the wrong operands")
                return Term(BY_NAME[name], args)
        raise Rejected("a term cannot be read")


def _of_elements(kind: str) -> VariableRange | None:
    """The range of a family, if this is the kind of its elements."""
    word, _, key = kind.partition(" ")
    found = range_named(key) if key else UNIT_INTERVAL
    return found if word == "ELEMENT" and found and (found.is_real or not key) else None


def _takes(op: Op, args: tuple[Term, ...]) -> bool:
    """For an operation that has no `value`."""
    row, sorts = op.row, [x.is_condition for x in args]
    if op is Op.IF:
        return sorts in ([True, False, False], [True, True, True])
    if op in AVERAGES:
        return sorts[:1] == [op is Op.PROBABILITY] and all(sorts[1:])
    count = len(args) if row.is_variadic else len(row.trends)
    has_value = row.level is Level.POWER and count == 1
    return count > 0 and not has_value and sorts == [op in BOOLEAN] * count


def _closed(fold: Fold) -> Term:
    for at, (index, *ends) in enumerate(fold.ranges):
        later = [each.variable for each in fold.ranges[at + 1 :]]
        require(folds.is_counter(index) and index not in later, "each index needs a counter")
        require(all(map(folds.is_index, ends)), "the ends of a range must be whole")
        require({index, *later}.isdisjoint(subterms(*ends)), "a range depends on its own index")
    is_sorted = fold.filter.is_condition and fold.body.is_condition == (fold.op in (Op.AND, Op.OR))
    require(is_sorted, "a term has the wrong operands")
    require(fold.op in folds.TOTALS | folds.EXTREMES, "there is no such fold")
    return fold.closed()


def _quantified(opened: Quantified) -> Term:
    op, bound, body, passes = opened
    plain = {x for x in bound if x.range is UNIT_INTERVAL and not x.value.indices}
    require(len(plain) == len(bound), "each bound variable needs a name of its own")
    is_condition = op in (Op.AND, Op.OR)
    fits = passes is ALWAYS if is_condition else passes.is_condition
    require(fits and body.is_condition == is_condition, "a term has the wrong operands")
    return opened.closed(["i"] * len(bound))


def law(meanings: Meanings, name: str, terms: Sequence[Term]) -> Clauses:
    """The clauses of the law of this name, for these terms."""
    match name, terms, [term.is_condition for term in terms]:
        case "meaning", [term], [True]:
            return meanings.of_condition(term)
        case "meaning", [term], [False]:
            return meanings.of_value(term)
        case "position", [term], [False]:
            return meanings.of_position(term)
        case "order", [one, other], [False, False]:
            return meanings.order(one, other)
        case "regrouped", [one, other], _:
            return meanings.regrouped(one, other)
    require(name in CONDITIONS, "there is no such law")
    return iter([[meanings.literal(CONDITIONS[name](*terms))]])


def theorems(roots: Sequence[Term], logic: Logic, rows: Any, proofs: Any) -> set[Term]:
    """What the proofs show. `roots` and `rows` give the terms that they refer to by number."""
    meanings, proved, place = Meanings(logic), set[Term](), "the terms"
    try:
        terms = Terms(roots, rows)
        for at, proof in enumerate(proofs, 1):
            place = f"proof {at}"
            match proof:
                case ["induction", condition, counter, start]:
                    require(terms([condition])[0].is_condition, "a theorem must be a condition")
                    base, step, theorem = folds.induction(*terms([condition, counter, start]))
                    require({base, step} <= proved, "its base or its step is not a theorem")
                case ["refutation", condition, list(steps)]:
                    (theorem,) = terms([condition])
                    require(theorem.is_condition, "a theorem must be a condition")
                    refutation = Refutation(Atoms(meanings.wholes), ~meanings.literal(theorem))
                    for count, step in enumerate(steps, 1):
                        place = f"proof {at}, step {count}"
                        budget.check()
                        _take(step, refutation, meanings, terms, proved)
                    require(refutation.is_done, "it ends with no contradiction")
                case _:
                    raise Rejected("this is no kind of proof that the kernel knows")
            proved.add(theorem)
    except Rejected as fault:
        raise Rejected(f"{place}: {fault}") from None
    except (LookupError, TypeError, ValueError, ZeroDivisionError, RecursionError):
        raise Rejected(f"{place}: it is malformed") from None
    return proved


def _take(
    step: Any, refutation: Refutation, meanings: Meanings, terms: Terms, proved: set[Term]
) -> None:
    def unknown(term: Term, aspect: int) -> int:
        return meanings.number(term, Aspect(aspect))

    match step:
        case ["follows", clause, reasons]:
            refutation.follows(_whole(clause), _whole(reasons))
        case ["sum", literals, multipliers]:
            refutation.sum(_whole(literals), _whole(multipliers))
        case ["times", literals]:
            refutation.times(*_whole(literals))
        case ["atom", summands]:  # It only gives an inequality a number.
            total = Polynomial(
                (tuple(sorted(map(unknown, terms(row[1::2]), row[2::2]))), row[0])
                for row in map(_whole, budget.paced(summands))
            )
            refutation.atoms.number(number(0) <= total)
        case ["theorem", condition, counters, values]:
            (theorem,) = terms([condition])
            require(theorem in proved, "this is not a theorem yet")
            settings = dict(zip(terms(counters), terms(values), strict=True))
            refutation.state([meanings.literal(folds.instance(theorem, settings))])
        case [str(name), numbers, wanted]:
            clauses = dict(enumerate(law(meanings, name, terms(numbers))))
            for at in budget.paced(_whole(wanted)):
                refutation.state(clauses[at])
        case _:
            raise Rejected("this is no kind of step that the kernel knows")
