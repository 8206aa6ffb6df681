"""The options that several commands share, and printing what a job returns."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import NoReturn

import click

from bl_verify.base import limits
from bl_verify.base.errors import InputError, Place
from bl_verify.display.outcome import Outcome

output_format = click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json"]),
    default="text",
    help="Text for people (the default), or JSON.",
)
logic = click.option(
    "--logic",
    multiple=True,
    metavar="LOGIC",
    help="Godel, Product, Lukasiewicz, BL, MTL, an ordinal sum or a `tnorm`. May be repeated.",
)
timeout = click.option(
    "--timeout",
    type=float,
    default=limits.DEFAULT_TIMEOUT,
    show_default=True,
    metavar="SECONDS",
    help="The solver's time for each claim and logic.",
)
assume = click.option(
    "--assume", multiple=True, metavar="COND", help="A condition to assume. May be repeated."
)
real = click.option(
    "--real",
    multiple=True,
    metavar="NAMES",
    help="Real variables, with any bound: 'x, y' or 'eps >= 0'. May be repeated.",
)
event = click.option(
    "--event",
    multiple=True,
    metavar="NAMES",
    help="Events, which each person meets or not: 'G, Y'. May be repeated.",
)
random = click.option(
    "--random",
    multiple=True,
    metavar="NAMES",
    help="Random variables, with a value in [0,1] for each person. May be repeated.",
)
sizes = click.option(
    "--for",
    "sizes",
    multiple=True,
    metavar="RANGE",
    help="A size for folds: 'n in 1..8', or 'n in 1..' for all. May be repeated.",
)
size = click.option(
    "--size",
    multiple=True,
    metavar="NAME=N",
    callback=lambda _, __, given: assigned(given),
    help="A size for folds, such as n=2. May be repeated.",
)
each_size = click.option(
    "--for",
    "sizes",
    multiple=True,
    metavar="RANGE",
    help="Sizes to take one at a time, such as 'n in 1..4'. May be repeated.",
)
imports = click.option(
    "--import",
    "imports",
    multiple=True,
    metavar="FILE",
    help="A .bl file whose definitions may be used. May be repeated.",
)
explain = click.option("--explain", is_flag=True, help="Also say why each proved claim holds.")
certify = click.option(
    "--certify", is_flag=True, help="Also have the kernel check a certificate of each verdict."
)
write_population = click.option(
    "--write-population", metavar="FILE.csv", help="Save the people of a counterexample."
)
plot = click.option("--plot", metavar="FILE", help="Draw a picture: .png, .svg or .pdf.")
report = click.option("--report", metavar="FILE.html", help="Write one self-contained page.")


def assigned(assignments: Iterable[str]) -> dict[str, str]:
    """The names and values of arguments such as `X=1/2`."""
    values: dict[str, str] = {}
    for assignment in assignments:
        name, sign, value = (part.strip() for part in assignment.partition("="))
        place = Place("<argument>", 1, 1, len(assignment), assignment)
        if not (name and sign and value) or name.startswith("-"):
            hint = "write NAME=VALUE with no spaces, as in X=1/2; --help lists the options"
            raise InputError("this is neither an option nor a variable's value", place, hint)
        if values.setdefault(name, value) != value:
            raise InputError(f"`{name}` already has a value", place, "keep one of the two")
    return values


def warm_up_solver() -> None:
    """Start the solver's process now, so that it loads while we import and parse."""
    from bl_verify.prover.solving.solver import Z3

    Z3.start()


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and _reads_escapes()


def _reads_escapes() -> bool:
    """Unlike Windows Terminal, the older console prints colour codes as text."""
    if sys.platform == "win32":
        from ctypes import byref, c_ulong, c_void_p, windll
        from msvcrt import get_osfhandle

        mode = c_ulong()
        windll.kernel32.GetConsoleMode(c_void_p(get_osfhandle(1)), byref(mode))
        return bool(mode.value & 4)  # ENABLE_VIRTUAL_TERMINAL_PROCESSING
    return True


def finish(outcome: Outcome, output_format: str) -> NoReturn:
    """Print the outcome to standard output, and exit."""
    if output_format == "json":
        import json

        click.echo(json.dumps(outcome.to_dict(), indent=2, allow_nan=False))
    else:
        click.echo(outcome._coloured() if wants_colour() else str(outcome))
    sys.exit(outcome.exit_code)
