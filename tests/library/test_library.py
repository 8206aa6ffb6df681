import re
import shutil
from collections import Counter

import pytest

import bl_verify
from bl_verify.claims.runner.cross_check import gather
from bl_verify.language.library import LIBRARY_FOLDERS, library_root
from bl_verify.logic.items import Claim, Lemma
from soundness.definitions import Library, mutants, only_unfolds
from tests.claims.export.test_export import cvc5, expected
from tests.library.shipped import ITEMS, MODULES

LOGICS = ["Godel", "Product", "Lukasiewicz", "BL"]


@pytest.fixture(scope="module")
def proved():
    """The library is proved once: its export, and the dossier of each check behind that."""
    dossiers = []

    def kept(*arguments):
        dossiers.append(gather(*arguments))
        return dossiers[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bl_verify.claims.export.job.gather", kept)
        return bl_verify.export(to="smtlib"), dossiers


@pytest.fixture
def results(proved):
    return [dossier.result for dossier in proved[1]]


def verdicts(results, name):
    return {result.logic: result.verdict for result in results if result.name == name}


def test_everything_is_as_claimed(results):
    assert [f"{r.name}[{r.logic}]: {r.verdict}" for r in results if not r.ok] == []
    assert len(ITEMS) == sum(len(module.items) for module in MODULES), "a name is used twice"


@pytest.mark.parametrize(
    "name", ["theorem_1", "theorem_2", "theorem_3", "MTL1", "DIV", "unbias_implies_rawl"]
)
def test_proved_in_every_logic(results, name):
    assert verdicts(results, name) == dict.fromkeys(LOGICS, "proved")


@pytest.mark.parametrize("logic", LOGICS[:3])
def test_an_extension_axiom_holds_in_its_logic_only(results, logic):
    elsewhere = ITEMS[f"{logic.lower()}_axiom_elsewhere"]
    assert elsewhere.statements[0].goals[0].condition.args == (ITEMS[logic.upper()].formula,)
    assert verdicts(results, logic.upper()) == {logic: "proved"}
    others = set(LOGICS) - {logic}
    assert verdicts(results, elsewhere.name) == dict.fromkeys(others, "refuted")


def test_aggregation_is_proved_for_every_size(results):
    found = [r for r in results if r.name == "fair_implies_unbias_implies_rawl"]
    assert [(r.logic, r.sizes) for r in found] == [(logic, "n in 1..") for logic in LOGICS[:3]]


@pytest.mark.parametrize("name", ["godel_divisibility", "lukasiewicz_divisibility"])
def test_the_extensions_derive_divisibility(results, name):
    (result,) = (result for result in results if result.name == name)
    assert ITEMS[name].formula is ITEMS["DIV"].formula
    assert result.ok and "DIV" not in result.method


def test_each_lemma_is_stated_in_the_weakest_system_that_it_uses(results):
    for result in (result for result in results if result.kind == "lemma"):
        own = {"MTL": "MTL", "BL": "DIV"}.get(result.logic, result.logic.upper())
        assert own in result.method, result.name


def test_the_prover_confirms_each_lemma(proved):
    confirmed = [dossier.prover for dossier in proved[1] if dossier.result.kind == "lemma"]
    assert len(confirmed) == sum(isinstance(item, Lemma) for item in ITEMS.values()) >= 25
    assert [r.name for r in confirmed if r.verdict != "proved" or not r._evidence] == []


def test_cvc5_reads_the_whole_library_and_agrees(proved):
    exported, _ = proved
    assert exported.exit_code == 0
    # Many scripts differ only in their comments, as one question serves several logics.
    scripts = {re.sub(r"(?m)^;.*\n", "", each): each for each in exported.documents.values()}
    answers = Counter((expected(script), cvc5(script, 0.25)) for script in scripts.values())
    agreed = answers.pop(("sat", "sat")) + answers.pop(("unsat", "unsat"))
    assert all("unknown" in pair and set(pair) <= {"sat", "unsat", "unknown"} for pair in answers)
    assert agreed > 0.95 * len(scripts) > 500


def test_with_no_path_the_library_is_checked():
    assert [r.file for r in bl_verify.check(select="MTL2[Godel]")] == ["axioms/bl.bl"]


@pytest.mark.parametrize("appendix", "bdf")
def test_derivations_are_chains(appendix):
    (module,) = (m for m in MODULES if m.name.startswith(f"proofs/appendix_{appendix}"))
    claims = [item for item in module.items if isinstance(item, Claim)]
    assert sum(any(goal.link for goal in claim.statements[0].goals) for claim in claims) >= 5


# The file and the text to change; then a check that must fail, and the start of its failing line.
FAIRNESS, HOOKER = "axioms/fairness.bl", "axioms/hooker_williams.bl"
INDIVIDUAL, APPENDIX_A = "axioms/individual.bl", "proofs/appendix_a_fuzzy_logic.bl"
CHANGES = [
    (FAIRNESS, "= S -> S & E & F", "= S & E & F -> S", "theorem_2", "show GroupBias"),
    (FAIRNESS, "= S -> S & E & F", "= S -> S & E", "proof_2", "= S /\\ (S & E & F)"),
    (FAIRNESS, "= S -> S & E & F", "= S -> E & F", "proof_2_from_axioms", "1. S &"),
    (FAIRNESS, "F) = S & E & F", "F) = S & F", "proof_2", "= StandardBias"),
    (FAIRNESS, "= S & Imb", "= Imb", "proof_3_bound", "= S & Imb"),
    (FAIRNESS, "E) = S & E\n", "E) = E\n", "proof_3_generator", "= WorstBias"),
    (FAIRNESS, "Imb <= E", "E <= Imb", "theorem_3", "show GroupBias"),
    (FAIRNESS, "= !Bias", "= ~Bias", "fairness_excludes_bias", "show Bias"),
    (FAIRNESS, "M <-> M'", "M -> M'", "lukasiewicz_discrimination", "= ~((M -> M')"),
    (FAIRNESS, "F <= F_gen(S, E)", "F <= F_gen(E, S)", "equation_5", "show MeetsEquation5"),
    (FAIRNESS, "= F_gen(S, E) = 1", "= F_gen(E, S) = 1", "godel_generation_space", "show In"),
    (FAIRNESS, "(S & E -> b)", "(b -> S & E)", "theorem_1", "show GroupBias"),
    (FAIRNESS, "F_gen(S, E) & (S & E -> b)", "(S & E -> b)", "theorem_1", "show Meets"),
    (FAIRNESS, "Tol -> E", "E -> Tol", "tolerance_value", "show Tolerance"),
    (FAIRNESS, "min(~B[i]", "max(~B[i]", "rawl_value", "show Rawl(B, n) = min"),
    (FAIRNESS, "conj(~B[i]", "min(~B[i]", "product_unbias", "show Unbias(B, n) ="),
    (FAIRNESS, "conj(Fairness(", "min(Fairness(", "lukasiewicz_unbias", "show Fair"),
    (FAIRNESS, "B & S -> E", "E -> B & S", "everything_is_fair", "show ToyFairness"),
    (HOOKER, "= min(U[i]", "= max(U[i]", "equation_12", "show Least"),
    (HOOKER, "1..n) - D", "1..n)", "equation_12", "show (n - 1)"),
    (HOOKER, "(!D & !Umin)", "!Umin", "individual_bias_value", "show BiasHW"),
    (HOOKER, "= !D & !conj", "= !conj", "hw_value", "show HW"),
    (HOOKER, "1..n) -> D)", "1..n) -> !D)", "figure_4", "show FairHW"),
    (FAIRNESS, "F) = S & E & F", "F) = S & E", "equation_6", "show StandardBias"),
    (FAIRNESS, "!(B & S -> E)", "!(B -> E)", "business_necessity_factor", "show B & S"),
    (FAIRNESS, "(S & E -> b)", "(S & E <-> b)", "factor_for_any_bias", "show StandardBias"),
    (INDIVIDUAL, "M < N", "M <= N", "what_breaks_merit", "show not"),
    (
        APPENDIX_A,
        "= min(P[i] for i in 1..n)\ndef",
        "= 0\ndef",
        "for_all_is_a_lower_bound",
        "show X",
    ),
    ("axioms/bl.bl", "MTL: X & Y -> X\n", "MTL: X -> X & Y\n", "MTL2", "axiom MTL2"),
]


@pytest.mark.parametrize(("file", "old", "new", "name", "line"), CHANGES)
def test_a_changed_definition_fails_at_the_right_line(tmp_path, file, old, new, name, line):
    for folder in LIBRARY_FOLDERS:
        shutil.copytree(library_root() / folder, tmp_path / folder)
    text = (tmp_path / file).read_text()
    assert text.count(old) == 1
    (tmp_path / file).write_text(text.replace(old, new))
    (home,) = (tmp_path / module.name for module in MODULES if ITEMS[name] in module.items)
    failed = [r for r in bl_verify.check(home, select=f"{name}[") if r.name == name and not r.ok]
    assert {result.verdict for result in failed} in ({"refuted"}, {"rejected"})
    assert home.read_text().splitlines()[failed[0].line - 1].strip().startswith(line)


def test_no_claim_only_unfolds_a_definition():
    claims = [item for item in ITEMS.values() if isinstance(item, Claim)]
    assert [c.name for c in claims if all(map(only_unfolds, c.statements[-1].goals))] == []


@pytest.mark.parametrize("file", [FAIRNESS, HOOKER])
def test_each_definition_is_changed_above(file):
    definitions = re.findall(r"^def .*\n", (library_root() / file).read_text(), re.M)
    olds = [old for changed, old, *_ in CHANGES if changed == file]
    assert [line for line in definitions if not any(old in line for old in olds)] == []


def test_a_changed_tnorm_is_caught(tmp_path):
    library = Library(tmp_path)
    mutant = next(mutant for mutant in mutants() if mutant.definition.name == "SugenoWeber")
    assert library.fate(mutant._replace(body="max(0, x + y - 1)")) == "caught"


def test_a_mutant_survives_if_nothing_checks_it(tmp_path):
    library = Library(tmp_path)
    mutant = next(mutant for mutant in mutants() if mutant.definition.name == "Aware")
    assert library.fate(mutant) == "caught"
    library.modules = []
    assert library.fate(mutant) == "survived"
    assert library.fate(mutant._replace(body="D >= max(P - Q, Q - P)")) == "equivalent"
