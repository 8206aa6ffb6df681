"""`Pr(C | A)` and `mean(X | A)`: what may stand inside one, and what only there."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from bl_verify.base.errors import InputError, Place
from bl_verify.kernel.definedness import conditions_are_met
from bl_verify.language.parser import AVERAGE_NAMES, Node
from bl_verify.language.printer import show
from bl_verify.language.scope import Scope
from bl_verify.logic.populations import (
    is_attribute,
    is_personal,
    misplaced,
    outside_averages,
    speaks_of_people,
)
from bl_verify.logic.quantifiers import Quantified, fresh_variables, is_quantified
from bl_verify.logic.terms import (
    ALWAYS,
    Op,
    Term,
    all_of,
    apply,
    as_condition,
    bottom_up,
    conjuncts,
    has_a_value,
    is_guarded,
    spoken_of,
    subterms,
)
from bl_verify.logic.variables import EVENTS, RANDOM


def operands_of(call: Node) -> tuple[list[Node], list[Node]]:
    """Those before the bar, and those after it."""
    before = [each for each in call.children[1:] if each.kind != "given"]
    return before, [each for given in call.all("given") for each in given.children]


def average_of(call: Node, terms: Sequence[Term], scope: Scope) -> Term:
    """`terms` are those of its operands."""
    word, (before, after) = call.children[0].word, operands_of(call)
    for given in call.all("given")[1:]:
        hint = "join conditions by `,`, `and` or `or`; the t-conorm here is `⊕`, or in brackets"
        raise scope.error(f"`{word}` has a second bar", given, hint)
    op, parts = AVERAGE_NAMES[word], list(terms)
    for at, node in enumerate([*before, *after]):
        if op is Op.PROBABILITY or at >= len(before):
            parts[at] = _condition(parts[at], node, scope)
        elif parts[at].is_condition:
            hint = "for the share of people who meet it, write `Pr`"
            raise scope.error("this is a condition, but a formula is needed here", node, hint)
        _refuse_undeclared(parts[at], node, scope)
    subject = all_of(parts[: len(before)]) if op is Op.PROBABILITY else parts[0]
    return apply(op, subject, *parts[len(before) :])


def _condition(term: Term, node: Node, scope: Scope) -> Term:
    """A variable that stands as a condition says that it is 1, which only an event is meant to."""
    condition = as_condition(term)
    for part in subterms(condition, operands=outside_averages):
        if part.op is Op.HOLDS and (x := part.args[0]).range and x.range is not EVENTS:
            name = show(x)
            if x.range is RANDOM:
                hint = f"compare it, as in `{name} >= 1/2`; or take its `mean`"
                raise scope.error(f"`{name}` is a random variable, and no event", node, hint)
            hint = _how_to_declare("event", x.value.family, scope)
            raise scope.error(f"`{name}` is not an event", node, hint)
    return condition


def _refuse_undeclared(term: Term, node: Node, scope: Scope) -> None:
    """Where names declare themselves, they are the same for everyone."""
    free = (x for x in subterms(term, operands=outside_averages) if has_a_value(x))
    names = [x.value.family for x in free if x.value.family in scope.shapes]
    if names and not is_personal(term):
        event, random = (_how_to_declare(x, names[0], scope) for x in ("event", "random"))
        cause = "this has no event and no random variable, so it is the same for everyone"
        raise scope.error(cause, node, f"{event}, or {random.removeprefix('declare it ')}")


def _how_to_declare(word: str, name: str, scope: Scope) -> str:
    return f"declare it with --{word} {name}" if scope.open else f"declare it with `{word} {name}`"


def require_impersonal(term: Term, root: Node, scope: Scope) -> None:
    for found in filter(is_attribute, subterms(term, operands=outside_averages)):
        name, is_event = found.value.family, found.value.range is EVENTS
        kind = "an event" if is_event else "a random variable"
        cause = f"`{name}` is {kind}, so it has a value only inside `Pr` or `mean`"
        hint = f"write `{'Pr' if is_event else 'mean'}({name})`, for example"
        raise scope.error(cause, _outside(root, name) or root, hint)


def _outside(root: Node, name: str) -> Node | None:
    """Where the name stands outside each call, if it does."""
    nodes = [root]
    for node in nodes:
        if node.kind == "name" and node.word == name:
            return node
        nodes += [] if node.kind == "call" else node.children
    return None


def require_plain_averages(roots: Iterable[Term], place: Place | None) -> None:
    if found := misplaced(*roots):
        if found.op is Op.CALL:
            cause = f"{spoken_of(found.op)} cannot take a person's value, as in `{show(found, 80)}`"
            raise InputError(cause, place, "declare a `random` variable in its place")
        cause = "a quantifier cannot stand inside `Pr` or `mean`"
        raise InputError(cause, place, "put it around the whole comparison")


def as_assumed(term: Term) -> Term:
    """An assumption does not hold if nobody meets a condition after one of its bars."""
    condition = as_condition(term)
    if not speaks_of_people(condition):
        return condition
    if is_quantified(condition):
        condition, _ = _with_met_witnesses(condition)
    parts = conjuncts(condition, is_guarded)
    if all(conditions_are_met(part) is ALWAYS for part in parts):
        return condition
    return all_of(dict.fromkeys(x for part in parts for x in (*_guards_of(part), part)))


def _guards_of(part: Term) -> Sequence[Term]:
    """An `exists` has its own inside it."""
    is_exists = part.op is Op.QUANTIFIED and part.value.op is Op.OR
    return () if is_exists else conjuncts(conditions_are_met(part), is_guarded)


def _with_met_witnesses(root: Term) -> tuple[Term, Term]:
    """As it is read where it is assumed, and where it is denied.

    To say that a value exists, somebody must meet the conditions at that value, not at every one.
    """

    def operands(term: Term) -> tuple[Term, ...]:
        return term.args if term.op in (Op.NOT, Op.AND, Op.OR, Op.IMPLIES) else ()

    def step(term: Term, inner: list[tuple[Term, Term]]) -> tuple[Term, Term]:
        if term.op is Op.QUANTIFIED and speaks_of_people(term):
            opened = Quantified.of(term, fresh_variables(term))
            bodies = list(_with_met_witnesses(opened.body))
            at, joined = (0, Op.AND) if opened.op is Op.OR else (1, Op.IMPLIES)
            if (is_met := conditions_are_met(bodies[at])) is not ALWAYS:
                bodies[at] = apply(joined, is_met, bodies[at])
            assumed, denied = (opened._replace(body=x).closed(term.value.names) for x in bodies)
            return assumed, denied
        if not inner:
            return term, term
        if term.op in (Op.NOT, Op.IMPLIES):
            inner = [(inner[0][1], inner[0][0]), *inner[1:]]
        assumed, denied = (Term(term.op, args, term.value) for args in zip(*inner, strict=True))
        return assumed, denied

    return bottom_up(root, step, operands)
