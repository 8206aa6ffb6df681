"""A term of a proof, as the claim's author would write it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.laws.structure import is_evident
from bl_verify.language.calls import names_of, spelled
from bl_verify.language.printer import show
from bl_verify.logic.binders import BINDERS, is_closed
from bl_verify.logic.folds import POWER_NAMES, is_simple_fold
from bl_verify.logic.items import DefCall
from bl_verify.logic.populations import outside_averages
from bl_verify.logic.sizes import Sizes
from bl_verify.logic.terms import (
    ALWAYS,
    COMPARISONS,
    NEVER,
    ONE,
    ZERO,
    Op,
    Term,
    apply,
    bottom_up,
    conjuncts,
    const,
    substitute,
    subterms,
    var,
)
from bl_verify.logic.variables import WHOLES

_WIDTH = 400
_WORD, _CHAIN = re.compile(r"[\w']+"), re.compile(r"(?<![^ (])(\d+) <= ([a-z]) and \2 <= ")
_OPPOSITE = {Op.LE: Op.GT, Op.LT: Op.GE, Op.GE: Op.LT, Op.GT: Op.LE, Op.EQ: Op.NE, Op.NE: Op.EQ}


def tidied(root: Term) -> Term:
    """With the same value, and without the signs and zeros that a search leaves in it."""

    def step(term: Term, args: list[Term]) -> Term:
        return _tidy(apply(term.op, *args, value=term.value)) if args else term

    return bottom_up(root, step, outside_averages)


def _tidy(term: Term) -> Term:
    match term:
        case Term(Op.SUB | Op.ADD, (x, y)) if y is ZERO:
            return x
        case Term(Op.IFF | Op.AND, (x, y)) if y is ALWAYS:
            return x
        case Term(Op.IFF, (x, y)) if y is NEVER:
            return _tidy(apply(Op.NOT, x))
        case Term(Op.SUB, (x, y)) if x is ZERO:
            return _tidy(apply(Op.NEG, y))
        case Term(Op.SUB | Op.ADD, (x, Term(Op.NEG, (y,)))):
            return apply(Op.ADD if term.op is Op.SUB else Op.SUB, x, y)
        case Term(Op.ADD, (x, Term(Op.CONST, _, c))) if c < 0:
            return apply(Op.SUB, x, const(-c))
        case Term(Op.ADD, (Term(Op.NEG, (y,)), x)):
            return apply(Op.SUB, x, y)
        case Term(Op.NEG, (Term(Op.SUB, (x, y)),)):
            return _tidy(apply(Op.SUB, y, x))
        case Term(Op.NEG, (Term(Op.NEG, (x,)),)):
            return x
        case Term(Op.MUL, (Term(Op.CONST, _, c), x)) if c * c == 1:
            return x if c > 0 else _tidy(apply(Op.NEG, x))
        case Term(Op.MUL, (x, y)) if y is ONE:
            return x
        case Term(Op.MUL, (x, Term(Op.NEG, (y,)))) | Term(Op.MUL, (Term(Op.NEG, (x,)), y)):
            return apply(Op.NEG, apply(Op.MUL, x, y))
        case Term(Op.IMPLIES, (premise, x)) if premise is ALWAYS:
            return x
        case Term(Op.NOT, (Term(Op.NOT, (x,)),)):
            return x
        case Term(Op.NOT, (x,)) if x.op in COMPARISONS:
            return apply(_OPPOSITE[x.op], *x.args)
        case Term(Op.NOT, (Term(Op.HOLDS, (x,)),)):
            return apply(Op.LT, x, ONE)
        case Term(op, (zero, Term(Op.SUB, (x, y)))) if op in COMPARISONS and zero is ZERO:
            return apply(op, y, x)
        case Term(op, (zero, Term(Op.NEG, (x,)))) if op in COMPARISONS and zero is ZERO:
            return apply(op, x, ZERO)
        case Term(Op.FOLD, (first, _, filter, body), binder) if binder.op in (Op.MUL, Op.TNORM):
            if first is ONE and filter is ALWAYS and is_closed(body):
                return Term(Op.FOLD, term.args, binder._replace(names=POWER_NAMES))
    return term


def _letters(first: str) -> Iterator[str]:
    return (letter + "'" * primes for primes in count() for letter in first)


class Phrases:
    """A definition keeps its name. A variable that a proof brings in gets a letter."""

    def __init__(
        self, calls: Iterable[DefCall], sizes: Sizes | None, terms: Sequence[Term]
    ) -> None:
        named = sizes.names_at(None) if sizes else {}
        self._new = {size: var(name, WHOLES) for name, size in named.items()}
        calls = list(calls)
        self._taken = {*named, *(call.name for call in calls)}
        self._taken |= {x.value.family for x in subterms(*terms) if x.op in (Op.VAR, Op.ELEMENT)}
        self._forms = forms = NormalForms(sizes.least if sizes else ())
        binders = (x for x in subterms(*terms) if x.op in BINDERS and is_closed(x))
        self._as_written = {forms.normal(term): term for term in binders}
        own = names_of(spelled(calls, {call.term for call in calls}))
        self._names = {self._plain(forms.normal(term)): name for term, name in own.items()}
        self._names |= {self._plain(term): name for term, name in own.items()}

    def index(self, taken: Iterable[Term] = ()) -> Term:
        """For a sum of the explanation's own."""
        used = {*self._taken, *(each.value.name for each in taken)}
        return var(next(x for x in _letters("ijh") if x not in used), WHOLES)

    def _plain(self, root: Term) -> Term:
        for term in subterms(root):
            if self.is_new(term) and term not in self._new:
                letters = _letters("klpq" if term.range is WHOLES else "ZWV")
                self._taken.add(name := next(x for x in letters if x not in self._taken))
                self._new[term] = var(name, term.value.range)
        idle = {x: x.args[-1] for x in subterms(root) if self._is_idle(x)}
        return tidied(substitute(substitute(root, idle | self._as_written), self._new))

    def _is_idle(self, term: Term) -> bool:
        """Whether it is a `forall` whose index is not used."""
        is_a_forall = is_simple_fold(term) and term.value.op is Op.AND
        return (
            is_a_forall
            and all(map(is_closed, term.args))
            and self.is_evident(apply(Op.LE, *term.args[:2]))
        )

    def is_evident(self, condition: Term) -> bool:
        return all(is_evident(part, self._forms) for part in conjuncts(condition))

    def is_new(self, term: Term) -> bool:
        return bool(term.range and term.value.name.startswith("$"))

    def __call__(self, term: Term) -> str:
        text = _CHAIN.sub(r"\1 <= \2 <= ", show(self._plain(term), _WIDTH, self._names))
        words = {*_WORD.findall(text), *self._taken}
        spare = (letter for letter in "jhg" if letter not in words)
        inner = dict(
            zip((x for x in ("i'", "i''") if x in words - self._taken), spare, strict=False)
        )
        return _WORD.sub(lambda word: inner.get(word[0], word[0]), text)

    def factor(self, term: Term) -> str:
        """In brackets, if a product would need them."""
        text = self(Term(Op.MUL, (var("_"), term)))
        return text.removeprefix("_ * ") if text != "_" else "1"


def listed(texts: Sequence[str], last: str = "and") -> str:
    """Formulas, as a list in a sentence."""
    *most, final = (f"`{text}`" for text in texts)
    return f"{', '.join(most)} {last} {final}" if most else final
