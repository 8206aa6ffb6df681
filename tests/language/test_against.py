"""`against highest`, in a `fairness` item."""

import pytest

from bl_verify.base.errors import InputError
from bl_verify.language.modules import Loader


def items(tmp_path, text):
    (tmp_path / "a.bl").write_text(text)
    return Loader().find(str(tmp_path / "a.bl")).items


@pytest.mark.parametrize(
    ("clauses", "against"),
    [
        ("bias S & E against highest", "highest"),
        ("against highest bias S & E expect standard", "highest"),
        ("bias S & E against furthest", "furthest"),
        ("bias S & E against rest", "rest"),
        ("bias S & E", None),
        ("bias against & highest", None),
        ("bias highest & against against highest", "highest"),
    ],
)
def test_it_is_a_clause_and_its_words_are_still_names(tmp_path, clauses, against):
    [item] = items(tmp_path, f"var S, E, against, highest\nfairness against: {clauses}")
    assert item.against == against


@pytest.mark.parametrize(
    ("clauses", "cause"),
    [
        ("against lowest", "cannot be against `lowest`"),
        ("against highest against highest", "already has `against`"),
    ],
)
def test_a_wrong_clause_is_named(tmp_path, clauses, cause):
    with pytest.raises(InputError, match=cause):
        items(tmp_path, f"var S, E\nfairness f: bias S & E {clauses}")
