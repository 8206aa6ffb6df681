"""The things to check, with definitions expanded: what a file or a command line says."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from bl_verify.base.errors import Place
from bl_verify.logic.logics import DefinedTNorm, Logic
from bl_verify.logic.sizes import Size, Sizes
from bl_verify.logic.terms import Term


class Goal(NamedTuple):
    """A `show`, a `have`, or one link of a `calc` chain; `link` counts from 1 within its chain.

    A `have` is a `step`, which counts from 1 too, and comes `after` so many uses of other claims.
    """

    condition: Term
    line: int | None = None
    link: int | None = None
    step: int | None = None
    after: int = 0

    @property
    def label(self) -> str:
        """What a message about it starts with."""
        return f"step {self.step}: " if self.step else f"link {self.link}: " if self.link else ""


class Statement(NamedTuple):
    """Wherever the assumptions hold, so does each goal. It was expanded for this `size`.

    For each claim that it uses, `needs` has what must be shown, and `facts` what is then known.
    """

    assumptions: tuple[Term, ...]
    goals: tuple[Goal, ...]
    size: Size = ()
    needs: tuple[Term, ...] = ()
    facts: tuple[Term, ...] = ()

    @property
    def steps(self) -> tuple[Goal, ...]:
        return tuple(goal for goal in self.goals if goal.step)

    @property
    def conclusions(self) -> tuple[Goal, ...]:
        return tuple(goal for goal in self.goals if not goal.step)


class DefCall(NamedTuple):
    """A `def` as it was called, in the statement for one `size`, and what that expands to.

    An argument is text where it is the name of a family or of the size. If it `is_member` of a
    derived family, the arguments are indices.
    """

    name: str
    arguments: tuple[Term | str, ...]
    term: Term
    size: Size = ()
    is_member: bool = False


@dataclass(frozen=True)
class Claim:
    """A `claim`, or a `refute`, which passes on a counterexample. `place` is None outside files.

    There is one statement for each size; an unbounded claim has its first few. `general` is the
    statement for an unknown size, or the reason why there is none. With no sizes, it is the
    statement with its long folds left as they are, if it has any.
    """

    name: str
    place: Place | None
    logics: tuple[Logic, ...]
    statements: tuple[Statement, ...]
    refute: bool = False
    sizes: Sizes | None = None
    general: Statement | str | None = None
    places: dict[Term, Place] = field(default_factory=dict, repr=False)
    uses: tuple[Claim, ...] = field(default=(), repr=False)
    # How long the longest chain of uses from here is.
    depth: int = 0
    calls: tuple[DefCall, ...] = field(default=(), repr=False)
    # The verdict in each logic that it has been decided in, for the claims that use it.
    verdicts: dict[Logic, str] = field(default_factory=dict, repr=False, compare=False)


FairnessKind = Literal["factor", "imbalance", "bias"]
Against = Literal["highest", "furthest", "rest"]


@dataclass(frozen=True)
class Fairness:
    """A fairness definition, and the verdict that is expected of it, if any.

    With `sizes`, its terms speak of an unknown size. `against` is whom an audit must compare each
    group with, where the definition says so. It has no bearing on what is proved.
    """

    name: str
    place: Place | None
    logics: tuple[Logic, ...]
    kind: FairnessKind
    expression: Term
    membership: Term
    discrimination: Term
    assumptions: tuple[Term, ...] = ()
    expect: str | None = None
    places: dict[Term, Place] = field(default_factory=dict, repr=False)
    sizes: Sizes | None = None
    against: Against | None = None
    # Whether it is an item of the shipped library.
    shipped: bool = False
    calls: tuple[DefCall, ...] = field(default=(), repr=False)


class ProofStep(NamedTuple):
    """`rule` is `mp`, or names an axiom or a lemma; `premises` number the steps it is given."""

    number: int
    formula: Term
    rule: str
    premises: tuple[int, ...]
    place: Place


@dataclass(frozen=True)
class Axiom:
    """An axiom scheme. `system` is MTL, BL, Godel, Product or Lukasiewicz."""

    name: str
    place: Place
    system: str
    formula: Term


@dataclass(frozen=True)
class Lemma:
    """With `hypotheses`, it is a derived rule: if they are provable, so is the formula."""

    name: str
    place: Place
    system: str
    formula: Term
    steps: tuple[ProofStep, ...]
    hypotheses: tuple[Term, ...] = ()


@dataclass(frozen=True)
class TNormItem:
    """A `tnorm`. With parameters, `logics` has those of its instances that its file uses."""

    name: str
    place: Place
    logics: tuple[DefinedTNorm, ...]


Item = Claim | Fairness | Axiom | Lemma | TNormItem
