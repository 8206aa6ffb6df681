"""What can be asked for beside a verdict: its explanation, and its certificate."""

from __future__ import annotations

from bl_verify.claims.runner.execution import Run


def extended(run: Run, timeout: float, *, certify: bool, explain: bool, keep: bool = False) -> Run:
    """Each gets as much time again. `keep` keeps the records of the certificates."""
    if explain:
        from bl_verify.claims.explanations.job import explaining

        run = explaining(run, timeout)
    if certify:
        from bl_verify.claims.certificates.certify import certifying

        run = certifying(run, timeout, keep=keep)
    return run
