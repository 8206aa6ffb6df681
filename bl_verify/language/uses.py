"""`using`: an earlier claim, with other terms for its variables, as a known fact."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from bl_verify.base import limits
from bl_verify.base.errors import InputError, did_you_mean
from bl_verify.kernel.definedness import defined, in_unit
from bl_verify.language.derived import Families, needs_of, with_members
from bl_verify.language.expansion import Expander, Local, whole
from bl_verify.language.parser import Node, place_of
from bl_verify.language.scope import (
    FUNCTION,
    Clash,
    Definition,
    Family,
    Scope,
    bounds_of,
    free_names,
    scopes_within,
    shape_with,
)
from bl_verify.logic.folds import NotInductive
from bl_verify.logic.instances import at_size, element, family_of, indices_of, instance
from bl_verify.logic.items import Claim, Item, Statement
from bl_verify.logic.populations import everybody_meets, probability
from bl_verify.logic.sizes import Size, Sizes
from bl_verify.logic.terms import (
    ALWAYS,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    as_condition,
    subterms,
    var,
)
from bl_verify.logic.variables import EVENTS, RANDOM, UNIT_INTERVAL, WHOLES, Variable, VariableRange

# By name: an item that comes earlier or is imported, or the place of one that comes later.
Citable = Mapping[str, Item | Clash | Node]


class Use(NamedTuple):
    """`settings` has what was written for the claim's names, and `shapes` their shapes.

    `ranges` has those of its variables and families.
    """

    claim: Claim
    node: Node
    settings: dict[str, Node]
    shapes: dict[str, str]
    ranges: dict[str, VariableRange]


def use_of(node: Node, scope: Scope, citable: Citable) -> Use:
    claim = _cited(node.children[0], scope, citable)
    known, ranges = _names(claim)
    settings: dict[str, Node] = {}
    for key, value in (setting.children for setting in node.all("setting")):
        if key.word not in known:
            hint = did_you_mean(key.word, known) or f"it has {', '.join(known) or 'none'}"
            raise scope.error(f"`{claim.name}` has no variable `{key.word}`", key, hint)
        if settings.setdefault(key.word, value) is not value:
            raise scope.error(f"`{key.word}` already has a value", key, "keep one of the two")
        if known[key.word] and value.kind != "name":
            cause = "this must be the bare name of an indexed variable or a function"
            raise scope.error(cause, value, f"`{key.word}` is one in `{claim.name}`")
    scope.refuse_bound_twice(node)
    mentioned = {word for part, _ in scopes_within(node) for word in free_names(part)}
    for index, _ in bounds_of(node):
        if index.word not in mentioned:
            example = f"{claim.name}({next(iter(known), 'X')} = …)"
            hint = f"put it into what is set in brackets, as in `{example}`"
            raise scope.error(f"nothing here depends on `{index.word}`", index, hint)
    return Use(claim, node, settings, known, ranges)


def _cited(name: Node, scope: Scope, citable: Citable) -> Claim:
    word = name.word
    match citable.get(word):
        case Claim(refute=False) as claim if claim.depth < limits.USING_DEPTH:
            return claim
        case Claim(refute=False):
            cause = f"claims rest on each other deeper than the limit of {limits.USING_DEPTH}"
            raise scope.error(cause, name, "use an earlier claim of the chain")
        case Clash() as clash:
            raise clash.error(word, place_of(name, scope.source))
        case Node():
            cause = f"`{word}` does not come before this claim"
            raise scope.error(cause, name, "a claim can use only earlier ones; move it up")
        case None:
            claims = [key for key, item in citable.items() if isinstance(item, Claim)]
            hint = did_you_mean(word, claims) or "state it earlier in this file, or import it"
            raise scope.error(f"there is no claim `{word}`", name, hint)
    raise scope.error(f"`{word}` is not a `claim`", name, "`using` takes claims only")


def _names(claim: Claim) -> tuple[dict[str, str], dict[str, VariableRange]]:
    """The claim's variables and sizes, each with its shape if it is a family; and their ranges."""
    statements = [
        claim.statements[-1],
        *([claim.general] if isinstance(claim.general, Statement) else []),
    ]
    roots = [t for s in statements for t in (*s.assumptions, *(g.condition for g in s.goals))]
    found = (term for term in subterms(*roots) if term.op in (Op.VAR, Op.ELEMENT, Op.CALL))
    terms = {family_of(term): term for term in found if term.range is not WHOLES}
    names = {name: _shape(term) for name, term in terms.items()}
    ranges = {k: UNIT_INTERVAL if x.op is Op.CALL else x.value.range for k, x in terms.items()}
    return names | dict.fromkeys(claim.sizes.names, "") if claim.sizes else names, ranges


