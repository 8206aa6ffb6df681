"""A program written against any release keeps working. The surface may grow, and never shrink.

The stored `.bl` files beside this one are collected by our own plugin.
"""

import json

import pytest

from tests.released import surface

PINNED = json.loads(surface.PINNED.read_text())


@pytest.mark.parametrize(
    ("kind", "subject"), [(kind, subject) for kind in PINNED for subject in PINNED[kind]]
)
def test_nothing_released_is_lost(kind, subject, tmp_path, monkeypatch):
    surface.prepare(tmp_path)
    monkeypatch.chdir(tmp_path)
    pinned, now = set(PINNED[kind][subject]), set(surface.FACTS[kind](subject))
    # A parameter that had to be given may gain a default.
    assert not pinned - now - {fact.partition(" = ")[0] for fact in now}
    if kind == "name":
        added = [fact for fact in now - pinned if fact.startswith(("keyword", "positional"))]
        assert all(" = " in parameter for parameter in added), "a new parameter needs a default"
    if kind == "command":
        flags = {fact.split()[0] for fact in now} - {fact.split()[0] for fact in pinned}
        assert all(f"{flag} may be left out" in now for flag in flags)
