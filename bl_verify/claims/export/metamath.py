"""Lemmas as a Metamath database, for a verifier that shares no code with the kernel.

`|- MTL A` says that the system MTL proves A. So the verifier also checks that no lemma uses an
axiom of a stronger system. Abbreviations are written out, as the kernel reads them.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator
from itertools import count, pairwise
from textwrap import fill
from typing import NamedTuple, cast

from bl_verify.base.errors import InputError
from bl_verify.claims.runner.lemmas import Checked, axioms
from bl_verify.claims.runner.plain_steps import Proof, Rule
from bl_verify.kernel import hilbert
from bl_verify.language.explanation import WIDTH
from bl_verify.language.printer import show
from bl_verify.logic.terms import ZERO, Op, Term, as_condition, bottom_up, subterms, var
from bl_verify.logic.variables import UNIT_INTERVAL

MOST_SYMBOLS = 1_000_000
_CONNECTIVES = {Op.RESIDUUM: "wff-implies", Op.TNORM: "wff-and", Op.MEET: "wff-meet"}
_SYMBOLS = ["(", ")", "->", "&", "/\\", "False", "wff", "system", "|-", *hilbert.SYSTEMS]
_A, _B = var("X"), var("Y")


class _Inference(NamedTuple):
    """A label applied to its hypotheses, each of which is a formula or another inference's key."""

    label: str
    hypotheses: tuple[Hashable, ...] = ()


def database(lemmas: list[Checked]) -> str:
    """The axioms and these accepted lemmas, each of which comes after those that it cites."""
    return "\n".join(_Database(lemmas).lines()) + "\n"


class _Database:
    def __init__(self, lemmas: list[Checked]) -> None:
        self.lemmas = lemmas
        rules = [*axioms().values(), *(each.rule for each in lemmas)]
        # Labels and symbols share one name space. Those of the calculus all contain a hyphen.
        self.taken = set(_SYMBOLS)
        formulas = [hilbert.unfold(formula) for rule in rules for formula in _formulas(rule)]
        self.atoms = {
            atom: self._name(atom.value.name if atom.range is UNIT_INTERVAL else "value")
            for atom in _atoms(_A, _B, *formulas)
        }
        self.order = {atom: at for at, atom in enumerate(self.atoms)}
        self.labels = {rule: self._name(rule.item.name) for rule in rules}

    def _name(self, wish: str) -> str:
        stem = re.sub(r"\W", "_", wish, flags=re.A)[:60]
        numbered = (f"{stem}.{number}" for number in count(len(self.taken)))
        name = stem if stem not in self.taken else next(numbered)
        self.taken.add(name)
        return name

    def lines(self) -> Iterator[str]:
        yield _comment("Lemmas exported by bl-verify. `|- MTL A` says that MTL proves A.")
        yield _statement("$c", *_SYMBOLS)
        yield _statement("$v", "any-system", *self.atoms.values())
        yield "is-system $f system any-system $."
        for atom, name in self.atoms.items():
            if not atom.range or name != atom.value.name:
                yield _comment(f"{name} is {show(atom, WIDTH)}")
            yield _statement(f"is-wff-{name} $f wff", name)
        yield from _calculus(self.atoms[_A], self.atoms[_B])
        for rule in axioms().values():
            yield f"\n{_comment(show(rule.item.formula))}"
            yield _statement(self._assertion(self.labels[rule], "$a", rule, rule.item.formula))
        for lemma, rule, _ in self.lemmas:
            *given, written = (show(as_condition(f), WIDTH) for f in _sequent(rule))
            written = f"{', '.join(given)} |- {written}" if given else written
            comment = _comment(f"{lemma.place.file}: {lemma.name}: {written}")
            yield "\n${" if given else ""
            for label, hypothesis in self._hypotheses(rule):
                yield _statement(self._assertion(label, "$e", rule, hypothesis))
            yield comment
            heading = self._assertion(self.labels[rule], "$p", rule, lemma.formula)
            yield _statement(heading, "$=", *self._proof(rule))
            yield from ["$}"] if given else []

    def _hypotheses(self, rule: Rule) -> list[tuple[str, Term]]:
        return [(f"{self.labels[rule]}-{at}", each) for at, each in enumerate(rule.hypotheses, 1)]

    def _assertion(self, label: str, keyword: str, rule: Rule, formula: Term) -> str:
        symbols = " ".join(self._symbols(hilbert.unfold(formula)))
        return f"{label} {keyword} |- {rule.item.system} {symbols}"

    def _symbols(self, formula: Term) -> Iterator[str]:
        stack: list[Term | str] = [formula]
        while stack:
            match stack.pop():
                case Term(op, (left, right)) if op in _CONNECTIVES:
                    stack += [")", right, op.value, left, "("]
                case Term() as leaf:
                    yield "False" if leaf is ZERO else self.atoms[leaf]
                case symbol:
                    yield symbol

    def _mandatory(self, rule: Rule) -> list[Term]:
        return sorted(_atoms(*map(hilbert.unfold, _sequent(rule))), key=self.order.__getitem__)

    def _proof(self, rule: Rule) -> list[str]:
        steps, cites = cast(Proof, rule.proof)
        system, hypotheses = rule.item.system, self._hypotheses(rule)
        formulas = {step.number: hilbert.unfold(step.formula) for step in steps}
        graph: dict[Hashable, _Inference] = {"system": _Inference(f"system-{system}")}
        for step in steps:
            stated = formulas[step.number]
            if step.premises:
                minor, major = step.premises
                if formulas[major] is not Term(Op.RESIDUUM, (formulas[minor], stated)):
                    minor, major = major, minor
                keys = ("system", formulas[minor], stated, minor, major)
                graph[step.number] = _Inference("modus-ponens", keys)
                continue
            if isinstance(cited := cites[step.rule], Term):
                graph[step.number] = _Inference(hypotheses[rule.hypotheses.index(cited)][0])
                continue
            under = hilbert.align(hilbert.unfold(cited.item.formula), stated, hilbert.NotAnInstance)
            parts = tuple(under[atom] for atom in self._mandatory(cited))
            inference = _Inference(self.labels[cited], parts)
            systems = hilbert.SYSTEMS[system]
            for weaker, stronger in pairwise(systems[systems.index(cited.item.system) :]):
                graph[step.number, weaker] = inference
                inference = _Inference(f"extend-to-{stronger}", (stated, (step.number, weaker)))
            graph[step.number] = inference
        graph |= {part: self._syntax(part) for part in _skeleton(*formulas.values())}
        given = [self._syntax(atom).label for atom in self._mandatory(rule)]
        return _compressed(graph, steps[-1].number, given + [label for label, _ in hypotheses])

    def _syntax(self, formula: Term) -> _Inference:
        if formula.op in _CONNECTIVES:
            return _Inference(_CONNECTIVES[formula.op], formula.args)
        return _Inference("wff-false" if formula is ZERO else f"is-wff-{self.atoms[formula]}")


