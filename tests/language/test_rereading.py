from pathlib import Path

import pytest

from bl_verify.language.library import library_root
from bl_verify.language.parser import parse
from bl_verify.language.rereading import Rereader
from bl_verify.language.source import Source
from tests.folders import RELEASED

PATH = Path("a.bl").resolve()
TEXT = (RELEASED / "format_1.bl").read_text("utf-8")


def shape(tree):
    return [(node.kind, node.words, node.start, node.end) for node in tree.walk()]


@pytest.mark.parametrize(
    "edited",
    [
        f"# More.\n{TEXT}",
        TEXT.replace("1/2", "1/20"),
        f"{TEXT}\nclaim z: show X ->\nfairness\n",
        "claim z: show X and\n" + "fairness and\n" * 4 + f"X\n{TEXT}",
    ],
    ids=["above", "within", "a name that seems to start an item", "several such names"],
)
def test_trees_that_are_taken_over_are_those_of_a_fresh_parse(edited):
    earlier = Rereader(None, {PATH: TEXT})
    before = shape(tree := earlier.parsed(PATH, "a.bl")[1])
    _, reused, unparsed = Rereader(earlier, {PATH: edited}).parsed(PATH, "a.bl")
    assert not unparsed and shape(reused) == shape(parse(Source("a.bl", edited), "file"))
    assert shape(tree) == before


def test_the_library_is_kept_until_it_changes():
    texts, shipped = {PATH: 'import "axioms/bl.bl"'}, library_root() / "axioms" / "bl.bl"
    first = Rereader(None, texts)
    imports = first.load(PATH).imports
    second = Rereader(first, texts)
    assert second.load(PATH).imports == imports and not second.is_stale(texts)
    texts = texts | {shipped: "def New = 1"}
    assert second.is_stale(texts) and "New" in Rereader(second, texts).load(PATH).scope.names
