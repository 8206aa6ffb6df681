"""How the kernel says no."""

from __future__ import annotations


class Rejected(Exception):
    """A plan or a certificate does not show what it should. The message says why."""


def require(condition: object, fault: str) -> None:
    if not condition:
        raise Rejected(fault)