def _calculus(a: str, b: str) -> Iterator[str]:
    yield f"\n{_comment('Formulas and systems.')}"
    yield "wff-false $a wff False $."
    for op, label in _CONNECTIVES.items():
        yield f"{label} $a wff ( {a} {op.value} {b} ) $."
    for system in hilbert.SYSTEMS:
        yield f"system-{system} $a system {system} $."
    yield f"\n{_comment('Modus ponens, and that each system extends a weaker one.')}"
    yield f"${{ mp-premise $e |- any-system {a} $."
    yield f"   mp-implication $e |- any-system ( {a} -> {b} ) $."
    yield f"   modus-ponens $a |- any-system {b} $. $}}"
    for *weaker, system in hilbert.SYSTEMS.values():
        for base in weaker[-1:]:
            yield f"${{ below-{system} $e |- {base} {a} $."
            yield f"   extend-to-{system} $a |- {system} {a} $. $}}"


def _sequent(rule: Rule) -> list[Term]:
    return [*rule.hypotheses, rule.item.formula]


def _formulas(rule: Rule) -> list[Term]:
    """The statement and the steps. A verifier writes each one out, however much of it is shared."""
    places = [(formula, rule.item.place) for formula in _sequent(rule)]
    places += [(step.formula, step.place) for step in rule.proof.steps] if rule.proof else []
    for formula, place in places:
        if bottom_up(hilbert.unfold(formula), _length) > MOST_SYMBOLS:
            cause = f"written out for Metamath, this has more than {MOST_SYMBOLS:,} symbols"
            raise InputError(cause, place, "state it with variables, or leave it out with -k")
    return [formula for formula, _ in places]


def _length(term: Term, operands: list[int]) -> int:
    return min(3 + sum(operands), MOST_SYMBOLS + 1) if term.op in _CONNECTIVES else 1


def _skeleton(*formulas: Term) -> list[Term]:
    return subterms(*formulas, operands=lambda term: term.args * (term.op in _CONNECTIVES))


def _atoms(*formulas: Term) -> list[Term]:
    """The variables, and the other truth values that the calculus knows nothing about."""
    return [t for t in _skeleton(*formulas) if t.op not in _CONNECTIVES and t is not ZERO]


def _compressed(graph: dict[Hashable, _Inference], goal: Hashable, given: list[str]) -> list[str]:
    """A proof in Metamath's compressed format, which writes each shared part once."""
    saved: dict[Hashable, int] = {}
    steps: list[str | int | None] = []  # A label; a saved part's number; or None: save this part.
    stack = [(goal, False)]
    while stack:
        key, ready = stack.pop()
        label, hypotheses = graph[key]
        if key in saved:
            steps.append(saved[key])
        elif not hypotheses:
            steps.append(label)
        elif ready:
            steps += [label, None]
            saved[key] = len(saved)
        else:
            stack += [(key, True), *((each, False) for each in reversed(hypotheses))]
    used = dict.fromkeys([*given, *(step for step in steps if isinstance(step, str))])
    numbers: dict[str | int, int] = {label: at for at, label in enumerate(used)}
    numbers |= {at: len(used) + at for at in saved.values()}
    letters = "".join("Z" if step is None else _letters(numbers[step]) for step in steps)
    return ["(", *list(used)[len(given) :], ")", *re.findall(".{1,76}", letters)]


def _letters(number: int) -> str:
    """A step's number from 0: the last digit is one of A to T, and the others are of U to Y."""
    number, digit = divmod(number, 20)
    letters = chr(ord("A") + digit)
    while number:
        number, digit = divmod(number - 1, 5)
        letters = chr(ord("U") + digit) + letters
    return letters


def _statement(*words: str) -> str:
    return _wrapped([*words, "$."])


def _comment(text: str) -> str:
    """Users' text cannot end a comment: `$` and all that is not printable ASCII is replaced."""
    return _wrapped(["$(", re.sub(r"[^ -#%-~]", "?", text), "$)"])


def _wrapped(words: Iterable[str]) -> str:
    text = " ".join(words)
    return fill(text, 79, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
