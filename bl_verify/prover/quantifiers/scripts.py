"""A normal form in one t-norm as a script with quantifiers, which is exact.

Each part with no quantifier has the usual exact encoding, whose unknowns are bound around it.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import Any

from bl_verify.kernel.laws.connectives import normalised
from bl_verify.kernel.laws.first_order import having_quantifiers
from bl_verify.logic.logics import GODEL, OneTNorm
from bl_verify.logic.quantifiers import Quantified, fresh_variables
from bl_verify.logic.terms import Op, Term, all_of, apply, chain, const, has_a_value, subterms
from bl_verify.logic.variables import UNIT_INTERVAL
from bl_verify.prover.encodings.encoder import Encoder
from bl_verify.prover.encodings.expressions import read_expressions, show_expression
from bl_verify.prover.encodings.levels import Levels
from bl_verify.prover.encodings.models import Model, Witness
from bl_verify.prover.encodings.script import Script, call
from bl_verify.prover.encodings.shape import Shape
from bl_verify.prover.routes import Encoding, in_reals


def quantified_script(root: Term, tnorm: OneTNorm) -> Encoding:
    writer = _Formulas([x for x in subterms(root) if x.range], tnorm)
    return writer.encoding(writer.formula(root, is_universal=False))


def in_some_and_in_no_tnorm(possible: Term, impossible: Term, shared: list[Term]) -> Encoding:
    """Values of `shared` at which one condition has a solution in BL, and the other has none."""
    writer = _Formulas(shared, GODEL)
    # Meeting arithmetic gives each of them a real, and levels and costs are exact with it.
    viewed = [apply(Op.LE, x, const(2)) for x in shared if x.range is UNIT_INTERVAL]
    shapes = (Shape(normalised(all_of([*viewed, each]))) for each in (possible, impossible))
    some, none = (writer.closure(Encoder(x, Levels(Script()), bounds=False)) for x in shapes)
    return writer.encoding(f"(and {some} (not {none}))")


def somewhere_and_nowhere(
    possible: Term, impossible: Term, shared: list[Term], tnorm: OneTNorm
) -> Encoding:
    """The same in one t-norm. Unlike a `forall` of the language, it takes real variables."""
    writer = _Formulas(shared, tnorm)
    some, none = map(writer.plain, (possible, impossible))
    return writer.encoding(f"(and {some} (not {none}))")


class _Formulas:
    def __init__(self, free: list[Term], tnorm: OneTNorm) -> None:
        self.script, self._tnorm, self._labels = Script(), tnorm, count()
        self.script.quantified = True
        self.names = {x: self.script.declare_in(x.value.range) for x in free}
        self._wanted = {x.value.name: name for x, name in self.names.items() if has_a_value(x)}

    def encoding(self, formula: str) -> Encoding:
        def witnesses(model: Model) -> Iterator[Witness]:
            yield Witness(self._tnorm, {x: model[name] for x, name in self._wanted.items()})

        self.script.require(formula)
        method = f"{'nonlinear' if self.script.nonlinear else 'linear'} arithmetic with quantifiers"
        return Encoding(method, self.script, list(self._wanted.values()), witnesses)

    def formula(self, root: Term, *, is_universal: bool) -> str:
        """`is_universal` is the kind of the nearest quantifier, which new unknowns then share."""
        if root.op is Op.QUANTIFIED:
            return self._quantifier(root)
        mixed = having_quantifiers(root)
        if root not in mixed:
            if is_universal:
                return f"(not {self.plain(apply(Op.NOT, root))})"
            return self.plain(root)
        links = subterms(root, operands=lambda t: t.args if t.op is root.op and t in mixed else ())
        parts = [t for t in links if t in mixed and t.op is not root.op]
        if plain := [t for t in links if t not in mixed]:
            parts.append(chain(root.op, plain))
        return call(root.op.value, (self.formula(t, is_universal=is_universal) for t in parts))

    def _quantifier(self, term: Term) -> str:
        op, bound, body, _ = Quantified.of(term, fresh_variables(term))
        names = [f"q{next(self._labels)}" for _ in bound]
        self.names.update(zip(bound, names, strict=True))
        inner = self.formula(body, is_universal=op is Op.AND)
        inside = call("and", (f"(<= 0.0 {name} 1.0)" for name in names))
        word, join = ("forall", "=>") if op is Op.AND else ("exists", "and")
        return f"({word} ({_sorted(names)}) ({join} {inside} {inner}))"

    def plain(self, condition: Term) -> str:
        return self.closure(in_reals(Shape(normalised(condition)), self._tnorm, bounds=False))

    def closure(self, encoder: Encoder[Any]) -> str:
        """That the script has a model, given the variables that have names here."""
        self.script.nonlinear |= encoder.script.nonlinear
        new = {name: self.names[x] for x, name in encoder.reals.items() if x in self.names}
        unknowns, lets, asserted = [], [], []
        for command in read_expressions(str(encoder.script))[1:]:
            if command[0] == "assert":
                asserted.append(_renamed(command[1], new))
            elif command[1] not in new:
                new[command[1]] = name = f"u{next(self._labels)}"
                if command[0] == "declare-const":
                    unknowns.append(name)
                else:
                    lets.append(f"(let (({name} {_renamed(command[-1], new)})) ")
        body = f"{''.join(lets)}{call('and', asserted)}{')' * len(lets)}"
        return f"(exists ({_sorted(unknowns)}) {body})" if unknowns else body


def _renamed(tree: str | list[object], new: dict[str, str]) -> str:
    words = show_expression(tree).replace("(", "( ").replace(")", " )").split()
    return " ".join(new.get(word, word) for word in words).replace("( ", "(").replace(" )", ")")


def _sorted(names: list[str]) -> str:
    return " ".join(f"({name} Real)" for name in names)