def _shape(term: Term) -> str:
    if term.op is Op.CALL:
        return FUNCTION
    return shape_with(len(indices_of(term)))


def need_and_fact(use: Use, expander: Expander, local: Local) -> tuple[Term, Term]:
    """What must be shown before the claim may be used, and what it then says."""
    own = {name: each for name, each in local.items() if isinstance(each, Term)}
    if not use.node.all("bound"):
        return _instance(use, expander, local, own)
    members, found = expander.members(use.node, local), []
    inner = local | {index.word: var(index.word) for index, _ in bounds_of(use.node)}
    for key, value in use.settings.items():  # Its ranges may be empty.
        if shape := use.shapes[key]:
            expander.scope.family(value, inner, shape)
        else:
            expander.scope.uses(value, inner)
    for point in members.points:
        found.append(_instance(use, expander, point, own))
        expander.spend_on(found[-1], use.node)
    need, fact = (members.joined(Op.AND, [pair[at] for pair in found]) for at in (0, 1))
    return need, fact


def _instance(
    use: Use, expander: Expander, local: Local, own_sizes: dict[str, Term]
) -> tuple[Term, Term]:
    (claim, node, settings, shapes, ranges), scope = use, expander.scope
    size_names = claim.sizes.names if claim.sizes else []
    families, derived = _families(use, expander, local)
    values = {
        var(key, ranges[key]): own
        for key in ranges
        if not (shapes[key] or key in settings) and isinstance(own := scope.names.get(key), Term)
    }
    for key, value in settings.items():
        if not shapes[key] and key not in size_names and ranges[key].is_personal:
            values[var(key, ranges[key])] = _for_a_person(ranges[key], value, expander, local)
        elif not shapes[key] and key not in size_names:
            read = expander.formula if ranges[key].is_real else expander.truth_value
            values[var(key, ranges[key])] = read(value, scope, local)
    needs = [need for old, new in values.items() for need in _needs(old, new, use, scope)]
    statement: Statement | str | None = claim.statements[0]
    if claim.sizes:
        sizes = _sizes(use, claim.sizes, expander, local, own_sizes)
        values |= zip(claim.sizes.variables, sizes, strict=True)
        pairs = list(zip(claim.sizes, sizes, strict=True))
        needs += [bound for span, size in pairs for bound in span.bounds_on(size)]
        known = [(span, int(size.value)) for span, size in pairs if size.op is Op.CONST]
        if not all(span.has(value) for span, value in known):
            return all_of(needs), ALWAYS
        statement = claim.general
        if len(known) == len(sizes) and not expander.keeps_long_folds:
            statement = _written_out(claim, size := tuple(value for _, value in known))
            if statement is None:
                spelled = " by ".join(map(str, size))
                cause = f"`{claim.name}` cannot be written out for a size of {spelled}"
                raise scope.error(cause, node, "use a smaller size")
    elif expander.keeps_long_folds and isinstance(claim.general, Statement):
        statement = claim.general
    if not isinstance(statement, Statement):
        raise NotInductive(f"in `{claim.name}`, {statement}")
    goal = all_of(each.condition for each in statement.conclusions)
    for old, new in values.items():
        if new.is_condition:
            values[old] = apply(Op.IF, new, ONE, ZERO)
    values |= {as_condition(x): y.args[0] for x, y in values.items() if _is_indicator(x, y)}
    parts = [instance(each, values, families) for each in (*statement.assumptions, goal)]
    if derived:
        try:
            found = [with_members(part, derived) for part in parts]
        except RecursionError:
            cause = f"`{claim.name}` nests its folds too deeply to take a derived family"
            raise scope.error(cause, node, "state it for that family") from None
        needs += dict.fromkeys(each.in_range for each in found)
        parts = [each.term for each in found]
    return all_of([*needs, *parts[:-1]]), parts[-1]


