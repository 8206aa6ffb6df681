"""From a checked tree to a term: definitions and folds are expanded, and kinds are checked."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from functools import cache
from itertools import chain, count, repeat
from typing import Any, TypeVar, cast

from bl_verify.base import limits
from bl_verify.base.errors import InputError, Place
from bl_verify.language.averages import average_of, operands_of, require_impersonal
from bl_verify.language.calls import CallLog, as_written
from bl_verify.language.derived import at_natural_indices
from bl_verify.language.foresight import has_too_many_members
from bl_verify.language.indices import check_indices
from bl_verify.language.members import Members, is_on_indices, split, written_conjuncts
from bl_verify.language.parser import AVERAGE_NAMES, Node, number_of, place_of
from bl_verify.language.scope import (
    EXTREMES,
    FOLDS,
    Binding,
    Clash,
    Definition,
    Family,
    NamedBias,
    Scope,
    body_of,
    bounds_of,
    scopes_within,
)
from bl_verify.logic.biases import bias_of
from bl_verify.logic.binders import rebuilt
from bl_verify.logic.folds import (
    POWER_NAMES,
    UNITS,
    Fold,
    IndexRange,
    NotInductive,
    is_whole,
    truth_of,
)
from bl_verify.logic.instances import element
from bl_verify.logic.items import DefCall, Fairness
from bl_verify.logic.operations import BY_SPELLING
from bl_verify.logic.quantifiers import Quantified
from bl_verify.logic.terms import (
    ALWAYS,
    BOOLEAN,
    ON_TRUTH_VALUES,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    as_condition,
    bottom_up,
    const,
    disjunction,
    f_gen,
    is_plainly_unit,
    subterms,
    var,
    variables,
    whole_value,
)
from bl_verify.logic.variables import UNIT_INTERVAL, WHOLES

_SYNONYMS = {
    **dict.fromkeys("⋆⊗", "&"),
    **dict.fromkeys("→⇒", "->"),
    **dict.fromkeys("↔⇔", "<->"),
    **dict.fromkeys("·×", "*"),
    "∧": "/\\",
    "∨": "\\/",
    "¬": "!",
    "∼": "~",
    "−": "-",
    "≠": "!=",
    "≤": "<=",
    "≥": ">=",
    "==": "=",
}
_ON_CONDITIONS = {
    Op.TNORM: "and",
    Op.MEET: "and",
    Op.JOIN: "or",
    Op.RESIDUUM: "implies",
    Op.BIRESIDUUM: "iff",
    Op.STRONG_NOT: "not",
    Op.WEAK_NOT: "not",
}
_DISJUNCTIONS = ("|", "⊕")
# A local name that nobody can type. The outermost quantifier binds the variables of all inside it.
_IN_A_QUANTIFIER = "#"
_QUANTIFIERS = {"forall": Op.AND, "∀": Op.AND, "exists": Op.OR, "∃": Op.OR}
_BOUND = "#bound"
_LONG_FOLD = 5

T = TypeVar("T")
Local = dict[str, Binding]
# A step asks for a subtree's term by yielding it, so that deep trees need no Python recursion.
Steps = Generator[tuple[Node, Scope, Local], Term, T]
Step = Steps[Term]


@cache
def operator(sign: str) -> Op:
    return BY_SPELLING[_SYNONYMS.get(sign, sign)]


class Expander:
    """Expands the expressions of one item, within one budget.

    `places` says where each operand that might leave its operation's domain was written.
    If it `takes_biases`, a `fairness` item's name expands to a stand-in, which `named` explains.
    """

    def __init__(self, scope: Scope, *, takes_biases: bool = False) -> None:
        self.scope, self._takes_biases = scope, takes_biases
        self.named: dict[Term, tuple[Fairness, Place]] = {}
        self.places: dict[Term, Place] = {}
        self.log = CallLog()
        self._given: Local = {}
        self._calls: dict[tuple[Definition, tuple[Binding, ...]], Term] = {}
        self._indices = count()
        self._ranges: dict[Term, IndexRange] = {}
        self._arities: dict[str, int] = {}
        self._checked: set[Node] = set()
        self.long_folds: set[int] = set()  # Their lengths.
        self.keeps_long_folds = False
        self._operations = count()
        self._has_met_people = False

    def keep_long_folds(self) -> None:
        """From now on, a long fold is not written out, nor a power of the same length."""
        self.keeps_long_folds = True
        self._calls.clear()

    def term(self, root: Node, scope: Scope, local: Local) -> Term:
        return self._impersonal(self.for_a_person(root, scope, local), root, scope)

    def _impersonal(self, term: Term, root: Node, scope: Scope) -> Term:
        if self._has_met_people:
            require_impersonal(term, root, scope)
        return term

    def for_a_person(self, root: Node, scope: Scope, local: Local) -> Term:
        """It may have an event or a random variable outside `Pr` and `mean`."""
        scope.uses(root, local)
        self._given = local
        return self._run(self._step(root, scope, local), root, scope)

    def member(self, family: Definition, indices: Sequence[Term], name: Node) -> Term:
        """A derived family, which was given by this `name`, at some indices."""
        step = self._call(family, tuple(indices), name, self.scope)
        term = self._impersonal(self._run(step, name, self.scope), name, self.scope)
        return self._operand(Op.E_INF, term, name, self.scope)

    def members(self, use: Node, local: Local) -> Members:
        """What the ranges of a `using` run through."""
        values = [setting.children[1] for setting in use.all("setting")]
        for part, bound in scopes_within(use):
            if part not in values:
                self.scope.uses(part, local | {name: var(name) for name in bound})
        return self._run(self._members(use, self.scope, local), use, self.scope)

    def spent(self) -> int:
        """About how many operations it has expanded."""
        return next(self._operations)

    def spend_on(self, terms: Sequence[Term], node: Node) -> None:
        """Count the operations of terms that were made elsewhere."""
        for _ in subterms(*terms):
            self._spend(node, self.scope)

    def _run(self, first: Steps[T], root: Node, scope: Scope) -> T:
        self.log.begin()
        stack: list[Steps[Any]] = [first]
        result: Term | None = None
        while True:
            try:
                wanted = next(stack[-1]) if result is None else stack[-1].send(result)
            except StopIteration as done:
                stack.pop()
                if not stack:
                    self.log.end()
                    return cast(T, done.value)
                result = done.value
                continue
            self._spend(root, scope)
            stack.append(self._step(*wanted))
            result = None

    def _spend(self, root: Node, scope: Scope) -> None:
        if next(self._operations) >= limits.EXPANSION:
            raise _too_many_operations(root, scope)
        if next(scope.operations) >= limits.FILE_EXPANSION:
            cause = f"the file expands past the limit of {limits.FILE_EXPANSION:,} operations here"
            raise scope.error(cause, root, "split it into several files")

    def formula(self, root: Node, scope: Scope, local: Local) -> Term:
        return _formula(self.term(root, scope, local), root, scope)

    def truth_value(self, root: Node, scope: Scope, local: Local) -> Term:
        """A formula that will have to lie in [0,1]."""
        return self._operand(Op.E_INF, self.term(root, scope, local), root, scope)

    def defined(self, name: str) -> Term | None:
        """The value of the item's scope's `def name = …`, if it has one."""
        found = self.scope.names.get(name)
        if isinstance(found, Clash):
            raise found.error(
                name, Place(self.scope.source.name) if self.scope.source.name else None
            )
        if isinstance(found, Definition) and not found.parameters:
            return self.truth_value(found.body, found.scope, {})
        return None

    def _step(self, node: Node, scope: Scope, local: Local) -> Step:
        node = scope.as_meant(node, local) if node.kind == "call" else node
        parts = node.children
        match node.kind:
            case "number":
                return const(number_of(node, scope.source))
            case "truth":
                return ONE if node.word in ("True", "⊤") else ZERO
            case "group":
                return (yield parts[0], scope, local)
            case "name":
                binding = scope.value(node, local)
                if isinstance(binding, NamedBias):
                    return self._stand_in(binding, node, scope, local)
                if isinstance(binding, Term):
                    self._has_met_people |= bool(binding.range and binding.range.is_personal)
                    return binding
                return (yield from self._call(binding, (), node, scope))
            case "index":
                indices = []
                for part in parts[1:]:
                    indices.append(whole((yield part, scope, local), "an index", part, scope))
                if isinstance(family := scope.indexed(node, local), Definition):
                    member = yield from self._call(family, tuple(indices), node, scope)
                    return at_natural_indices(member, indices, self._ranges)
                self._has_met_people |= family.range.is_personal
                return element(family.name, indices, family.range)
            case "power":
                return (yield from self._power(node, scope, local))
            case "fold" | "quantified" if bounds_of(node)[0][1]:
                return (yield from self._fold(node, scope, local))
            case "fold" | "quantified":
                return (yield from self._quantified(node, scope, local))
            case "call" if isinstance(function := scope.callee(node, local), Family):
                self._require_one_arity(function.name, node, scope)
                arguments = []
                for part in parts[1:]:
                    arguments.append(
                        self._operand(Op.CALL, (yield part, scope, local), part, scope)
                    )
                return apply(Op.CALL, *arguments, value=function.name)
            case "call" if isinstance(callee := scope.callee(node, local), Definition):
                bindings: list[Binding] = []
                for parameter, part in zip(callee.parameters, parts[1:], strict=True):
                    if parameter.is_family:
                        bindings.append(scope.family(part, local, parameter.shape))
                    else:
                        bindings.append((yield part, scope, local))
                return (yield from self._call(callee, tuple(bindings), node, scope))
            case "call" if parts[0].word in AVERAGE_NAMES:
                return (yield from self._average(node, scope, local))
        operands = parts[1:] if node.kind == "call" else parts
        operands = operands[::2] if node.kind == "comparison" else operands
        terms = []
        for operand in operands:
            terms.append((yield operand, scope, local))
        return self._combine(node, list(zip(terms, operands, strict=True)), scope)

    def _average(self, call: Node, scope: Scope, local: Local) -> Step:
        if not self._takes_biases:
            cause = f"`{call.children[0].word}` cannot stand here"
            raise scope.error(cause, call, "only claims and `fairness` items speak of people")
        terms = []
        for operand in chain(*operands_of(call)):
            terms.append((yield operand, scope, local))
        term = average_of(call, terms, scope)
        self.places.setdefault(term, place_of(call, scope.source))
        return term

    def _stand_in(self, bias: NamedBias, name: Node, scope: Scope, local: Local) -> Term:
        if not self._takes_biases:
            cause = f"`{name.word}` is a `fairness` item, which cannot stand here"
            raise scope.error(cause, name, "write its bias as a `def`")
        if bias.item is None:
            cause = f"the `fairness` item `{name.word}` does not come before this item"
            raise scope.error(cause, name, "an item can name only earlier ones; move it up")
        if bias.item.sizes:
            cause = f"`{name.word}` is stated for several sizes, so it has no one bias"
            raise scope.error(cause, name, "write its bias as a `def` with the size as a parameter")
        bound = [x for x, to in local.items() if isinstance(to, Term) and _is_bound(to)]
        own = ["S", "E", *variables(bias_of(bias.item))] if bound else []
        if word := next((each for each in bound if each in own), None):
            cause = f"`{name.word}` has its own `{word}`, which the quantifier does not bind"
            hint = f"write the bias as a `def` with `{word}` as a parameter, or bind another name"
            raise scope.error(cause, name, hint)
        stand_in = var(f"#bias{id(bias)}")
        self.named.setdefault(stand_in, (bias.item, place_of(name, scope.source)))
        return stand_in

    def _combine(self, node: Node, operands: list[tuple[Term, Node]], scope: Scope) -> Term:
        terms = [term for term, _ in operands]
        match node.kind:
            case "conditional":
                test, *branches = terms
                if any(branch.is_condition for branch in branches):
                    branches = [as_condition(branch) for branch in branches]
                return apply(Op.IF, as_condition(test), *branches)
            case "comparison":
                return all_of(
                    self._apply(operator(relation.word), operands[at : at + 2], scope)
                    for at, relation in enumerate(node.children[1::2])
                )
            case "call" if node.children[0].word == "F_gen":
                return f_gen(*self._apply(Op.E_INF, operands, scope).args)
            case "call":
                return self._apply(BY_SPELLING[node.children[0].word], operands, scope)
        if node.word in _DISJUNCTIONS:
            return disjunction(*self._apply(Op.TNORM, operands, scope).args)
        op = operator(node.word)
        if op in BOOLEAN:
            return apply(op, *map(as_condition, terms))
        return self._apply(Op.NEG if len(terms) == 1 and op is Op.SUB else op, operands, scope)

    def _apply(self, op: Op, operands: list[tuple[Term, Node]], scope: Scope) -> Term:
        return apply(op, *[self._operand(op, term, node, scope) for term, node in operands])

    def _operand(self, op: Op, term: Term, node: Node, scope: Scope) -> Term:
        if op.row.domain and not (op in ON_TRUTH_VALUES and is_plainly_unit(term)):
            self.places.setdefault(term, place_of(node, scope.source))
        return _formula(term, node, scope, op)

    def _require_one_arity(self, name: str, call: Node, scope: Scope) -> None:
        given = len(call.children) - 1
        if (before := self._arities.setdefault(name, given)) != given:
            cause = f"`{name}` has {given} argument(s) here, but {before} before"
            raise scope.error(cause, call, "give the other function a name of its own")

    def _call(
        self, callee: Definition, bindings: tuple[Binding, ...], node: Node, scope: Scope
    ) -> Step:
        if (key := (callee, bindings)) not in self._calls:
            self.log.enter()
            self._calls[key] = yield callee.body, callee.scope, callee.local(bindings)
            self.log.leave(key)
        if self.log.is_outermost or not scope.shipped:  # The library's inner calls are its own.
            arguments = tuple(map(self._argument, bindings, chain(node.children[1:], repeat(node))))
            call = DefCall(callee.name, arguments, self._calls[key], is_member=bool(callee.shape))
            self.log.note(key, call)
        return self._calls[key]

    def _argument(self, binding: Binding, written: Node) -> Term | str:
        if isinstance(binding, Family | Definition):
            return binding.name
        assert isinstance(binding, Term)
        is_size = written.kind == "name" and self._given.get(written.word) is binding
        return written.word if is_size and self.log.is_outermost else binding

    def _power(self, node: Node, scope: Scope, local: Local) -> Step:
        op = BY_SPELLING[node.word]
        base = self._operand(op, (yield node.children[0], scope, local), node.children[0], scope)
        written = node.children[1]
        exponent = yield written, scope, local
        if op is Op.POW and _is_real_exponent(exponent):
            base = self._operand(Op.REAL_POW, base, node.children[0], scope)
            return apply(Op.REAL_POW, base, _formula(exponent, written, scope))
        exponent = bottom_up(exponent, _without_negation) if op is Op.POW else exponent
        exponent = whole(exponent, "an exponent", written, scope)
        if exponent.op is Op.CONST and not (
            self.keeps_long_folds and exponent.value in self.long_folds
        ):
            return apply(op, base, value=int(exponent.value))
        repeated = Op.TNORM if op is Op.POWER else Op.MUL
        return Fold(repeated, (IndexRange(self._index(), ONE, exponent),), base).closed(POWER_NAMES)

    def _index(self) -> Term:
        return var(f"#index{next(self._indices)}", WHOLES)

    def _quantified(self, node: Node, scope: Scope, local: Local) -> Step:
        names = [name.word for name, _ in bounds_of(node)]
        variables = tuple(var(f"{_BOUND}{next(self._indices)}") for _ in names)
        inner = local | dict(zip(names, variables, strict=True)) | {_IN_A_QUANTIFIER: ONE}
        op = EXTREMES[node.children[0].word] if node.kind == "fold" else _QUANTIFIERS[node.word]
        filter = yield from self._filter(node, scope, inner)
        body = yield from self._member(Op.TNORM if node.kind == "fold" else op, node, scope, inner)
        found = Quantified(op, variables, body, filter)
        return found.named(names) if _IN_A_QUANTIFIER in local else found.closed(names)

    def _filter(self, node: Node, scope: Scope, local: Local) -> Step:
        for filter in node.all("filter"):
            return as_condition((yield filter.children[0], scope, local))
        return ALWAYS

    def _member(self, op: Op, node: Node, scope: Scope, local: Local) -> Step:
        """The body of a fold or a quantifier, as an operand of `op`."""
        body = body_of(node)
        term = yield body, scope, local
        if op in BOOLEAN:
            return as_condition(term)
        term = self._operand(op, term, body, scope)
        return apply(Op.WEAK_NOT, term) if _is_fold(node, "disj") else term

    def _fold(self, node: Node, scope: Scope, local: Local) -> Step:
        op = FOLDS[node.children[0].word] if node.kind == "fold" else _QUANTIFIERS[node.word]
        if node not in self._checked:
            self._checked.add(node)
            check_indices(node, scope.with_lets(local))
        members = yield from self._members(node, scope, local)
        is_long = len(members.points) >= _LONG_FOLD and not self.keeps_long_folds
        if is_long and has_too_many_members(node, members.points):
            raise _too_many_operations(node, scope)
        terms = []
        for point in members.points:
            terms.append((yield from self._member(op, node, scope, point)))
        if not terms and op not in UNITS:
            cause = f"`{op.value}` of an empty range has no value"
            raise scope.error(cause, node, "start the range at or below its end")
        term = members.joined(op, terms)
        if _is_fold(node, "mean"):
            term = apply(Op.DIV, term, self._operand(Op.DIV, members.how_many(), node, scope))
            return term if terms else self._named_as_written(term, node, scope, local)
        if members.are_tested and op not in UNITS:
            self.places.setdefault(members.how_many(), place_of(node, scope.source))
            return self._named_as_written(term, node, scope, local)
        if members.are_tested and op is Op.TNORM:
            for test, member in zip(members.tests, terms, strict=True):
                self._operand(op, apply(Op.IF, test, member, ONE), body_of(node), scope)
        return apply(Op.WEAK_NOT, term) if _is_fold(node, "disj") else term

    def _named_as_written(self, term: Term, fold: Node, scope: Scope, local: Local) -> Term:
        """For a fold that expands to what nobody would recognise."""
        outer = {name: x for name, x in local.items() if x is not self._given.get(name)}
        if self.log.is_outermost and (text := as_written(fold, scope.source, outer)):
            self.log.name(text, term)
        return term

    def _members(self, node: Node, scope: Scope, local: Local) -> Steps[Members]:
        if (points := (yield from self._points(node, scope, local))) is None:
            return (yield from self._unexpanded(node, scope, local))
        kept, tests = [], []
        for point in points:
            filter = yield from self._filter_at(node, scope, point)
            on_indices, test = _parts_of_filter(filter, node, scope)
            if (passes := on_indices is ALWAYS or truth_of(on_indices)) is None:
                return (yield from self._unexpanded(node, scope, local))
            if passes:
                kept.append(point)
                tests.append(test)
        return Members(kept, tests)

    def _points(self, node: Node, scope: Scope, local: Local) -> Steps[list[Local] | None]:
        """The names at each of a fold's indices; None if those are unknown, or it is to be kept."""
        points = [local]
        for name, ends in bounds_of(node):
            longer: list[Local] = []
            for point in points:
                first, last = yield from self._ends(ends, scope, point)
                if not (first.op is last.op is Op.CONST):
                    return None
                indices = range(int(first.value), int(last.value) + 1)
                if len(indices) >= _LONG_FOLD:
                    self.long_folds.add(len(indices))
                    if self.keeps_long_folds:
                        return None
                if len(longer) + len(indices) > limits.EXPANSION:
                    raise _too_many_operations(node, scope)
                longer += [point | {name.word: const(at)} for at in indices]
            points = longer
        return points

    def _ends(self, ends: list[Node], scope: Scope, local: Local) -> Steps[list[Term]]:
        found = []
        for end in ends:
            found.append(whole((yield end, scope, local), "a range's end", end, scope))
        return found

    def _filter_at(self, node: Node, scope: Scope, point: Local) -> Step:
        """It ends at a condition on indices that is not met, which may guard an index after it."""
        found = ALWAYS
        for part in (x for filter in node.all("filter") for x in written_conjuncts(filter)):
            if found is not ALWAYS and is_on_indices(found) and not truth_of(found):
                break
            found = all_of([found, as_condition((yield part, scope, point))])
        return found

    def _unexpanded(self, node: Node, scope: Scope, local: Local) -> Steps[Members]:
        ranges = []
        for name, ends in bounds_of(node):
            ranges.append(IndexRange(self._index(), *(yield from self._ends(ends, scope, local))))
            self._ranges[ranges[-1].variable] = ranges[-1]
            local = local | {name.word: ranges[-1].variable}
        filter, test = _parts_of_filter((yield from self._filter(node, scope, local)), node, scope)
        names = [name.word for name, _ in bounds_of(node)]
        return Members([local], [test], tuple(ranges), filter, names)


