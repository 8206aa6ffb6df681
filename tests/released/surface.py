"""What programs can see of bl-verify: signatures, options, attributes, JSON keys and exit codes.

`python -m tests.released.surface` adds today's surface to surface.json. Run it for a release.
"""

import inspect
import json
import shlex
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import click
from click.testing import CliRunner

import bl_verify
from bl_verify.cli import cli
from tests.folders import EXAMPLES, RELEASED

PINNED = RELEASED / "surface.json"
FILES = {
    "people.csv": "name,income,chance,repaid\nann,30,0.2,1\nbo,31,0.9,0\ncy,80,0.5,1\n",
    "false.bl": "var X\nclaim wrong in Product: show X -> X & X\n",
    "hard.bl": "var B[]\nclaim large in BL for n in 1..: show sum(B[i] for i in 1..n) <= 1e9\n",
    "bad.bl": "claim unfinished: show\n",
}
HIRING = "hiring.csv --group region --prediction invited"
LOANS = "loans.csv --protected race,gender --label repaid"
PEOPLE = "people.csv --prediction chance --probabilities --id name"
RUNS = [
    "check format_1.bl --cross-check",
    "check false.bl",
    "check hard.bl --timeout 0.3",
    "check bad.bl",
    "prove 'X & Y -> X'",
    "prove 'X -> X & X'",
    "prove 'X / Y >= 0'",
    "prove X --assume 'X > 1'",
    "prove 'sum(B[i] for i in 1..n) <= 1' --for 'n in 1..3' --logic BL",
    "prove 'X &'",
    "eval 'X & Y' X=1/2 Y=1/3",
    "eval 'X / Y' X=1/2 Y=0",
    "eval 'X & Y' X=1/2",
    "standard-form --factor '~B' --logic Godel --closed-form",
    "standard-form --factor '~B' --logic Godel --strict",
    "standard-form --bias E",
    "derive 'X -> Y'",
    "derive 'X / Y' --logic Product",
    "bound 'X & ~X' --logic Lukasiewicz",
    "bound 'X & K' --in-terms-of K --logic Godel",
    "compare -k 'worst or four' --logic Godel",
    "export format_1.bl --to smtlib -k everywhere",
    "export format_1.bl --to metamath",
    f"audit {HIRING} --label qualified --score score",
    f"audit {HIRING} --definition format_1.bl:tolerant --set Tol=0.2 --fail-under 1",
    f"audit {HIRING} --beliefs belief_model_v1.json --logic Product",
    f"audit {HIRING} --label absent",
    f"audit {HIRING} --label qualified --within gender --require 'fpr_gap <= 0.1' --logic Product",
    "audit hiring.csv --group gender --metric mean --value score --sample-weight score",
    "audit hiring.csv --group gender,score --bins score=0.5 --marginals --prediction score "
    "--threshold 0.7,median --min-share 0.1 --logic Product",
    "audit hiring.csv --group gender --prediction invited --label qualified --each-class "
    "--logic Product",
    "hooker-williams 0.5 0.9 --delta 0.2",
    "choose-logic --no-vanishes --no-weakest-link",
    "fit-beliefs ratings.csv --model linear",
    f"subgroups {LOANS} --prediction approved --shuffles 19",
    f"subgroups {LOANS} --prediction approved --family linear --effort 0.1 --shuffles 0",
    f"learn {LOANS} --exclude applicant,approved --family conjunction --gamma 0.05 --holdout 0.3",
    "predict fair_classifier_v1.json loans.csv",
    f"individual {PEOPLE} --features income --weight income=0.01",
    f"individual {PEOPLE} --label repaid",
]
_LOANS = {"protected": ["race", "gender"], "label": "repaid"}
CALLS = {
    "prove": lambda: bl_verify.prove("X -> X & X", logic="Product"),
    "prove[0]": lambda: CALLS["prove"]()[0],
    "prove[0].counterexample": lambda: CALLS["prove[0]"]().counterexample,
    "eval": lambda: bl_verify.eval("X", X=1),
    "eval[0]": lambda: CALLS["eval"]()[0],
    "derive": lambda: bl_verify.derive("!X"),
    "derive[0]": lambda: CALLS["derive"]()[0],
    "bound[0]": lambda: bl_verify.bound("X", logic="Godel")[0],
    "bound[0].least": lambda: CALLS["bound[0]"]().least,
    "compare[0]": lambda: bl_verify.compare(select="worst or four", logic="Godel")[0],
    "vectorize": lambda: bl_verify.vectorize("!X", logic="Godel"),
    "export": lambda: bl_verify.export("format_1.bl", to="metamath"),
    "audit": lambda: bl_verify.audit("hiring.csv", group="region", prediction="invited"),
    "hooker_williams": lambda: bl_verify.hooker_williams([0.5, 0.9], delta=0.2),
    "choose_logic": lambda: bl_verify.choose_logic(vanishes=False, weakest_link=False),
    "fit_beliefs": lambda: bl_verify.fit_beliefs("ratings.csv", model="linear"),
    "subgroups": lambda: bl_verify.subgroups(
        "loans.csv", **_LOANS, prediction="approved", shuffles=0
    ),
    "learn": lambda: bl_verify.learn(
        "loans.csv", **_LOANS, features="income", family="conjunction", gamma=0.05
    ),
    "predict": lambda: bl_verify.predict("fair_classifier_v1.json", "loans.csv"),
    "individual": lambda: bl_verify.individual(
        "people.csv", prediction="chance", probabilities=True, label="repaid"
    ),
    "InputError": lambda: bl_verify.InputError("a cause"),
}


