"""The rules that take a goal apart, and induction."""

from __future__ import annotations

from bl_verify.kernel.laws.folds import ends, member, over, require_indices
from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import Sequent, at_most, implies, rule
from bl_verify.logic.binders import outermost
from bl_verify.logic.folds import UNITS, Fold, IndexRange, is_simple_fold, is_whole, written_out
from bl_verify.logic.quantifiers import Quantified
from bl_verify.logic.terms import ALWAYS, ONE, Op, Term, apply, substitute, subterms
from bl_verify.logic.variables import UNIT_INTERVAL, WHOLES


def halves(condition: Term) -> tuple[Term, ...]:
    """Two conditions that together say the same, if there are such."""
    match condition:
        case Term(Op.AND, both):
            return both
        case Term(Op.IFF, (p, q)):
            return implies(p, q), implies(q, p)
        case Term(Op.EQ, (x, y)):
            return apply(Op.LE, x, y), apply(Op.GE, x, y)
        case Term(Op.GE | Op.GT as op, (x, y)):
            return halves(apply(Op.LE if op is Op.GE else Op.LT, y, x))
        case Term(Op.LE | Op.LT as op, (Term(Op.ABS, (x,)), high)):
            return apply(op, x, high), apply(op, apply(Op.NEG, x), high)
        case Term(Op.LE | Op.LT as op, (low, Term(Op.BIRESIDUUM, (x, y)))):
            return tuple(apply(op, low, apply(Op.RESIDUUM, *pair)) for pair in ((x, y), (y, x)))
        case Term(Op.LE | Op.LT as op, (Term(Op.WEAK_NOT, (Term(Op.BIRESIDUUM) as same,)), high)):
            return halves(apply(op, apply(Op.SUB, ONE, high), same))
    return ()


@rule
def both(sequent: Sequent) -> list[Sequent]:
    """Show one half of the goal, and then the other."""
    first, second = halves(sequent.goal)
    return [sequent._replace(goal=first), sequent.knowing(first)._replace(goal=second)]


@rule
def given(sequent: Sequent, *premises: Term) -> list[Sequent]:
    """Use only these premises, or halves of premises."""
    known = {*subterms(*sequent.premises, operands=halves)}
    require(known.issuperset(premises), "this is no premise")
    return [sequent._replace(premises=premises)]


@rule
def for_any(sequent: Sequent, *variables: Term) -> list[Sequent]:
    """Show a `forall` at new variables."""
    goal, normal = sequent.goal, sequent.forms.normal
    require(goal.value.op is Op.AND, "this is no `forall`")
    require(len(variables) == len(goal.value.names), "it has another number of variables")
    sequent.require_new(WHOLES if goal.op is Op.FOLD else UNIT_INTERVAL, variables)
    if goal.op is Op.FOLD:
        fold = Fold.of(goal, variables)
        return [sequent.knowing(normal(fold.domain))._replace(goal=normal(fold.body))]
    return [sequent._replace(goal=normal(Quantified.of(goal, variables).body))]


@rule
def suppose(sequent: Sequent) -> list[Sequent]:
    """Show the second part of an `implies` from the first, or that of an `or` from its denial."""
    require(sequent.goal.op in (Op.IMPLIES, Op.OR), "this is no `implies` or `or`")
    first, second = sequent.goal.args
    premise = first if sequent.goal.op is Op.IMPLIES else apply(Op.NOT, first)
    return [sequent.knowing(premise)._replace(goal=second)]


@rule
def either(sequent: Sequent, condition: Term) -> list[Sequent]:
    """Show the goal where the condition holds, and where it does not."""
    require(condition.is_condition, "this is no condition")
    return [sequent.knowing(condition), sequent.knowing(apply(Op.NOT, condition))]


@rule
def cut(sequent: Sequent, condition: Term) -> list[Sequent]:
    """Show the condition, and then the goal with its help."""
    require(condition.is_condition, "this is no condition")
    return [sequent._replace(goal=condition), sequent.knowing(condition)]


