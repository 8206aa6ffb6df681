"""An expression that starts with a minus sign is no option, and a mistyped option is an error."""

import json

import pytest


@pytest.mark.parametrize(
    "words",
    [
        ["-theta >= 1"],
        ["-h >= 1"],
        ["-h=1"],
        ["--h >= 1"],
        ["--", "-h"],
        ["-theta >= 1", "--assume", "-h <= 0"],
        ["--assume=-theta <= 0", "-theta >= 1"],
    ],
)
def test_a_claim_with_a_leading_minus_is_decided(run, words):
    outcome = run("prove", "--logic", "Godel", *words)
    assert (outcome.exit_code, outcome.stdout.split()[0]) == (1, "refuted")


def test_every_command_takes_one(run):
    def result(*words):
        outcome = run(*words, "--logic", "Godel", "--format", "json")
        return json.loads(outcome.stdout)["results"][0]

    assert result("bound", "-theta")["least"]["value"] == "-1"
    assert result("eval", "-theta", "theta=1/4")["value"] == "-1/4"
    assert result("derive", "-theta + 2 * theta")["closed_form"] == "theta"
    assert result("standard-form", "--factor", "-h + h")["verdict"] == "standard"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["prove", "X", "--logc", "Godel"], "--logic"),
        (["prove", "--certfy"], "--certify"),
        (["prove", "-certify"], "--certify"),
        (["prove", "-help"], "--help"),
        (["bound", "-logic=Godel"], "--logic"),
        (["derive", "X", "-q"], "extra argument"),
        (["eval", "X", "X=1", "-theta"], "neither an option"),
        (["prove", "X", "--assume"], "requires an argument"),
        (["prove", "X", "--assume", "--certify"], "requires an argument"),
        (["hooker-williams", "-half", "--delta", "0"], "not a number"),
    ],
)
def test_a_slip_is_an_error(run, words, message):
    outcome = run(*words)
    assert outcome.exit_code == 2
    assert message in outcome.stderr


@pytest.mark.parametrize("flag", ["-h", "--help"])
def test_the_help_is_still_there(run, flag):
    outcome = run("prove", "-theta >= 1", flag)
    assert (outcome.exit_code, outcome.stdout.split()[0]) == (0, "Usage:")