def _parts_of_filter(filter: Term, fold: Node, scope: Scope) -> tuple[Term, Term]:
    if filter is ALWAYS:
        return ALWAYS, ALWAYS
    on_indices, on_values = split(filter)
    if not any(x.range for x in subterms(on_indices)) and truth_of(on_indices) is None:
        cause = "a fold's filter must be a well-defined condition on its indices"
        hint = "put a guard before the part that has no value, as in `i > 1 and …`"
        raise scope.error(cause, fold.all("filter")[0], hint)
    return on_indices, on_values


def _is_bound(term: Term) -> bool:
    return term.range is UNIT_INTERVAL and term.value.name.startswith(_BOUND)


def _is_fold(node: Node, word: str) -> bool:
    return node.kind == "fold" and node.children[0].word == word


def _too_many_operations(node: Node, scope: Scope) -> InputError:
    cause = f"this expands to more than the limit of {limits.EXPANSION:,} operations"
    return scope.error(cause, node, "use smaller ranges or fewer nested calls")


def _formula(term: Term, node: Node, scope: Scope, op: Op | None = None) -> Term:
    if term.is_condition:
        hint = "to use it as a value, write `(if CONDITION then 1 else 0)`"
        if op in _ON_CONDITIONS:
            hint = f"between conditions, write `{_ON_CONDITIONS[op]}`; {hint}"
        raise scope.error("this is a condition, but a formula is needed here", node, hint)
    return term


