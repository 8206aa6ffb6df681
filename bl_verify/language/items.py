"""Items from the trees of a file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import cast, get_args

from bl_verify.base.errors import did_you_mean
from bl_verify.language.averages import as_assumed, require_plain_averages
from bl_verify.language.biases import resolved_statement
from bl_verify.language.clauses import check_lets, clauses_of, let_of
from bl_verify.language.expansion import Expander, Local, operator
from bl_verify.language.indices import check_sizes
from bl_verify.language.logics import NAMED_LOGICS, logic_of
from bl_verify.language.parser import Node, natural_of, place_of
from bl_verify.language.predicates import fairness_terms
from bl_verify.language.reals import require_one_range
from bl_verify.language.scope import Scope
from bl_verify.language.sizes import expand_sizes, sizes_of
from bl_verify.language.uses import Citable, need_and_fact, use_of
from bl_verify.logic.items import (
    Against,
    Axiom,
    Claim,
    Fairness,
    FairnessKind,
    Goal,
    Item,
    Lemma,
    ProofStep,
    Statement,
)
from bl_verify.logic.logics import DEFAULT_LOGICS, Logic
from bl_verify.logic.operations import BY_SPELLING
from bl_verify.logic.sizes import Sizes
from bl_verify.logic.terms import Op, Term, apply, as_condition

_KINDS = ("factor", "imbalance", "bias")
_EXPECTED = ("standard", "convertible", "not-standard")
_DIRECTIONS = {Op.LT: "up", Op.LE: "up", Op.GT: "down", Op.GE: "down"}


def item_of(node: Node, scope: Scope, citable: Citable) -> Item:
    if node.kind == "claim":
        return _claim(node, scope, citable)
    return _fairness(node, scope) if node.kind == "fairness" else _scheme(node, scope)


def _own_sizes(item: Node, scope: Scope) -> Sizes | None:
    for sizes in item.all("sizes"):
        lets: Local = {}
        for let in item.all("let"):
            lets = lets | {let.children[0].word: let_of(let, scope, lets)}
        clauses = item.all("assume", "let", "have", "show", "calc", "part")
        check_sizes(sizes, scope, clauses, scope.with_lets(lets))
        return sizes_of(sizes, scope)
    return None


def terms_of(*statements: Statement | str | None) -> Iterator[Term]:
    for each in statements:
        if isinstance(each, Statement):
            yield from (*each.assumptions, *(goal.condition for goal in each.goals), *each.facts)
            yield from each.needs


def _claim(node: Node, scope: Scope, citable: Citable) -> Claim:
    expander = Expander(scope, takes_biases=True)
    uses = {x: use_of(x, scope, citable) for part in node.all("using") for x in part.children}
    check_lets(node, scope)

    def state(size: Local) -> Statement:
        assumptions, used, goals = list[Term](), list[tuple[Term, Term]](), list[Goal]()
        for clause, local in clauses_of(node, scope, size):
            if clause.kind == "assume":
                assumptions.append(as_assumed(expander.term(clause.children[0], scope, local)))
            elif clause.kind == "using":
                used += (need_and_fact(uses[each], expander, local) for each in clause.children)
            elif clause.kind == "have":
                (goal,) = _goals(clause, expander, local)
                goals.append(goal._replace(step=len(goals) + 1, after=len(used)))
            elif clause.kind != "let":
                goals += _goals(clause, expander, local)
        needs, facts = (tuple(pair[at] for pair in used) for at in (0, 1))
        statement = Statement(tuple(assumptions), tuple(goals), (), needs, facts)
        return resolved_statement(expander, statement)

    sizes = _own_sizes(node, scope)
    logics = _logics(node, scope)
    statements, general = expand_sizes(state, sizes, expander)
    name = node.children[0]
    place, refute = place_of(name, scope.source), node.word == "refute"
    require_one_range(terms_of(*statements, general), place)
    require_plain_averages(terms_of(*statements, general), place)
    claim = Claim(
        name.word,
        place,
        logics,
        statements,
        refute,
        sizes,
        general,
        expander.places,
        calls=tuple(expander.log.kept),
    )
    if not uses:
        return claim
    cited = tuple(use.claim for use in uses.values())
    return replace(claim, uses=cited, depth=1 + max(each.depth for each in cited))


def _goals(clause: Node, expander: Expander, local: Local) -> list[Goal]:
    scope = expander.scope
    if clause.kind != "calc":
        condition = as_condition(expander.term(clause.children[0], scope, local))
        return [Goal(condition, place_of(clause, scope.source).line)]
    if len(clause.children) > 1:
        return _steps(clause, expander, local)
    (clause,) = clause.children
    if clause.kind != "comparison":
        hint = "join formulas by `=`, `<=` and the like, or conditions by `iff` and `implies`"
        raise scope.error("this chain has no link", clause, hint)
    terms = [expander.formula(child, scope, local) for child in clause.children[::2]]
    goals, directions = [], set()
    for link, relation in enumerate(clause.children[1::2], 1):
        op = operator(relation.word)
        directions |= {_DIRECTIONS[op]} if op in _DIRECTIONS else set()
        if op is Op.NE or len(directions) > 1:
            cause = "with this link, the chain says nothing about its two ends"
            raise scope.error(cause, relation, "use `=` with `<=` and `<`, or with `>=` and `>`")
        condition = apply(op, terms[link - 1], terms[link])
        goals.append(Goal(condition, place_of(relation, scope.source).line, link))
    return goals


def _steps(chain: Node, expander: Expander, local: Local) -> list[Goal]:
    """The links of a `calc` chain of conditions."""
    scope = expander.scope
    terms = [as_condition(expander.term(child, scope, local)) for child in chain.children[::2]]
    return [
        Goal(
            apply(BY_SPELLING[word.word], *terms[link - 1 : link + 1]),
            place_of(word, scope.source).line,
            link,
        )
        for link, word in enumerate(chain.children[1::2], 1)
    ]


def _logics(node: Node, scope: Scope) -> tuple[Logic, ...]:
    listed = [logic_of(child, scope) for child in node.children[1].children]
    return tuple(dict.fromkeys(listed)) or DEFAULT_LOGICS


def _fairness(node: Node, scope: Scope) -> Fairness:
    name = node.children[0]
    clauses: dict[str, Node] = {}
    for clause in node.all("part", "against", "expect"):
        key = "definition" if clause.word in _KINDS else clause.word
        if clauses.setdefault(key, clause) is not clause:
            cause = f"`{name.word}` already has `{clauses[key].word}`"
            raise scope.error(cause, clause, "keep one of the two")
    if "definition" not in clauses:
        hint = "give it a `factor`, an `imbalance` or a `bias`"
        raise scope.error(f"`{name.word}` defines nothing", name, hint)
    written = {key: (c.children[0], scope) for key, c in clauses.items() if c.kind == "part"}
    assumed = [(clause.children[0], scope) for clause in node.all("assume")]
    sizes = _own_sizes(node, scope)
    terms = fairness_terms(Expander(scope, takes_biases=True), written, assumed, sizes)
    if "against" in clauses:
        terms["against"] = _against(clauses["against"], scope)
    return Fairness(
        name.word,
        place_of(name, scope.source),
        _logics(node, scope),
        cast(FairnessKind, clauses["definition"].word),
        expect=_expectation(clauses["expect"], scope) if "expect" in clauses else None,
        shipped=scope.shipped,
        **terms,
    )


def _against(clause: Node, scope: Scope) -> Against:
    if clause.words[1] not in get_args(Against):
        cause = f"a definition cannot be against `{clause.words[1]}`"
        hint = "write `highest`, `furthest` or `rest`, or leave the choice to `audit --against`"
        raise scope.error(cause, clause, hint)
    return cast(Against, clause.words[1])


def _expectation(clause: Node, scope: Scope) -> str:
    verdict = "".join(clause.words[1:])
    if verdict not in _EXPECTED:
        hint = did_you_mean(verdict, _EXPECTED) or "expect standard, convertible or not-standard"
        raise scope.error(f"`{verdict}` is not a verdict to expect", clause, hint)
    return verdict


def _scheme(node: Node, scope: Scope) -> Axiom | Lemma:
    name, system, statement = [c for c in node.children if c.kind not in ("hypotheses", "step")]
    expander = Expander(scope)
    head = name.word, place_of(name, scope.source), _system(system, scope)
    formula = expander.formula(statement, scope, {})
    if node.kind == "axiom":
        return Axiom(*head, formula)
    given = [each for hypotheses in node.all("hypotheses") for each in hypotheses.children]
    hypotheses = tuple(expander.formula(each, scope, {}) for each in given)
    return Lemma(*head, formula, tuple(_step(s, expander) for s in node.all("step")), hypotheses)


def _system(name: Node, scope: Scope) -> str:
    word = name.word.lower()
    if word not in NAMED_LOGICS:
        hint = "the proof systems are MTL, BL, Godel, Product and Lukasiewicz"
        raise scope.error(f"there is no proof system `{name.word}`", name, hint)
    return str(NAMED_LOGICS[word])


def _step(node: Node, expander: Expander) -> ProofStep:
    number, formula, reason = node.children
    scope = expander.scope
    return ProofStep(
        natural_of(number, scope.source),
        expander.formula(formula, scope, {}),
        "mp" if reason.kind == "mp" else (reason.children or [reason])[0].word,
        tuple(natural_of(premise, scope.source) for premise in reason.all("number")),
        place_of(node, scope.source),
    )
