"""A fault is said once, and a run that passes says only what its reader can act on."""

import shutil

import pytest

import bl_verify
from bl_verify import InputError
from bl_verify.language.library import library_root


@pytest.mark.parametrize("command", [["prove"], ["bound"], ["derive"], ["eval", "X=0", "Y=1"]])
def test_a_square_of_a_number_is_ill_defined_once(run, command):
    outcome = run(command[0], "(X - Y)^2", *command[1:])
    assert outcome.exit_code == 1
    assert outcome.stdout.count("ill-defined") == outcome.stdout.count("`(X - Y)**2`") == 1
    assert "ill-defined in Godel, Product, Lukasiewicz" in outcome.stdout


def test_so_it_is_in_a_file_and_on_arrays(tmp_path):
    (tmp_path / "a.bl").write_text(
        "var X, Y claim a: show (X - Y)^2 >= 0 claim b: show (X - Y)^2 >= 0"
    )
    results = bl_verify.check(tmp_path / "a.bl")
    assert (len(results), str(results).count("`(X - Y)**2`")) == (8, 2)
    with pytest.raises(InputError, match=r"`\(X - Y\)\*\*3`"):
        bl_verify.vectorize("(X - Y)^3", logic="Godel")(0, 1)


def test_a_fault_of_some_logics_names_only_those():
    results = bl_verify.prove("1 / (1/2 & 1/2) > 0")
    assert "ill-defined in Lukasiewicz, BL" in str(results)
    assert [result.verdict for result in results[:2]] == ["proved", "proved"]
    assert "with the t-norm" in str(bl_verify.prove("1 / (1/2 & 1/2) > 0", logic="BL"))


def test_only_a_definition_of_ones_own_is_warned_of(tmp_path):
    shipped = library_root() / "proofs" / "appendix_c_business_necessity.bl"
    shutil.copytree(library_root() / "axioms", tmp_path / "axioms")
    own = shutil.copy(shipped, tmp_path / "axioms")
    theirs, mine = (bl_verify.check(x, select="business_necessity[Godel]") for x in (shipped, own))
    assert "tautology" in str(mine) and "warning" not in str(theirs)
    assert [each.warnings for each in theirs] == [each.warnings for each in mine]
