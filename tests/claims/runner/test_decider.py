"""Checks that are decided once for each meaning, in workers that can be stopped."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from threading import Event

import psutil
import pytest

from bl_verify.claims.runner import decider as deciding
from bl_verify.claims.runner.checks import checks_of
from bl_verify.claims.runner.decider import Decider
from bl_verify.claims.runner.meanings import MeaningKeys, unplaced
from bl_verify.language.rereading import Rereader
from tests.claims.runner import odd_runs

PATH = Path("a.bl").resolve()
FILE = """var X, Y, B[]
def f(x) = x & x
tnorm T(x, y): conjunction min(x, y) residuum if x <= y then 1 else y
claim a in Godel: show f(X) = X
claim b in Godel: using a show X <= f(X) show Y <= X
claim c in T: show X <= 1
claim d in Godel for n in 1..2: show X / B[n] >= 0
fairness e in Godel: factor X
axiom g in Godel: X -> X
lemma h in Godel: X proof 1. X by A1 qed
"""


def checks_in(text, reader=None):
    return list(checks_of(Rereader(reader, {PATH: text}).load(PATH, "a.bl")))


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("var", "# A comment.\n\nvar Z,", ""),
        (" show Y", "\n  show Y", ""),
        ("claim c", "claim renamed", ""),
        ("f(X) = X", "(f( (X) )) == X", ""),
        ("x & x", "x & x & x", "ab"),
        ("f(X) = X", "f(X) >= X", "ab"),
        ("Y <= X", "X >= Y", "b"),
        ("claim a in Godel", "claim a in Godel, BL", "ab"),
        ("claim c", "refute c", "c"),
        ("min(x, y)", "min(y, x)", "Tc"),
        ("1..2", "1..3", "d"),
        ("factor X", "factor X expect standard", "e"),
        ("factor X", "assume X < 1 factor X", "e"),
        ("X -> X", "X -> Y", "g"),
    ],
)
def test_a_key_changes_just_when_the_meaning_does(old, new, changed):
    meanings = MeaningKeys()
    before = [keys[0] for keys in meanings.keys(checks_in(FILE))]
    checks = checks_in(FILE.replace(old, new))
    after = zip(checks, meanings.keys(checks), strict=True)
    assert {c.name for c, keys in after if keys[0] not in before} == {*changed, "h"}


def test_a_known_verdict_of_a_used_claim_is_taken():
    check = checks_in("claim a in BL: show 1 claim b in BL: using a show 1")[1]
    assert "which is unknown" in unplaced(check, ["unknown"])[0].run(60).reason
    assert unplaced(check, [None])[0].run(60).ok


@pytest.fixture(scope="module")
def settled():
    """Want a text's checks, and wait for those that are not slow."""
    arrived = Event()

    def settle(text):
        asked = decider.want("owner", checks_in(text))
        while not all(each.is_settled or each.check.name.startswith("slow") for each in asked):
            assert arrived.wait(120)
            arrived.clear()
        return asked

    before = set(psutil.Process().children())
    with closing(decider := Decider(odd_runs.run, arrived.set)):
        settle.decider = decider
        yield settle
    assert set(psutil.Process().children()) <= before


def test_a_result_that_serves_again_is_that_of_a_fresh_run(settled):
    text = FILE.replace("fairness e in Godel: factor X", "fairness e in Godel: bias E / X")
    settled(text)
    moved = "\n\n" + text.replace(" show", "\n show").replace("claim d", "claim other")
    asked = settled(moved)
    assert not any(each.is_new for each in asked)
    fresh = [replace(check.run(60), seconds=0) for check in checks_in(moved)]
    assert [replace(each.outcome(), seconds=0) for each in asked] == fresh
    assert sum(result._place is not None for result in fresh) == 3


def test_slow_checks_hold_up_no_other_and_are_stopped_once_unwanted(settled, monkeypatch):
    monkeypatch.setattr(deciding, "_SLOW_SECONDS", 0.01)
    slow = "claim slow1 in BL: show 1/3 claim slow2 in BL: show 1/4 "
    *_, quick = settled(f"{slow} claim quick in BL: show 1/5")
    assert quick.outcome().verdict == "refuted"
    monkeypatch.setattr(deciding, "_SLOW_SECONDS", 600)
    (worker,) = [x.worker for x in settled.decider._lanes if x.job and not x.job.outcome]
    (faulty,) = settled("claim faulty in BL: show 1/6")
    assert isinstance(faulty.outcome(), ZeroDivisionError)
    assert worker.process.wait(120) != 0


def test_a_check_that_kills_two_workers_is_unknown(settled):
    result = settled("\nclaim fatal in BL: show 1/7")[0].outcome()
    assert (result.verdict, result.line) == ("unknown", 2) and "lost twice" in result.reason


def test_old_results_are_forgotten(settled, monkeypatch):
    monkeypatch.setattr(deciding, "_SPARE_RESULTS", 0)
    for at in range(12):
        settled(f"claim a in BL: show {at} > 0")
    assert len(settled.decider._jobs) == settled.decider._most_wanted < 12
