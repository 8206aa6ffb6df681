"""python -m soundness.mutation kernel | searches [PATH...]"""

from __future__ import annotations

import inspect
import os
import shlex
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from random import Random
from types import ModuleType

import click
import pytest

from soundness.mutation import verdicts
from soundness.mutation.mutants import Mutant, NotMade, mutants_of
from soundness.mutation.probes import Bench, Probe, first_failure

_ROOT = Path(__file__).parents[2]
# The rest of these folders is trusted: encodings, replay, and the order of a verdict's questions.
_SEARCHES = {
    "every_n": "induction instances invariants polarity sizes",
    "sums": "*",
    "quantifiers": "by_matching calls instances limits matched search simple_functions",
    "matching": "*",
    "products": "divisors lemmas logarithms search unknowns",
    "left_continuous": "paths",
    "witnesses": "climbing guesses shrink symmetry",
    "certificates": "*",
}
# These are slow, and only show that what other tests pin is true.
_SLOW = "loses_no_counterexample of_folds_is_true of_quantifiers_is_true of_products_is_true"
_QUICK = f"not ({' or '.join(_SLOW.split())} or law_is_tried or keep_each or is_spelled_out)"
# How many false claims, and how many others, a mutated search gets.
_FALSE_CLAIMS, _OTHER_CLAIMS = 2, 1

paths = click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
sample = click.option("--sample", type=int, help="Try only so many mutants, drawn at random.")
seed = click.option("--seed", default=1, show_default=True)


@click.group()
def main() -> None:
    """Change one thing at a time in these files and folders, and see what comes of it."""


@main.command()
@paths
@click.option("--tests", default="tests/kernel", show_default=True, help="Arguments for pytest.")
@sample
@seed
def kernel(paths: Sequence[Path], tests: str, sample: int | None, seed: int) -> None:
    """Print each mutant that no test notices. Tests that need a fixture are left out."""
    modules = _modules(paths or [_ROOT / "bl_verify" / "kernel"])
    mutants, collected = _drawn(modules, sample, seed), _Collected()
    if pytest.main(
        ["--collect-only", "-qqq", "--disable-warnings", "-k", _QUICK, *shlex.split(tests)],
        [collected],
    ):
        sys.exit("the tests were not collected")
    bench, recent = Bench(modules, collected.probes), list[Probe]()

    def fate(mutant: Mutant) -> str:
        """A test that has just caught a mutant nearby goes first, and then the cheapest."""
        probes = sorted(bench.reaching(mutant), key=lambda x: (x not in recent, bench.seconds[x]))
        if failure := first_failure(mutant, probes):
            recent[:] = recent if failure.probe in recent else [failure.probe, *recent[:2]]
            return "caught"
        click.echo(f"{mutant}{'' if probes else '  [not reached]'}")
        return "survived" if probes else "not reached"

    _summed_up(mutants, fate)


@main.command()
@paths
@sample
@seed
def searches(paths: Sequence[Path], sample: int | None, seed: int) -> None:
    """Print each mutant that gives a wrong verdict. Exits 1 if there is one."""
    files = (f"{folder}/{name}.py" for folder, x in _SEARCHES.items() for name in x.split())
    modules = _modules(paths or [y for x in files for y in _ROOT.glob(f"bl_verify/prover/{x}")])
    mutants, random = _drawn(modules, sample, seed), Random(seed)
    groups = {x: [m for m in modules if _is_the_producers(m) == x] for x in (False, True)}
    benches = {x: Bench(each, verdicts.probes(x)) for x, each in groups.items() if each}

    def fate(mutant: Mutant) -> str:
        probes = benches[_is_the_producers(mutant.module)].reaching(mutant)
        random.shuffle(probes)
        false = [x for x in probes if x.name.endswith("[refuted]")]
        others = [x for x in probes if x not in false]
        failure = first_failure(mutant, false[:_FALSE_CLAIMS] + others[:_OTHER_CLAIMS])
        if failure and failure.wrong:
            click.echo(f"{mutant}\n    {failure.probe.name}")
            return "gave a wrong verdict"
        if failure:
            return "crashed or hung"
        return "gave the right verdict or none" if probes else "not reached"

    sys.exit(bool(_summed_up(mutants, fate)["gave a wrong verdict"]))


class _Collected:
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.probes = []
        for test in (item for item in session.items if isinstance(item, pytest.Function)):
            given = test.callspec.params if hasattr(test, "callspec") else {}
            if inspect.signature(test.obj).parameters.keys() <= given.keys():
                self.probes.append(Probe(test.nodeid, partial(test.obj, **given)))


def _modules(paths: Sequence[Path]) -> list[ModuleType]:
    files = (x for path in paths for x in (sorted(path.rglob("*.py")) if path.is_dir() else [path]))
    names = (x.resolve().relative_to(_ROOT.resolve()).with_suffix("").parts for x in files)
    return [import_module(".".join(name)) for name in names if name[-1] != "__init__"]


def _is_the_producers(module: ModuleType) -> bool:
    return ".certificates." in module.__name__


def _drawn(modules: Sequence[ModuleType], sample: int | None, seed: int) -> list[Mutant]:
    found = [mutant for module in modules for mutant in mutants_of(module)]
    kept = sorted(Random(seed).sample(range(len(found)), min(sample or len(found), len(found))))
    click.echo(f"trying {len(kept):,} of {len(found):,} mutants", err=True)
    return [found[at] for at in kept]


def _summed_up(mutants: Sequence[Mutant], fate: Callable[[Mutant], str]) -> Counter[str]:
    tally = Counter[str]()
    for mutant in mutants:
        try:
            tally[fate(mutant)] += 1
        except NotMade:
            click.echo(f"{mutant}  [could not be made]")
            tally["could not be made"] += 1
    counts = ", ".join(f"{count:,} {what}" for what, count in tally.most_common())
    click.echo(f"{len(mutants):,} mutants: {counts}; {sum(os.times()[:4]):.0f} s of processor time")
    return tally


if __name__ == "__main__":
    main()
