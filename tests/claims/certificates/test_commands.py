"""`--certify`, `--certificates` and `recheck`, as a user meets them."""

import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest

import bl_verify
from bl_verify.base import limits
from bl_verify.claims.certificates import certify
from bl_verify.claims.certificates.demands import Subject, meaning
from bl_verify.claims.certificates.files import save_records
from bl_verify.claims.runner.checks import collect
from bl_verify.logic.terms import ONE, Op, Term
from bl_verify.prover.certificates import search
from bl_verify.prover.encodings import algebras
from tests.budgets import BEYOND_CERTIFICATES
from tests.folders import RELEASED

CLAIMS = """var X, Y
def Both(X, Y) = X & Y
claim below in Product, BL:
    show Both(X, Y) <= X
claim used in Product:
    using below(Y = X)
    show X & X <= X
refute idempotent in Lukasiewicz:
    show X & X = X
lemma same in BL: X & Y -> X proof 1. X & Y -> X by MTL2 qed
"""
STORED, STORED_CLAIMS = RELEASED / "certified_1.jsonl", RELEASED / "certified_1.bl"


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certified")
    (folder / "claims.bl").write_text(CLAIMS)
    results = bl_verify.check(folder, certificates=folder / "saved")
    assert [result.certified for result in results] == [True] * 5
    return (folder / "saved").read_text()


@pytest.fixture
def files(tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "claims.bl").write_text(CLAIMS)
    (tmp_path / "saved").write_text(text)
    return tmp_path / "saved", tmp_path / "claims.bl"


def verdicts(results):
    return [result.verdict for result in results], results.exit_code


def test_a_verdict_that_is_not_as_claimed_is_certified_too(tmp_path):
    (file := tmp_path / "wrong.bl").write_text(
        "var S, E\nclaim idempotent in Product: show S & S = S\n"
        "refute below in Product: show S & E <= S\nfairness all in Product: bias E\n"
    )
    results = bl_verify.check(file, certificates=tmp_path / "saved")
    assert verdicts(results) == (["refuted", "proved", "not-standard"], 1)
    assert all(result.certified for result in results)
    assert verdicts(bl_verify.recheck(tmp_path / "saved", file)) == verdicts(results)


def with_records(text, change):
    header, *records = map(json.loads, text.splitlines())
    records = [each for record in records for each in change(record)]
    return "\n".join(map(json.dumps, [header | {"records": len(records)}, *records]))


def test_prove_and_standard_form_certify(run):
    done = run("prove", "X & Y <= X", "--logic", "BL", "--certify")
    assert (done.exit_code, done.stdout) == (0, "proved in BL, certified\n")
    done = run(
        "standard-form", "--bias", "S & E & E", "--logic", "BL", "--certify", "--format", "json"
    )
    assert json.loads(done.stdout)["results"][0]["certified"] is True
    assert "certified" not in bl_verify.prove("X <= 1", logic="BL")[0].to_dict()
    assert bl_verify.prove("X", assume="X > 1", logic="BL", certify=True)[0].certified is None


def test_what_is_not_certified_stays_proved_and_exits_3(files):
    (saved, claims), reason = files, "no instances of its quantifiers"
    claims.write_text(f"claim beyond in Godel: show {BEYOND_CERTIFICATES}")
    results = bl_verify.check(claims, certificates=saved)
    assert verdicts(results) == (["proved"], 3) and results[0].to_dict()["certified"] is False
    assert f"not certified: {reason}" in str(results) and "0 certified, 1 not" in str(results)
    assert verdicts(bl_verify.recheck(saved, claims)) == (["unknown"], 3)


MINE = """
var X, Y, S, E, M()
tnorm Mine(x, y):
    conjunction if x + y > 1 then min(x, y) else 0
    residuum if x <= y then 1 else max(1 - x, y)
"""


