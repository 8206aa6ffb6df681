"""Logics from their spellings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import pairwise
from typing import Any

from bl_verify.base import limits
from bl_verify.base.errors import InputError, TooLarge, did_you_mean
from bl_verify.language.parser import Node, number_of, parse, place_of
from bl_verify.language.scope import Clash, Scope
from bl_verify.language.source import Source
from bl_verify.language.tnorms import chain_of, shipped_families
from bl_verify.logic.logics import (
    BASE_LOGICS,
    BL,
    DEFAULT_LOGICS,
    GODEL,
    LUKASIEWICZ,
    MTL,
    PRODUCT,
    Component,
    DefinedTNorm,
    EveryTNorm,
    Logic,
    OneTNorm,
    TNorm,
)

NAMED_LOGICS: dict[str, Logic] = {
    **dict.fromkeys(["godel", "gödel", "goedel"], GODEL),
    **dict.fromkeys(["lukasiewicz", "łukasiewicz"], LUKASIEWICZ),
    "product": PRODUCT,
    "bl": BL,
    "mtl": MTL,
}
_LEAST_TOO_LONG = 10**limits.DIGITS
_EXAMPLE = "Lukasiewicz[0,1/2] + Product[1/2,1]"


def read_logics(
    spellings: str | Iterable[str] | None,
    default: tuple[Logic, ...] = DEFAULT_LOGICS,
    tnorms: Mapping[str, Any] | None = None,
) -> tuple[Logic, ...]:
    """The logics that an option names, each once. One spelling may list several, with commas.

    `tnorms` are those of the imported files. The laws of a defined one are not checked here.
    """
    logics: list[Logic] = []
    is_one = isinstance(spellings, str) or not isinstance(spellings, Iterable | None)
    for spelling in [spellings] if is_one else spellings or ():
        scope = Scope(Source("<logic>", str(spelling)), {}, tnorms=dict(tnorms or {}))
        logics += [logic_of(node, scope) for node in parse(scope.source, "logic_list").children]
    return tuple(dict.fromkeys(logics)) or default


def read_tnorms(
    spellings: str | Iterable[str] | None, tnorms: Mapping[str, Any] | None = None
) -> tuple[OneTNorm, ...]:
    """The same, for jobs that compute values. The default is the base logics."""
    logics = read_logics(spellings, BASE_LOGICS, tnorms)
    for logic in logics:
        if isinstance(logic, EveryTNorm):
            kind = "continuous" if logic.continuous else "left-continuous"
            raise InputError(
                f"{logic} stands for every {kind} t-norm, so a formula has no single value in it",
                hint=f"name Godel, Product, Lukasiewicz or an ordinal sum such as {_EXAMPLE}",
            )
    return tuple(logic for logic in logics if not isinstance(logic, EveryTNorm))


def check_spelling(tnorm: TNorm) -> None:
    """Refuse a t-norm whose spelling is past the limits, and so could not be read back."""
    numbers = [x for parts in (*tnorm.rescaling, *(c[1:] for c in tnorm.components)) for x in parts]
    most = max(len(tnorm.components), len(tnorm.rescaling))
    if most > limits.COMPONENTS or any(x.denominator >= _LEAST_TOO_LONG for x in numbers):
        raise TooLarge("its t-norm is over the limits on components and digits")


def logic_of(node: Node, scope: Scope) -> Logic:
    parts, source = node.all("component"), scope.source
    if node.kind == "defined":
        return _defined(node, node.children[0], scope)
    if len(node.children) == 1 and len(parts[0].children) == 1:
        (name,) = parts[0].children
        return NAMED_LOGICS.get(name.word.lower()) or _defined(node, name, scope)
    ratios = [ratio for rescaling in node.all("rescaling") for ratio in rescaling.children]
    if max(len(parts), len(ratios) // 2) > limits.COMPONENTS:
        cause = f"a t-norm is limited to {limits.COMPONENTS} components and as many points"
        raise InputError(cause, place_of(node, source), "use fewer")
    return TNorm(_components(parts, source), _rescaling(ratios, source))


def _defined(node: Node, name: Node, scope: Scope) -> DefinedTNorm:
    """A `tnorm` of the file or of the library, at some parameters; or a chain."""
    word, source = name.word, scope.source
    if entries := node.all("entry"):
        if word.lower() != "chain":
            raise scope.error(f"`{word}` takes no table", name, "write `Chain(…)`")
        return chain_of([[_ratio(x, source) for x in e.children] for e in entries], node, scope)
    family = scope.tnorms.get(word) or shipped_families().get(word.lower())
    if isinstance(family, Clash):
        raise family.error(word, place_of(name, source))
    if family is None:
        shipped = [family.name for family in shipped_families().values()]
        known = [*map(str, (*DEFAULT_LOGICS, MTL)), *shipped, *scope.tnorms]
        cause = f"there is no logic `{word}`" + ("" if node.kind == "logic" else " with parameters")
        hint = f"the logics are {', '.join(known)}, and sums such as {_EXAMPLE}"
        raise scope.error(cause, name, did_you_mean(word, known) or hint)
    arguments = node.all("argument")
    if len(arguments) != len(family.parameters):
        cause = f"`{word}` takes {len(family.parameters)} number(s), not {len(arguments)}"
        numbers = ", ".join("1" for _ in family.parameters)
        raise scope.error(cause, node, f"write `{word}{numbers and f'({numbers})'}`, for example")
    instance: DefinedTNorm = family.instance([signed_number(x, source) for x in arguments])
    return instance


def signed_number(argument: Node, source: Source) -> Fraction:
    return (-1 if argument.words else 1) * _ratio(argument.children[0], source)


def _components(parts: list[Node], source: Source) -> tuple[Component, ...]:
    spans: list[tuple[Fraction, Fraction, TNorm, Node]] = []
    for part in parts:
        name, *ends = part.children
        base = NAMED_LOGICS.get(name.word.lower())
        low, high = [_ratio(end, source) for end in ends] or (Fraction(0), Fraction(1))
        if not isinstance(base, TNorm):
            hint = f"a component is Godel, Product or Lukasiewicz, as in {_EXAMPLE}"
            cause = f"{base} is not one t-norm" if base else f"there is no component `{name.word}`"
            near = None if base else did_you_mean(name.word, map(str, BASE_LOGICS))
            raise InputError(cause, place_of(name, source), near or hint)
        if not 0 <= low < high <= 1:
            cause = "a component needs two ends in [0,1], the smaller first"
            raise InputError(cause, place_of(part, source), f"for example, {_EXAMPLE}")
        spans.append((low, high, base, part))
    spans.sort(key=lambda span: span[:2])
    for (_, high, _, _), (low, _, _, part) in pairwise(spans):
        if low < high:
            hint = f"components may share only an end, as in {_EXAMPLE}"
            raise InputError("this component overlaps another", place_of(part, source), hint)
    # A Godel component is the minimum, which is what holds outside the components anyway.
    return tuple(
        Component(component.kind, low, high)
        for low, high, base, _ in spans
        for component in base.components
    )


def _rescaling(ratios: list[Node], source: Source) -> tuple[tuple[Fraction, Fraction], ...]:
    numbers = [_ratio(ratio, source) for ratio in ratios]
    for at, number in enumerate(numbers):
        if not (numbers[at - 2] if at >= 2 else 0) < number < 1:
            cause = "a rescaling's points must rise, strictly between 0 and 1"
            hint = "for example, Lukasiewicz rescaled(1/4:1/2, 1/2:2/3)"
            raise InputError(cause, place_of(ratios[at], source), hint)
    return tuple(zip(numbers[::2], numbers[1::2], strict=True))


def _ratio(node: Node, source: Source) -> Fraction:
    if node.kind == "number":
        return number_of(node, source)
    top, bottom = (number_of(child, source) for child in node.children)
    if not bottom:
        raise InputError("division by zero", place_of(node, source), "divide by another number")
    return top / bottom