def conclusion_of(condition: Term) -> Term:
    """A part of the condition that is enough for the whole."""
    while condition.op in (Op.IMPLIES, Op.OR) or (
        condition.op is Op.FOLD and condition.value.op is Op.AND
    ):
        condition = condition.args[-1]
    return condition


def is_evident(goal: Term, forms: NormalForms) -> bool:
    """That a range such as 1..n is not empty, say, or that n is not 0."""
    match conclusion_of(goal):
        case Term(Op.LE, (low, high)):
            least = 0
        case Term(Op.NE, (high, low)):
            least = 1
        case Term(Op.AND, parts):
            return all(is_evident(part, forms) for part in parts)
        case other:
            return other is ALWAYS
    is_on_indices = is_whole(low) and is_whole(high)
    return is_on_indices and forms.is_at_least(forms.difference(high, low), least)


@rule
def evident(sequent: Sequent) -> list[Sequent]:
    require(is_evident(sequent.goal, sequent.forms), "this is not evident")
    return []


@rule
def induction(
    sequent: Sequent, condition: Term, counter: Term, start: Term, end: Term
) -> list[Sequent]:
    """From C(a), and from C(k) giving C(k + 1) for a <= k < e, C holds from a to e.

    All else is held fixed, the size included.
    """
    require(condition.is_condition, "only a condition is proved by induction")
    require_indices(start, end)
    sequent.require_new(WHOLES, [counter], start, end)
    forms, reached = sequent.forms, at_most(start, end)
    following = forms.plus(counter, 1)
    base, step, last = (
        forms.canonical(substitute(condition, {counter: x})) for x in (start, following, end)
    )
    within = at_most(start, counter), at_most(following, end)
    throughout = Fold(Op.AND, (IndexRange(counter, start, end),), condition).closed()
    return [
        sequent.knowing(reached)._replace(goal=base),
        sequent.knowing(*within, condition)._replace(goal=step),
        sequent.knowing(throughout, implies(reached, last)),
    ]


@rule
def specialise(sequent: Sequent, premise: Term, *indices: Term) -> list[Sequent]:
    """A premise that is a `forall` holds at these indices, if they are in its range."""
    require(premise in sequent.premises, "this is no premise")
    require(premise.op is Op.FOLD and premise.value.op is Op.AND, "this is no `forall`")
    require(len(indices) == len(premise.value.names), "it has another number of indices")
    require_indices(*indices)
    fold = Fold.of(premise, indices)
    return [sequent.knowing(sequent.forms.canonical(implies(fold.domain, fold.body)))]


@rule
def write_out(sequent: Sequent, longest: Term) -> list[Sequent]:
    """Write out the goal's folds whose ranges are known, and not longer than this."""
    goal = written_out(sequent.goal, int(longest.value))
    return [sequent._replace(goal=sequent.forms.canonical(goal))]


@rule
def peel(sequent: Sequent, start: Term, counter: Term, *premises: Term) -> list[Sequent]:
    """Take the last member off each fold that must have one, since the counter is past its start.

    That is done in these premises, or with none in the goal.
    """
    require({at_most(start, counter), *premises} <= {*sequent.premises}, "this is no premise")
    require(start.op is Op.CONST and counter.range is WHOLES, "this is no counter and its start")
    forms = sequent.forms

    def peeled(root: Term) -> Term:
        new = {}
        for term in filter(is_simple_fold, subterms(root, operands=outermost)):
            first, last = ends(term)
            lead = forms.offset(forms.difference(last, first), counter)
            if lead is not None and start.value + lead >= (term.value.op not in UNITS):
                before = over(term, first, forms.plus(last, -1))
                new[term] = apply(term.value.op, before, member(Fold.of(term, [last])))
        return forms.canonical(substitute(root, new))

    if premises:
        return [sequent.knowing(*map(peeled, premises))]
    return [sequent._replace(goal=peeled(sequent.goal))]