@pytest.mark.parametrize(
    "item",
    [
        "claim c in Lukasiewicz: show exists X: X & X = Y",
        "claim c in BL: show inf(D for D if S & D >= S & E) = e_inf(S, E)",
        "claim c in Godel: show forall Y: exists Z: X & Y <= Z",
        "claim c in Godel: assume forall Z: M(Z) <= Z show M(M(X)) <= X",
        "claim c in Godel: show sqrt(X) >= X",
        "claim c in MTL: show (X <-> X) & (X <-> Y) <= (X <-> Y)",
        "claim c in MTL: assume X^3 show max(X -> Y, Y -> X, S) & X & Y = Y",
        "claim c in MTL: show X & (X -> X & Y) = X & Y",
        "claim c in Mine: assume X > 0 show F_gen(X, Y) & X & Y <= X & Y",
        "refute c in Mine: show X & Y >= X",
        "refute c in MTL: show X & (X -> Y) = X /\\ Y",
        "refute c in Godel: show forall Y: X <= Y",
        "refute c in Godel: show M(X) <= X",
        "refute c in Product: assume X * X = 1/2 show exists Y: Y > X and Y & Y < 1/2",
        "fairness c in Mine, MTL: bias S & E expect not-standard",
    ],
)
def test_each_part_of_the_language_is_certified(files, item):
    saved, claims = files
    claims.write_text(MINE + item)
    results = bl_verify.check(claims, certificates=saved, timeout=120)
    assert results.exit_code == 0 and all(result.certified for result in results), str(results)
    assert bl_verify.recheck(saved, claims).exit_code == 0


def test_a_certificate_in_a_tnorm_rests_on_its_laws(files):
    saved, claims = files
    claims.write_text(MINE + "claim c in Mine: show X & Y <= X")
    assert bl_verify.check(claims, certificates=saved, timeout=120).exit_code == 0
    claims.write_text(claims.read_text().replace("max(1 - x, y)", "y"))
    assert verdicts(bl_verify.recheck(saved, claims, select="c["))[0] == ["rejected"]
    saved.write_text(saved.read_text().replace('"tnorms"', '"others"'))
    assert "is a t-norm" in bl_verify.recheck(saved, claims, select="c[")[0].reason


def test_a_fault_in_an_encoding_is_caught(monkeypatch, run):
    monkeypatch.setattr(algebras.OneComponent, "residuum", algebras.OrdinalSum.residuum)
    assert bl_verify.prove("!!X -> X", logic="BL")[0].verdict == "proved"
    done = run("prove", "!!X -> X", "--logic", "BL", "--certify")
    assert done.exit_code == 1 and "A FAULT IN BL-VERIFY" in done.stdout
    example = bl_verify.prove("!!X -> X", logic="BL", certify=True)[0].counterexample
    assert bl_verify.eval("!!X -> X", example.values, logic=example.tnorm)[0].value < 1


def test_a_fault_in_the_producer_certifies_nothing(monkeypatch):
    monkeypatch.setattr(search.Arithmetic, "multipliers", lambda _, parts: [1] * len(parts))
    (result,) = bl_verify.prove("2 * X + Y <= 3", logic="Godel", certify=True)
    assert result.ok and result.certified is False and "do not cancel" in result.reason


def test_recheck_agrees_with_check(files, run):
    keys = ("name", "kind", "logic", "verdict", "ok", "file", "line", "certified")
    again, first = bl_verify.recheck(*files), bl_verify.check(files[1], certify=True)
    assert [[getattr(r, k) for k in keys] for r in again] == [
        [getattr(r, k) for k in keys] for r in first
    ]
    done = run("recheck", *files, "-q", "-k", "used", "--junit", "report.xml")
    assert (done.exit_code, done.stdout) == (0, "1 check: 1 as claimed; 1 certified\n")
    assert 'tests="1"' in (files[0].parent / "report.xml").read_text()


