"""Collecting the errors of a file as it is read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from bl_verify.base import limits
from bl_verify.base.errors import InputError, Place
from bl_verify.language.parser import Node
from bl_verify.language.scope import (
    BROKEN,
    Binding,
    Definition,
    FollowOn,
    Scope,
)
from bl_verify.language.source import Source

T = TypeVar("T")
Uses = dict[Definition, Node]
_NAMING = ("name", "index", "call")


class Faults:
    """One file's errors, one for each place. A `with faults:` block keeps what it raises."""

    def __init__(
        self, source: Source, errors: Iterable[InputError], between: Callable[[], None]
    ) -> None:
        self._name, self._between = source.name, between
        self.errors: dict[object, InputError] = {}
        # Once an expansion has passed its limit, nothing more is expanded: it could take long.
        self.is_past_a_limit = False
        for error in errors:
            self.add(error)

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if isinstance(error, InputError):
            self.add(error)
        return isinstance(error, InputError)

    @property
    def is_full(self) -> bool:
        return len(self.errors) >= limits.ERRORS

    def add(self, error: InputError) -> None:
        if not isinstance(error, FollowOn) and not self.is_full:
            self.errors.setdefault(error.place[:3] if error.place else error.cause, error)

    def until_full(self, things: Iterable[T]) -> Iterator[T]:
        for thing in things:
            if self.is_full:
                return
            self._between()
            yield thing

    def note_expansion(self, before: int, after: int) -> None:
        """Take the file's count of operations, from before and after an expansion that failed."""
        self.is_past_a_limit |= after - before >= limits.EXPANSION or after >= limits.FILE_EXPANSION

    def check_names(self, root: Node, scope: Scope, local: dict[str, Binding]) -> Uses | None:
        """The definitions that an expression uses; None if it misuses a name."""
        failed = []

        def report(error: InputError, node: Node) -> None:
            failed.append(node)
            self.add(error)
            if self.is_full:
                raise error
            word = (node.children or [node])[0].word if node.kind in _NAMING else None
            if word and not scope.knows(word, local):
                scope.names[word] = BROKEN  # One declaration is missing, however many uses it has.

        with self:
            used = scope.uses(root, local, report)
            return None if failed else {x: at for x, at in used if isinstance(x, Definition)}
        return None

    def in_order(self) -> list[InputError]:
        def position(error: InputError) -> tuple[bool, int, int]:
            file, line, column = (error.place or Place(self._name))[:3]
            return file == self._name, line or 0, column or 0

        errors = sorted(self.errors.values(), key=position)
        if self.is_full:
            cause = f"the search for errors stops at the limit of {limits.ERRORS} in one file"
            errors.append(InputError(cause, Place(self._name), "mend these, and check it again"))
        return errors
