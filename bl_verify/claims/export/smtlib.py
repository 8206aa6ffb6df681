"""Obligations as standard SMT-LIB scripts, whose comments say what each one asks."""

from __future__ import annotations

import re
from collections.abc import Iterable

from bl_verify.claims.export.strict import strict
from bl_verify.claims.runner.cross_check import Dossier
from bl_verify.language.printer import show
from bl_verify.logic.terms import is_real, subterms
from bl_verify.prover.evidence import Obligation

SEPARATOR = "(reset)\n\n"
_LONGEST_CONDITION = 1_000
_MEANINGS = {
    ("unsat", True): "unsat, which proves that there are none",
    ("sat", True): "sat; values were found, and replayed exactly",
    ("sat", False): "sat, so this step is NOT proved; that alone refutes nothing",
    (
        "unknown",
        False,
    ): "unknown, as z3 did not decide it; unsat would prove that there are none",
}


def scripts(checked: Iterable[Dossier]) -> dict[str, str]:
    """Each obligation's script, by a file name that keeps them in order."""
    found = [(each, at) for each in checked for at in range(len(each.obligations))]
    digits = max(3, len(str(len(found))))
    documents = {}
    for number, (dossier, at) in enumerate(found, 1):
        label = re.sub(r"\W+", "-", f"{dossier.result.name}-{dossier.prover.logic}", flags=re.A)
        name = f"{number:0{digits}}-{label[:100].strip('-')}.smt2"
        documents[name] = _script(dossier, at, dossier.obligations[at])
    return documents


def _script(dossier: Dossier, at: int, obligation: Obligation) -> str:
    result, prover, obligations = dossier
    declared = (x.value for x in subterms(obligation.condition) if is_real(x))
    reals = dict.fromkeys(f"{x.family} in {x.range}" for x in declared if x.family[0] != "$")
    is_of_several = "," in (result.sizes or "")
    notes = {
        "item": f"{result.kind} {result.name} ({result.file}:{result.line})",
        "logic": prover.logic,
        "verdict": result.verdict.value,
        "script": f"{at + 1} of {len(obligations)}, encoded by {obligation.method}",
        "role": obligation.role,
        "question": f"are there values with {show(obligation.condition, _LONGEST_CONDITION)} ?",
        **({"reals": ", ".join(reals)[:_LONGEST_CONDITION]} if reals else {}),
        **({"sizes": f"{result.sizes}; in that order, n, n.2 and so on"} if is_of_several else {}),
        "expected": _MEANINGS[obligation.answer, obligation.settled],
    }
    comments = "".join(f"; {key}: {_inert(text)}\n" for key, text in notes.items())
    head = f"(set-info :smt-lib-version 2.6)\n(set-info :status {obligation.answer})\n"
    return f"{comments}{head}{strict(obligation.script)}(check-sat)\n"


def _inert(text: str) -> str:
    """Printable ASCII on one line, so that users' text cannot leave its comment."""
    return re.sub(r"[^ -~]", lambda match: match[0].encode("unicode_escape").decode(), text)