@pytest.mark.parametrize(
    ("name", "count"), [("certified_1", 22), ("plans_1", 29), ("products_1", 15), ("reals_1", 17)]
)
def test_a_stored_file_is_rechecked_with_no_solver(name, count):
    """Neither z3 nor any process can be had. Nor is the producer loaded."""
    script = f"""
import subprocess, sys
sys.modules["z3"] = sys.modules["cvc5"] = subprocess.Popen = None
sys.modules["bl_verify.prover.certificates"] = None
from bl_verify.cli import cli
cli(["recheck", {str(RELEASED / f"{name}.jsonl")!r}, {str(RELEASED / f"{name}.bl")!r}, "-q"])
"""
    done = subprocess.run([sys.executable, "-O", "-c", script], capture_output=True, text=True)
    assert done.stdout == f"{count} checks: {count} as claimed; {count} certified\n"
    assert done.returncode == 0


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("strict_bounds", "s < 1\nreal", "s <= 1\nreal"),
        ("an_operand", "h <= 1\n", "h <= 2\n"),
        ("below_zero", "real x, A[], T[,]", "real A[], T[,]\nreal x >= 1"),
        ("a_positive_total", "U[] > 0", "U[] >= 0"),
        ("a_positive_total", "total in Godel for n in 1..", "total in Godel for n in 0.."),
        (
            "each_size_cancels",
            "cancels in Godel for n, m in",
            "cancels in Godel for n in 0.., m in",
        ),
        ("by_cases", "k in 1..2", "k in 1..3"),
        ("at_two_sizes", "n, m in 1..: show sum(J", "n in 1..1, m in 1..: show sum(J"),
    ],
)
def test_a_certificate_does_not_serve_for_a_range_in_which_it_is_false(files, name, old, new):
    """Not even with the fingerprint of the changed claim."""
    saved, claims = files
    claims.write_text((RELEASED / "reals_1.bl").read_text().replace(old, new))
    (check,) = (each for each in collect([str(claims)]) if each.name == name)
    changed = {"meaning": meaning(Subject(*check.subject))}
    stored = (RELEASED / "reals_1.jsonl").read_text()
    saved.write_text(with_records(stored, lambda x: [x | changed] if x["name"] == name else []))
    (result,) = (each for each in bl_verify.recheck(saved, claims) if each.name == name)
    assert result.verdict == "rejected"


def test_the_file_is_the_same_on_each_run_and_under_pytest(files, text):
    saved, claims = files
    with ThreadPoolExecutor(2) as threads:
        bl_verify.check(claims, certificates="threads", executor=threads)
    assert saved.with_name("threads").read_text() == text

    def pytest_with(*options):
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", *options]
        env = os.environ | {"PYTHONHASHSEED": "7"}
        return subprocess.run(command, capture_output=True, text=True, env=env).stdout

    assert "5 passed" in pytest_with("--bl-certificates=pytest", "claims.bl")
    assert saved.with_name("pytest").read_text() == text
    claims.write_text(CLAIMS.replace("= X & Y", "= Y & X"))
    assert "3 failed, 2 passed" in pytest_with("--bl-recheck=pytest", "claims.bl")


@pytest.mark.parametrize(
    ("old", "new", "expected", "code"),
    [
        ("= X & Y", "= X /\\ Y", "rejected rejected rejected refuted proved", 1),
        ("X & X = X", "X & X >= X", "proved proved proved rejected proved", 1),
        ("using", "assume X < 1 using", "proved proved rejected refuted proved", 1),
        ("refute idem", "claim idem", "proved proved proved refuted proved", 1),
        ("in Lukasiewicz", "in Product", "proved proved proved unknown proved", 3),
        ("below", "renamed", "proved proved proved refuted proved", 0),
        ("Both", "Renamed", "proved proved proved refuted proved", 0),
    ],
)
def test_a_certificate_is_tied_to_what_its_item_means(files, old, new, expected, code):
    files[1].write_text(CLAIMS.replace(old, new))
    assert verdicts(bl_verify.recheck(*files)) == (expected.split(), code)


def test_a_claim_needs_the_certificates_of_those_that_it_uses(files, text):
    saved, claims = files
    saved.write_text(with_records(text, lambda record: [record] * (record["name"] != "below")))
    (result,) = bl_verify.recheck(saved, claims, select="used")
    assert result.verdict == "unknown" and "it uses `below`" in result.reason
    bl_verify.check(claims, select="used", certificates=saved)
    assert bl_verify.recheck(saved, claims, select="used")