def _for_a_person(range: VariableRange, value: Node, expander: Expander, local: Local) -> Term:
    """What is put for an event is a condition, and for a random variable a formula."""
    term = expander.for_a_person(value, expander.scope, local)
    if term.is_condition or range is RANDOM or term.range is EVENTS:
        return term
    if term in (ZERO, ONE):
        return as_condition(term)
    raise expander.scope.error("this is no condition", value, "an event stands for a condition")


def _is_indicator(old: Term, new: Term) -> bool:
    return old.range is EVENTS and new.op is Op.IF


def _needs(old: Term, new: Term, use: Use, scope: Scope) -> list[Term]:
    """That what is put for a variable is defined and in its range; if personal, for everyone."""
    wanted = old.value.range
    if new.range and new.range.lies_within(wanted):
        return []
    if not wanted.is_personal and not (new.range and new.range.is_personal):
        return needs_of(new, wanted)
    if new.is_condition:
        return [apply(Op.GE, probability(new), ZERO)] if defined(new) is not ALWAYS else []
    if wanted is RANDOM:
        return [everybody_meets(in_unit(new))]
    raise _other_kind(old.value.name, new.value.range, use, scope)


def _other_kind(name: str, here: VariableRange, use: Use, scope: Scope) -> InputError:
    kinds = [str(x) if x.is_personal else "a plain variable" for x in (use.ranges[name], here)]
    cause = f"`{name}` is {kinds[0]} in `{use.claim.name}`, but is given {kinds[1]} here"
    return scope.error(cause, use.node, f"set it in brackets, as in `{use.claim.name}({name} = …)`")


def _families(use: Use, expander: Expander, local: Local) -> tuple[dict[str, Variable], Families]:
    """Those that are put for the claim's own. One that is not set is this file's, by its name.

    If its members must be shown to be in range, it is put in last, for a name that no value has.
    """
    scope, families, derived = expander.scope, {}, dict[str, Callable[[Sequence[Term]], Term]]()
    for key, shape in ((key, shape) for key, shape in use.shapes.items() if shape):
        written, wanted = use.settings.get(key), use.ranges[key]
        family = scope.family(written, local, shape) if written else scope.names.get(key)
        if isinstance(family, Family) and family.shape == shape:
            if family.range.lies_within(wanted):
                families[key] = Variable.of(family.name, (), family.range)
            elif wanted.is_personal or family.range.is_personal:
                raise _other_kind(key, family.range, use, scope)
            else:
                derived[f"#{key}"] = partial(element, family.name, range=family.range)
        elif written and isinstance(family, Definition):
            if wanted.is_personal:
                cause = f"each `{key}{shape}` is {wanted}, so a derived family cannot stand for it"
                raise scope.error(cause, written, "state the claim for that family")
            derived[f"#{key}"] = partial(expander.member, family, name=written)
        if f"#{key}" in derived:
            families[key] = Variable.of(f"#{key}", (), wanted)
    return families, derived


def _sizes(
    use: Use, sizes: Sizes, expander: Expander, local: Local, own: dict[str, Term]
) -> list[Term]:
    """Each as it is set, or else this claim's own of that name. If both have one, it is that."""
    scope, found = expander.scope, []
    if len(sizes) == len(own) == 1:
        own = dict(zip(sizes.names, own.values(), strict=True))
    for name in sizes.names:
        if written := use.settings.get(name):
            found.append(whole(expander.formula(written, scope, local), "a size", written, scope))
        elif name in own:
            found.append(own[name])
        else:
            hint = f"write `{use.claim.name}({name} = {next(iter(own), 3)})`, for example"
            raise scope.error(f"`{use.claim.name}` needs a size for `{name}`", use.node, hint)
    return found


def _written_out(claim: Claim, size: Size) -> Statement | None:
    for statement in claim.statements:
        if statement.size == size:
            return statement
    return at_size(claim.general, size) if isinstance(claim.general, Statement) else None
