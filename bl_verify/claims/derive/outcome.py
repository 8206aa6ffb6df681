"""What `derive` returns."""

from __future__ import annotations

from bl_verify.base.errors import printable
from bl_verify.claims.derive.derivation import Derivation
from bl_verify.claims.results import text
from bl_verify.claims.results.outcome import Listing, Results
from bl_verify.display.columns import aligned


class Derivations(Listing[Derivation]):
    """An expression's closed form in each logic."""

    @property
    def exit_code(self) -> int:
        return Results(self).exit_code

    def __str__(self) -> str:
        rows = []
        for each in filter(None, self):
            rows.append((each._label, printable(self._shown(each))))
            rows += [("", f"({each.reason})")] if each.reason else []
        failures = text.describe_all(each for each in self if not each.ok)
        return "\n".join([*aligned(rows), *text.warned(filter(None, self)), *failures])

    def _shown(self, derivation: Derivation) -> str:
        return str(derivation.closed_form)

    def _repr_html_(self) -> str | None:
        """A notebook would prefer HTML to the typeset forms."""
        return None if self._repr_latex_() else super()._repr_html_()

    def _repr_latex_(self) -> str | None:
        """With a failure or an unsimplified form, a notebook shows the text, which explains it."""
        if not all(each.simplified for each in self):
            return None
        rows = r" \\[1ex] ".join(rf"&\text{{{each._label}}} && {each.latex}" for each in self)
        return rf"$\displaystyle\begin{{aligned}} {rows} \end{{aligned}}$"


class AsLatex(Derivations):
    """Prints each closed form as LaTeX."""

    def _shown(self, derivation: Derivation) -> str:
        return str(derivation.latex)
