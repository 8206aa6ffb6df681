"""The examples in `steps.txt`. To write what each gives: python -m tests.kernel.laws.steps

A row is `[LOGIC] [from LEAST N,M] PREMISES |- GOAL by RULE ARGUMENTS by ...`, with `;` in lists.
The lines under it are the sequents that are left, or why the step is rejected. `k` is any whole
number, `two` is 2, and `sum{B[i]}` is over 1..n. For new variables there are the whole `w` and `z`,
the real `r`, and the truth values `V` and `T`. `EA` and `EB` are events, and `RA` and `RB` random.
A condition on a person starts with `@`.
"""

import re
from functools import cache
from pathlib import Path

from bl_verify.claims.logics import logics_of
from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.plans import taken
from bl_verify.kernel.rejection import Rejected
from bl_verify.kernel.sequents import Sequent, Step
from bl_verify.language.arguments import Reader
from bl_verify.language.printer import show
from bl_verify.logic.sizes import size_variable
from bl_verify.logic.terms import (
    NEVER,
    Op,
    Term,
    as_condition,
    bottom_up,
    chain,
    const,
    member,
    substitute,
    subterms,
    var,
)
from bl_verify.logic.variables import EVENTS, RANDOM, REALS, WHOLES
from tests.strategies import SIZE

PATH = Path(__file__).with_suffix(".txt")
_ROW = re.compile(r"(?:\[(.*?)\] )?(?:from ([\d,]+) )?(?:(.*?) ?\|- (.*?) )?by (.*)")
_NAMES = {name: var(f"${name}", WHOLES) for name in ("k", "w", "z", "two")} | {"n": SIZE}
_NAMES |= {"m": size_variable(1)}
_NAMES |= {"r": var("$r", REALS), "V": var("$V"), "T": var("$T"), "none": NEVER}
_NAMES |= {"kernels": var("#length.0", WHOLES), "W1": member("$W", (1,), WHOLES)}
_NAMES |= {x: var(x, EVENTS) for x in ("EA", "EB")} | {x: var(x, RANDOM) for x in ("RA", "RB")}


def rows():
    """Each row, with the lines under it."""
    found = re.findall(r"^([^#\s].*)\n((?: {4}.*\n)*)", PATH.read_text("utf-8"), re.MULTILINE)
    return {row: [line.strip() for line in lines.splitlines()] for row, lines in found}


@cache
def term(text):
    text = re.sub(r"\{(.*?)\}", r"(\1 for i in 1..n)", text)
    text = re.sub(r"⟨(.*?)⟩", r"(\1 for j in 1..n)", text)
    if text.strip().startswith("@"):
        return term(f"Pr({text.strip()[1:]})").args[0]
    found = Reader().term(text, local=_NAMES)
    return substitute(found, {_NAMES["two"]: const(2)})


def _terms(text):
    return [term(each) for each in (text or "").split(";") if each.strip()]


@cache
def _logic(name):
    return logics_of(name or "BL", timeout=120)[0]


def read(row):
    """Its sequent and its steps."""
    logic, least, premises, goal, steps = _ROW.fullmatch(row).groups()
    forms = NormalForms(tuple(map(int, least.split(","))) if least else ())
    *premises, goal = map(
        forms.canonical, map(as_condition, [*_terms(premises), term(goal or "none")])
    )
    named = (step.partition(" ") for step in steps.split(" by "))
    plan = [Step(rule, tuple(map(forms.canonical, _terms(args)))) for rule, _, args in named]
    return Sequent(_logic(logic), forms, tuple(premises), goal), plan


def left_by(sequent, plan):
    left = [sequent]
    for step in plan:
        left = [new for each in left for new in taken(each, step)]
    return left


def outcome(row):
    sequent, plan = read(row)
    try:
        left = left_by(sequent, plan)
    except Rejected as fault:
        return [f"rejected: {fault}"]
    return [_spelled(each, each.logic != sequent.logic) for each in left]


def _shown(root):
    """The printer takes only an `and` or an `or` of two, and no logarithm."""

    def step(term, args):
        if term.op is Op.LOG_ABS:
            return Term(Op.CALL, tuple(args), "log")
        is_junction = term.op in (Op.AND, Op.OR) and len(args) != 2
        return chain(term.op, args) if is_junction else Term(term.op, tuple(args), term.value)

    return show(bottom_up(root, step))


def _spelled(sequent, with_logic):
    goal = "" if sequent.goal is NEVER else f" |- {_shown(sequent.goal)}"
    premises = "; ".join(map(_shown, sequent.premises))
    reals = [x.value.name for x in subterms(sequent.failure) if x.range is REALS]
    notes = [str(sequent.logic)] * with_logic + [f"real {name}" for name in reals]
    return "".join([*(f"[{note}] " for note in notes), f"{premises}{goal}".strip()])


if __name__ == "__main__":
    lines = [line for line in PATH.read_text("utf-8").splitlines() if not line.startswith(" ")]
    under = {row: [f"    {x}" for x in outcome(row)] for row in rows()}
    PATH.write_text("".join(f"{x}\n" for row in lines for x in (row, *under.get(row, ()))), "utf-8")