def test_a_claim_that_uses_a_refuted_one_is_rejected(files):
    """Its own certificate is right: it follows from the false claim."""
    saved, claims = files
    claims.write_text("var X\nclaim a in BL: show X\nclaim b in BL: using a show X > 0")
    pairs = zip(collect([str(claims)]), map(bl_verify.Verdict, ["refuted", "proved"]), strict=True)
    save_records(
        saved,
        [certify._Recorder(Subject(*c.subject), {}).record(verdict, None) for c, verdict in pairs],
    )
    assert verdicts(bl_verify.recheck(saved, claims)) == (["refuted", "rejected"], 1)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("divisibility", {"verdict": "refuted"}),
        ("divisibility", {"verdict": "vacuous"}),
        ("divisibility", {"verdict": ["proved"]}),
        ("divisibility", {"parts": []}),
        ("divisibility", {"parts": 7}),
        ("divisibility", {"parts": [{"kind": "of a later release"}]}),
        ("divisibility", {"logic": "MTL"}),
        ("divisibility", {"witness": [[], 0]}),
        ("contraction", {"verdict": "proved"}),
        ("contraction", {"parts": [{"kind": "counterexample", "point": {"tnorm": "?"}}]}),
        ("worst_case", {"verdict": "convertible"}),
        ("worst_case", {"verdict": "not-standard"}),
        ("plain", {"verdict": "standard"}),
        ("plain", {"witness": [[], 0]}),
        ("too_harsh", {"verdict": "standard"}),
    ],
    ids=str,
)
def test_a_changed_record_is_rejected(tmp_path, name, change):
    changed = with_records(STORED.read_text(), lambda r: [r | change if r["name"] == name else r])
    (tmp_path / "saved").write_text(changed)
    results = bl_verify.recheck(tmp_path / "saved", STORED_CLAIMS, select=name)
    assert {result.verdict for result in results} == {"rejected"} and results.exit_code == 1


@pytest.mark.parametrize(
    ("damage", "error"),
    [
        (lambda text: "", "saved: error: this is not a file of certificates"),
        (lambda text: CLAIMS, "saved: error: this is not a file of certificates"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "has version 2"),
        (lambda text: text[:-30], "saved:5: error: this line is damaged"),
        (lambda text: text.replace(":null", ":0.5", 1), "error: this line is damaged"),
        (lambda text: text + "[" * 100_000, "saved:6: error: this line is damaged"),
        (lambda text: text + "9" * 100_000, "saved:6: error: this line is damaged"),
        (lambda text: text.rsplit("\n", 2)[0], "does not hold as many"),
        (
            lambda text: text + " " * (limits.CERTIFICATE_BYTES + 2),
            "line is over the limit of 8 MB",
        ),
        (lambda text: text + "[]," * limits.CERTIFICATE_LISTS + "{}", "1,000,000 lists"),
        (lambda text: "\udcff" + text, "not UTF-8"),
    ],
)
def test_a_damaged_file_is_bad_input(files, text, run, damage, error):
    files[0].write_text(damage(text), errors="surrogateescape")
    done = run("recheck", "saved", "claims.bl")
    assert done.exit_code == 2 and error in done.stderr


def test_files_as_people_save_them_and_files_that_cannot_be_used(files, text, run):
    saved, claims = files
    saved.write_text("\n" + text.replace("\n", "\n\n"), "utf-8-sig", newline="\r\n")
    assert bl_verify.recheck(saved, claims)
    os.truncate(saved, limits.CERTIFICATE_FILE_BYTES + 1)
    assert "over the limit of 100 MB" in run("recheck", saved, claims).stderr
    assert "cannot read this file" in run("recheck", "missing", claims).stderr
    assert "must not replace a .bl file" in run("check", claims, "--certificates", claims).stderr
    assert claims.read_text() == CLAIMS


def test_what_is_not_certified_passes_nowhere(files, run):
    files[1].write_text("var X\nclaim fine in Godel: show X <= 1\nclaim hard in Godel: show X >= 0")
    proof = certify._Recorder._proof

    def give_up_on_one(recorder, claim):
        if claim.name != "fine":
            raise certify.NotFound("none was found")
        return proof(recorder, claim)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(certify._Recorder, "_proof", give_up_on_one)
        for command in (
            "check claims.bl --certify --junit r.xml",
            "export claims.bl --to latex --certify",
            "prove X<=1 --logic Godel --certify",
            "standard-form --factor 0 --logic Godel --certify",
        ):
            done = run(*command.split())
            assert done.exit_code == 3 and "not certified: none was found" in done.output
        assert 'errors="1"' in files[0].with_name("r.xml").read_text()
        assert run("check", "claims.bl", "--certify", "-k", "fine").exit_code == 0
        options = ["-p", "no:hypothesispytest", "-p", "no:unraisableexception", "--bl-certify"]
        assert pytest.main([*options, "claims.bl"]) == 3
        files[1].write_text(files[1].read_text() + "\nclaim wrong in Godel: show X")
        assert run("check", "claims.bl", "--certify").exit_code == 1
        assert pytest.main([*options, "claims.bl"]) == 1


