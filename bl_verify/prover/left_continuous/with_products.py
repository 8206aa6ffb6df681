"""The searches for the laws of a monoid and for those of products, on one linear script."""

from __future__ import annotations

from bl_verify.kernel.sequents import LEAF, Plan
from bl_verify.logic.logics import MTL
from bl_verify.prover.encodings.models import Model
from bl_verify.prover.encodings.script import Core, Script
from bl_verify.prover.encodings.shape import Shape
from bl_verify.prover.left_continuous.citations import laws_cited
from bl_verify.prover.left_continuous.monoid import Monoid
from bl_verify.prover.products.search import ProductSearch
from bl_verify.prover.routes import Encoding


def in_monoid_with_products(shape: Shape) -> Encoding:
    both, method = _BothSearches(shape), "the laws of an ordered monoid, and of products"
    return Encoding(method, both.monoid.script, [], lambda _: iter(()), both, both.plan)


class _BothSearches:
    has_cases, is_faithful, is_nonlinear = True, False, True

    def __init__(self, shape: Shape) -> None:
        self.monoid = monoid = Monoid(Script())
        self._products = ProductSearch(shape.root, MTL, monoid, logarithms=False, in_full=True)
        monoid.finish()

    def asked(self) -> list[str]:
        return list(dict.fromkeys([*self.monoid.asked(), *self._products.asked()]))

    def refine(self, model: Model) -> bool:
        truth_values = {name: model[name] for name in self.monoid.asked()}
        return self._products.refine(model) | self.monoid.refine(truth_values)

    def plan(self, core: Core) -> Plan:
        relaxation = self._products.relaxation
        needed = core([*relaxation.stated.values(), *self.monoid.cited])
        *of_products, _ = relaxation.plan(lambda _: needed)
        return *of_products, *laws_cited(relaxation, self.monoid, needed), LEAF
