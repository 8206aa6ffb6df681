"""Prove, refute and run fairness definitions written in Basic fuzzy Logic.

The names below are the public API; every submodule is private. Each name is imported on
first use, so that no job pays for another's libraries.
"""

from importlib import import_module

__version__: str

# Not `typing`'s: this file runs before the command can guard its path or handle Ctrl-C.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from bl_verify.base.errors import InputError as InputError
    from bl_verify.claims.bound.job import bound as bound
    from bl_verify.claims.bound.outcome import Bound as Bound
    from bl_verify.claims.bound.outcome import Bounds as Bounds
    from bl_verify.claims.certificates.recheck import recheck as recheck
    from bl_verify.claims.check import check as check
    from bl_verify.claims.compare.job import compare as compare
    from bl_verify.claims.compare.outcome import BiasComparison as BiasComparison
    from bl_verify.claims.compare.outcome import Comparisons as Comparisons
    from bl_verify.claims.derive.derivation import Derivation as Derivation
    from bl_verify.claims.derive.job import derive as derive
    from bl_verify.claims.derive.outcome import Derivations as Derivations
    from bl_verify.claims.export.job import export as export
    from bl_verify.claims.export.outcome import Export as Export
    from bl_verify.claims.prove import prove as prove
    from bl_verify.claims.results.outcome import Evaluations as Evaluations
    from bl_verify.claims.results.outcome import Results as Results
    from bl_verify.claims.results.result import Evaluation as Evaluation
    from bl_verify.claims.results.result import Explanation as Explanation
    from bl_verify.claims.results.result import Result as Result
    from bl_verify.claims.standard_form.job import standard_form as standard_form
    from bl_verify.claims.vectorize import vectorize as vectorize
    from bl_verify.claims.watch import watch as watch
    from bl_verify.display.outcome import Outcome as Outcome
    from bl_verify.editor.job import lsp as lsp
    from bl_verify.fairness.audit.job import audit as audit
    from bl_verify.fairness.audit.outcome import Audit as Audit
    from bl_verify.fairness.audit.scoring import scorer as scorer
    from bl_verify.fairness.evaluation.job import eval as eval
    from bl_verify.fairness.hooker_williams.job import hooker_williams as hooker_williams
    from bl_verify.fairness.hooker_williams.outcome import HookerWilliams as HookerWilliams
    from bl_verify.fairness.individual.job import individual as individual
    from bl_verify.fairness.individual.outcome import PairChecks as PairChecks
    from bl_verify.fairness.learning.classifier import (
        SubgroupFairClassifier as SubgroupFairClassifier,
    )
    from bl_verify.fairness.learning.learn import learn as learn
    from bl_verify.fairness.learning.learned import Learned as Learned
    from bl_verify.fairness.learning.predict import predict as predict
    from bl_verify.fairness.learning.predictions import Predictions as Predictions
    from bl_verify.fairness.stakeholders.choose_logic import choose_logic as choose_logic
    from bl_verify.fairness.stakeholders.fit_beliefs import fit_beliefs as fit_beliefs
    from bl_verify.fairness.stakeholders.fitted import Beliefs as Beliefs
    from bl_verify.fairness.stakeholders.logic_choice import LogicChoice as LogicChoice
    from bl_verify.fairness.subgroups.job import subgroups as subgroups
    from bl_verify.fairness.subgroups.outcome import WorstSubgroup as WorstSubgroup
    from bl_verify.numeric.vectorised import Vectorised as Vectorised
    from bl_verify.prover.verdicts import Counterexample as Counterexample
    from bl_verify.prover.verdicts import Verdict as Verdict

_HOMES = {
    "audit": "fairness.audit.job",
    "bound": "claims.bound.job",
    "check": "claims.check",
    "compare": "claims.compare.job",
    "choose_logic": "fairness.stakeholders.choose_logic",
    "SubgroupFairClassifier": "fairness.learning.classifier",
    "derive": "claims.derive.job",
    "eval": "fairness.evaluation.job",
    "export": "claims.export.job",
    "fit_beliefs": "fairness.stakeholders.fit_beliefs",
    "hooker_williams": "fairness.hooker_williams.job",
    "individual": "fairness.individual.job",
    "learn": "fairness.learning.learn",
    "lsp": "editor.job",
    "predict": "fairness.learning.predict",
    "prove": "claims.prove",
    "scorer": "fairness.audit.scoring",
    "recheck": "claims.certificates.recheck",
    "standard_form": "claims.standard_form.job",
    "subgroups": "fairness.subgroups.job",
    "vectorize": "claims.vectorize",
    "watch": "claims.watch",
    "InputError": "base.errors",
    "Results": "claims.results.outcome",
    "Counterexample": "prover.verdicts",
    "Explanation": "claims.results.result",
    "Result": "claims.results.result",
    "Verdict": "prover.verdicts",
    "Outcome": "display.outcome",
    "Evaluations": "claims.results.outcome",
    "Evaluation": "claims.results.result",
    "Derivations": "claims.derive.outcome",
    "Derivation": "claims.derive.derivation",
    "Bounds": "claims.bound.outcome",
    "Bound": "claims.bound.outcome",
    "Comparisons": "claims.compare.outcome",
    "BiasComparison": "claims.compare.outcome",
    "Export": "claims.export.outcome",
    "Vectorised": "numeric.vectorised",
    "Audit": "fairness.audit.outcome",
    "HookerWilliams": "fairness.hooker_williams.outcome",
    "LogicChoice": "fairness.stakeholders.logic_choice",
    "Beliefs": "fairness.stakeholders.fitted",
    "WorstSubgroup": "fairness.subgroups.outcome",
    "Learned": "fairness.learning.learned",
    "Predictions": "fairness.learning.predictions",
    "PairChecks": "fairness.individual.outcome",
}

# These two need the extra `data`, so `import *` and `help` must not load them.
__all__ = [name for name in _HOMES if name not in ("SubgroupFairClassifier", "Learned")]


def __getattr__(name: str) -> "Any":
    if name == "__version__":
        return import_module("bl_verify.base.version").VERSION
    if name not in _HOMES:
        raise AttributeError(f"module 'bl_verify' has no attribute {name!r}")
    return getattr(import_module(f"bl_verify.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def load_ipython_extension(shell: "Any") -> None:
    """`%load_ext bl_verify` calls this, to add the cell magic `%%bl`."""
    import_module("bl_verify.notebook").register(shell)