def forged(path, verdict):
    """A record with right proofs that `1 & 1` serves as a factor, whatever the verdict is."""
    (check,) = collect([str(path)])
    result = replace(check.run(20), _witness=Term(Op.TNORM, (ONE, ONE)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(certify, "rivals_of", lambda *_: [])
        return certify._Recorder(Subject(*check.subject), {}).record(
            bl_verify.Verdict(verdict), result
        )


def test_a_standard_definition_cannot_be_passed_off_as_convertible(files):
    saved, claims = files
    claims.write_text("var S, E\nfairness f in Product: assume S > 0 bias S * E")
    assert verdicts(bl_verify.check(claims, certificates=saved)) == (["standard"], 0)
    assert verdicts(bl_verify.recheck(saved, claims)) == (["standard"], 0)
    saved.write_text(saved.read_text().replace('"standard"', '"convertible"'))
    assert verdicts(bl_verify.recheck(saved, claims)) == (["rejected"], 1)
    save_records(saved, [forged(claims, "convertible")])
    (result,) = bl_verify.recheck(saved, claims)
    assert result.verdict == "rejected" and "nothing rules out that it is standard" in result.reason


@pytest.mark.parametrize(
    "definition",
    [
        "in Godel, Product, Lukasiewicz, BL: bias S & E & E",
        "in Product: bias S * E * F",
        "in Product for n in 1..2, m in 1..: factor if n = 2 then F else F_gen(S, E)",
        "in Product: assume S = 3/7 and E > 0 bias S * E / 2",
    ],
)
def test_a_convertible_one_needs_no_saved_point_against_standard(files, definition):
    saved, claims = files
    claims.write_text(f"var S, E, F\nfairness f {definition}")
    expected = verdicts(bl_verify.check(claims, certificates=saved))
    assert (set(expected[0]), expected[1]) == ({"convertible"}, 0)
    assert verdicts(bl_verify.recheck(saved, claims)) == expected
    saved.write_text(with_records(saved.read_text(), lambda record: [record | {"against": []}]))
    assert verdicts(bl_verify.recheck(saved, claims)) == expected


def test_a_line_that_repeats_one_clause_runs_out_of_room(files, monkeypatch):
    def repeated(record):
        for proof in record["parts"][0]["proofs"] if record["name"] == "divisibility" else ():
            laws = [step for step in proof[2] if step[0] == "meaning"]
            proof[2] += [[*step[:2], step[2][:1] * 10_000] for step in laws[:1]]
        return [record]

    files[0].write_text(with_records(STORED.read_text(), repeated))
    again = partial(bl_verify.recheck, files[0], STORED_CLAIMS, select="divisibility and Godel")
    assert again()
    monkeypatch.setattr(limits, "REFUTATION_MEGABYTES", 1)
    (result,) = again()
    assert result.verdict == "rejected" and "over the limit of 1 MB" in result.reason


class PicklingThread(ThreadPoolExecutor):
    """Each task gets a copy of its checks, as it does in another process."""

    def submit(self, *task):
        return super().submit(*pickle.loads(pickle.dumps(task)))


@pytest.mark.parametrize("is_sent", [False, True])
def test_each_claim_of_a_chain_is_certified_once(files, monkeypatch, is_sent):
    links = [f"claim c{i} in Godel: using c{i - 1} show X <= {i + 1}" for i in range(1, 12)]
    files[1].write_text("\n".join(["var X claim c0 in Godel: show X <= 1", *links]))
    made, record = [], certify._Recorder.record
    monkeypatch.setattr(certify._Recorder, "record", lambda *args: made.append(1) or record(*args))
    with PicklingThread(1) as thread:
        assert bl_verify.check(files[1], certify=True, executor=thread if is_sent else None)
    assert len(made) == 12
