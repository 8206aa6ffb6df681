"""Terms as text that parses back to the same term."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal, localcontext
from fractions import Fraction

from bl_verify.base.errors import Unsupported
from bl_verify.logic.folds import Fold, is_power
from bl_verify.logic.instances import family_of
from bl_verify.logic.operations import Level
from bl_verify.logic.populations import outside_averages
from bl_verify.logic.quantifiers import Quantified
from bl_verify.logic.terms import (
    ALWAYS,
    CONNECTIVES,
    ONE,
    ZERO,
    Op,
    Term,
    subterms,
    var,
)
from bl_verify.logic.variables import UNIT_INTERVAL, WHOLES, VariableRange

_GROUPS_LEFT = {Level.OR, Level.AND, Level.JOIN, Level.MEET, Level.TNORM, Level.SUM, Level.PRODUCT}
# `(X -> Y) <-> Z` and `X /\ (Y & Z)` need no brackets, but are easier to read with them.
_BRACKETED_BELOW = {
    Op.OR: Level.NOT,
    Op.BIRESIDUUM: Level.JOIN,
    **dict.fromkeys([Op.JOIN, Op.MEET, Op.TNORM], Level.SIGN),
}

_FOLDS = {Op.TNORM: "conj", Op.MIN: "min", Op.MAX: "max", Op.ADD: "sum", Op.MUL: "prod"}

# Text, or an operand with the loosest level that it may have without brackets.
_Piece = str | tuple[Term, int]


def show(term: Term, limit: int | None = None, names: Mapping[Term, str] | None = None) -> str:
    """The term's text, cut with `…` past `limit` characters: shared subterms can make it huge.

    A subterm that is no atom is written as `names` has it.
    """
    text: list[str] = []
    length = 0
    stack: list[_Piece] = [(term, 0)]
    while stack:
        piece = stack.pop()
        if isinstance(piece, str):
            text.append(piece)
            length += len(piece)
            if limit is not None and length > limit:
                return "".join(text)[: limit - 1] + "…"
        elif limit is not None and len(stack) > 2 * limit:
            stack.append("…")  # What is already waiting is too long, so go no deeper.
        elif names and (name := _name_of(piece[0], names)):
            stack.append(name)
        else:
            level, pieces = _layout(piece[0])
            stack += reversed(pieces if level >= piece[1] else ["(", *pieces, ")"])
    return "".join(text)


def _name_of(term: Term, names: Mapping[Term, str]) -> str | None:
    term = term.args[0] if term.op is Op.HOLDS and term not in names else term
    return names.get(term) if term.args else None


def show_fraction(number: Fraction) -> str:
    """`str(number)`, without Python's limit on digits."""
    above, below = number.as_integer_ratio()
    top, bottom = format(Decimal(above), "f"), format(Decimal(below), "f")
    return top if bottom == "1" else f"{top}/{bottom}"


def show_decimal(number: Fraction, digits: int, style: str) -> str:
    """The number to so many significant digits, whatever the caller's decimal context is."""
    context = Context(digits, ROUND_HALF_EVEN, MIN_EMIN, MAX_EMAX, 0, 0, [], [])
    with localcontext(context):
        return format(Decimal(number.numerator) / number.denominator, style)


def _layout(term: Term) -> tuple[int, list[_Piece]]:
    op = term.op
    level = op.row.level

    def operand(arg: Term, loosest: int) -> _Piece:
        if arg in (ZERO, ONE) and (op in CONNECTIVES or op is Op.HOLDS):
            return "True" if arg is ONE else "False"
        return arg, loosest

    match term:
        case Term(Op.VAR, _, variable):
            return level, [variable.name]
        case Term(Op.ELEMENT, indices, family):
            return level, [f"{family.name}[", *_listed(indices), "]"]
        case Term(Op.CALL, arguments, function):
            return level, [f"{function}(", *_listed(arguments), ")"]
        case Term(Op.PROBABILITY | Op.MEAN, (subject, *given)):
            return level, _average(op, subject, given)
        case Term(Op.QUANTIFIED):
            return _quantified(term)
        case Term(_, (inner_term,)) if _is_conorm(term):
            x, y = (arg.args[0] for arg in inner_term.args)
            return Level.JOIN, [operand(x, Level.SIGN), " | ", operand(y, Level.SIGN)]
        case Term(Op.FOLD):
            return _fold(term)
        case Term(Op.CONST, _, number):
            return _constant(number)
        case Term(Op.HOLDS, (formula,)):
            return (level, [operand(formula, 0)]) if formula in (ZERO, ONE) else _layout(formula)
        case Term(Op.IF, (test, yes, no)):
            return level, ["if ", (test, 1), " then ", (yes, 1), " else ", (no, 0)]
        case Term(Op.REAL_POW, (base, exponent)):
            return level, [(base, Level.ATOM), "**", (exponent, Level.ATOM)]
        case Term(_, (base,), exponent) if level is Level.POWER:
            return level, [operand(base, Level.ATOM), f"{op.value}{exponent}"]
        case Term(Op.RESIDUUM, (e, Term(Op.E_INF, (s, same)))) if same is e:
            return Level.ATOM, ["F_gen(", (s, 0), ", ", (e, 0), ")"]
        case Term(_, args) if op.row.group and level is Level.ATOM:
            return level, [f"{op.value}(", *_listed(args), ")"]
        case Term(Op.NOT, (arg,)):
            return level, ["not ", (arg, Level.SIGN)]
        case Term(_, (arg,)) if level is Level.SIGN:
            return level, ["-" if op is Op.NEG else op.value, operand(arg, level)]
    if not op.row.group or len(term.args) != 2:
        raise Unsupported("the printer", op)
    left, right = term.args
    inner = _BRACKETED_BELOW.get(op, level + 1)
    is_chain = level in _GROUPS_LEFT and (left.op is op or op not in _BRACKETED_BELOW)
    outer = level if is_chain else inner
    return level, [operand(left, outer), f" {op.value} ", operand(right, inner)]