def _without_negation(term: Term, args: list[Term]) -> Term:
    return apply(Op.SUB, ZERO, *args) if term.op is Op.NEG else rebuilt(term, args)


def _is_real_exponent(term: Term) -> bool:
    """Any other counts factors: it is whole, and not plainly negative."""
    if any(part.range is WHOLES for part in subterms(term)):
        return term.op is Op.NEG or not is_whole(bottom_up(term, _without_negation))
    value = whole_value(bottom_up(term, _without_negation))
    return value is None or value < 0


def whole(term: Term, what: str, node: Node, scope: Scope) -> Term:
    """An index, an end or an exponent: a whole number, or arithmetic on the size and on indices."""
    if term.op is not Op.CONST and any(part.range is WHOLES for part in subterms(term)):
        term = bottom_up(term, _without_negation)
        if not is_whole(term):
            raise NotInductive(f"{what} is not made of whole numbers by `+`, `-` and `*`")
        return term
    value, limit = whole_value(term), limits.EXPONENT if what == "an exponent" else limits.INDEX
    if value is None or value < 0:
        hint = "use numbers, a fold's index, or the n of `for n in 1..8` or of --size n=8"
        cause = f"{what} must be a fixed whole number, 0 or more"
        if value is not None:
            cause, hint = f"{cause}, but comes to {value}", "narrow the range, or the sizes"
        raise scope.error(cause, node, hint)
    if value > limit:
        raise scope.error(f"{what} is over the limit of {limit:,}", node, "use a smaller one")
    return const(value)
