"""The way in to the language server."""

from __future__ import annotations

from bl_verify.base import extras
from bl_verify.base.limits import DEFAULT_TIMEOUT
from bl_verify.claims.runner.execution import within
from bl_verify.claims.runner.extras import extended


def lsp(*, timeout: float = DEFAULT_TIMEOUT) -> None:
    """Serve an editor on standard input and output, until it leaves. Needs the extra `editor`."""
    run = within(timeout)
    extras.require("editor", "the language server")
    from bl_verify.editor.server import serve

    serve(run, extended(run, timeout, certify=False, explain=True))