def prepare(folder):
    for source in (*EXAMPLES.glob("*.csv"), *RELEASED.glob("*_*1.*")):
        shutil.copy(source, folder)
    for name, text in FILES.items():
        Path(folder, name).write_text(text)


def parameters(function):
    """A parameter that can be given by position is known by that position too."""
    return [
        f"{p.kind.description} {p.name}"
        + (f" at {at}" if p.kind < p.VAR_POSITIONAL else "")
        + (f" = {p.default!r}" if p.default is not p.empty else "")
        for at, p in enumerate(inspect.signature(function).parameters.values())
        if not p.name.startswith("_")
    ]


def members(thing):
    """Its public attributes, with the parameters of those methods that are ours."""
    found = []
    for name in (name for name in dir(thing) if not name.startswith("_")):
        member = inspect.getattr_static(thing, name)
        member = getattr(member, "__func__", member)
        if not inspect.isfunction(member):
            found.append(name)
        elif member.__module__.startswith("bl_verify") and "_request" not in name:
            found += [name, *(f"{name}: {each}" for each in parameters(member))]
    return found


def of_name(name):
    public = getattr(bl_verify, name)
    if name == "Verdict":
        return [f"{verdict.name} = {verdict.value}" for verdict in public]
    if inspect.isclass(public):
        return [*parameters(public.__init__), *members(public)]
    return parameters(public)


def of_command(name):
    found = []
    for option in cli.get_command(click.Context(cli), name).params:
        traits = [
            *(["may be left out"] if not option.required else []),
            *(["may be repeated"] if option.multiple or option.nargs < 0 else []),
            "is a flag" if getattr(option, "is_flag", False) else "takes a value",
            *(f"may be {choice}" for choice in getattr(option.type, "choices", ())),
        ]
        if isinstance(option.default, str | int | float) and option.default is not False:
            traits.append(f"is {option.default} by default")
        found += [f"{flag} {t}" for flag in (*option.opts, *option.secondary_opts) for t in traits]
    return found


def keys(data, path=""):
    if isinstance(data, list):
        return [key for each in data for key in keys(each, f"{path}[]")]
    if not isinstance(data, dict) or path.endswith((".values", ".documents")):
        return [path]
    return [key for name, each in data.items() for key in keys(each, f"{path}.{name}")]


def of_run(line):
    done = CliRunner().invoke(cli, [*shlex.split(line), "--format", "json"], catch_exceptions=False)
    return [f"exit {done.exit_code}", *(keys(json.loads(done.stdout)) if done.stdout else ())]


def of_call(name):
    return members(CALLS[name]())


FACTS = {"name": of_name, "command": of_command, "run": of_run, "call": of_call}


def record():
    pinned = json.loads(PINNED.read_text()) if PINNED.exists() else {}
    subjects = {
        "name": [*bl_verify.__all__, "SubgroupFairClassifier"],
        "command": cli.list_commands(click.Context(cli)),
        "run": RUNS,
        "call": CALLS,
    }
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        prepare(folder)
        for kind, listed in subjects.items():
            for subject in listed:
                before = pinned.setdefault(kind, {}).get(subject, [])
                pinned[kind][subject] = list(dict.fromkeys([*before, *FACTS[kind](subject)]))
    PINNED.write_text(json.dumps(pinned, indent=0) + "\n")


if __name__ == "__main__":
    record()