def _average(op: Op, subject: Term, given: Sequence[Term]) -> list[_Piece]:
    """An operand with a t-conorm gets brackets, or its `|` might read as the bar."""

    def operand(term: Term) -> _Piece:
        has_bar = any(_is_conorm(part) for part in subterms(term, operands=outside_averages))
        return term, Level.ATOM if has_bar else 1

    after: list[_Piece] = [piece for term in given for piece in (", ", operand(term))]
    return [f"{op.value}(", operand(subject), *([" | ", *after[1:]] if given else []), ")"]


def _is_conorm(term: Term) -> bool:
    if term.op is not Op.WEAK_NOT or term.args[0].op is not Op.TNORM:
        return False
    return all(arg.op is Op.WEAK_NOT for arg in term.args[0].args)


def _listed(terms: Sequence[Term]) -> list[_Piece]:
    pieces: list[_Piece] = [piece for term in terms for piece in (", ", (term, 0))]
    return pieces[1:]


def _fold(term: Term) -> tuple[int, list[_Piece]]:
    fold = Fold.of(term, _named(term, WHOLES))
    if is_power(term):
        sign = "^" if fold.op is Op.TNORM else "**"
        return Level.POWER, [(fold.body, Level.ATOM), sign, (fold.ranges[0].last, Level.ATOM)]
    ranges: list[list[_Piece]] = [
        [f"{index.value.name} in ", (first, Level.SUM), "..", (last, Level.SUM)]
        for index, first, last in fold.ranges
    ]
    if term.is_condition:
        word, joint = ("forall", Op.IMPLIES) if fold.op is Op.AND else ("exists", Op.AND)
        body = fold.body if fold.filter is ALWAYS else Term(joint, (fold.filter, fold.body))
        return 0, [*(p for each in ranges for p in (f"{word} ", *each, ": ")), (body, 0)]
    clauses = [piece for each in ranges for piece in (" for ", *each)]
    clauses += [] if fold.filter is ALWAYS else [" if ", (fold.filter, 1)]
    return Level.ATOM, [f"{_FOLDS[fold.op]}(", (fold.body, 0), *clauses, ")"]


def _quantified(term: Term) -> tuple[int, list[_Piece]]:
    op, variables, body, filter = Quantified.of(term, _named(term, UNIT_INTERVAL))
    names = ", ".join(variable.value.name for variable in variables)
    if term.is_condition:
        return 0, [f"{'forall' if op is Op.AND else 'exists'} {names}: ", (body, 0)]
    kept: list[_Piece] = [] if filter is ALWAYS else [" if ", (filter, 1)]
    return Level.ATOM, [
        f"{'inf' if op is Op.MIN else 'sup'}(",
        (body, 0),
        f" for {names}",
        *kept,
        ")",
    ]


def _named(term: Term, range: VariableRange) -> list[Term]:
    """Free variables to stand for those that a term binds, named so that they capture nothing."""
    taken = {family_of(t) for t in subterms(term) if t.op in (Op.VAR, Op.ELEMENT, Op.CALL)}
    found = []
    for name in term.value.names:
        while name in taken:
            name += "'"
        taken.add(name)
        found.append(var(name, range))
    return found


def _constant(number: Fraction) -> tuple[int, list[_Piece]]:
    text = show_fraction(number)
    if number.denominator % 5 == 0 and 10**6 % number.denominator == 0 and abs(number) < 10**9:
        text = show_decimal(number, 15, "f")
    return Level.PRODUCT if "/" in text else Level.SIGN if number < 0 else Level.ATOM, [text]
