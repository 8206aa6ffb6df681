"""An item's `for n in 1.., m in 1..8`, and its statements at those sizes."""

from __future__ import annotations

from collections.abc import Callable

from bl_verify.base import limits
from bl_verify.base.errors import InputError
from bl_verify.language.expansion import Expander, Local
from bl_verify.language.parser import Node, natural_of
from bl_verify.language.scope import Scope, bounds_of
from bl_verify.logic.folds import NotInductive
from bl_verify.logic.instances import for_any_size
from bl_verify.logic.items import Statement
from bl_verify.logic.sizes import Size, SizeRange, Sizes

# After so many operations, no more of an unbounded claim's first sizes are expanded.
_ENOUGH = limits.EXPANSION // 10


def size_names(item: Node) -> list[Node]:
    return [name for sizes in item.all("sizes") for name, _ in bounds_of(sizes)]


def sizes_of(node: Node, scope: Scope) -> Sizes:
    for name, _ in bounds_of(node)[limits.SIZE_NAMES :]:
        cause = f"there are more sizes than the limit of {limits.SIZE_NAMES}"
        raise scope.error(cause, name, "write a number for some of them")
    scope.refuse_bound_twice(node)
    sizes = Sizes(_range(name, ends, scope) for name, ends in bounds_of(node))
    if sizes.bounded_count > limits.SIZES:
        cause = f"together, these ranges must hold at most {limits.SIZES:,} sizes"
        raise scope.error(cause, node, "a range with no end, such as `1..`, asks for every size")
    return sizes


def _range(name: Node, ends: list[Node], scope: Scope) -> SizeRange:
    first, *rest = (natural_of(end, scope.source) for end in ends)
    last = rest[0] if rest else None
    if last is not None and not 0 <= last - first < limits.SIZES:
        cause = f"a range must hold between 1 and {limits.SIZES:,} sizes"
        hint = f"`for {name.word} in {first}..` asks for every size at once"
        raise InputError(cause, scope.source.place(name.start, ends[-1].end), hint)
    return SizeRange(name.word, first, last)


def expand_sizes(
    state: Callable[[Local], Statement], sizes: Sizes | None, expander: Expander
) -> tuple[tuple[Statement, ...], Statement | str | None]:
    """A claim's `statements` and `general`, from a function that expands it for one binding."""

    def logged(size: Size | None) -> Statement:
        statement = state({**sizes.names_at(size)} if sizes else {})._replace(size=size or ())
        expander.log.keep(statement.size)
        return statement

    found = []
    for size in sizes.expanded() if sizes else [()]:
        found.append(logged(size))
        if sizes and not sizes.is_bounded and expander.spent() > _ENOUGH:
            break
    statements = tuple(found)
    if not (sizes or expander.long_folds):
        return statements, None
    expander.keep_long_folds()
    try:
        return statements, for_any_size(logged(None) if sizes else state({}))
    except NotInductive as obstacle:
        return statements, str(obstacle)
