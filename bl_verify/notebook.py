"""The `%%bl` cell magic, which `%load_ext bl_verify` adds to IPython."""

from __future__ import annotations

from itertools import count
from typing import TYPE_CHECKING

from IPython.core.error import UsageError
from IPython.core.magic_arguments import MagicArgumentParser

from bl_verify.base.errors import InputError
from bl_verify.base.limits import DEFAULT_TIMEOUT
from bl_verify.claims.cells import CellResults, NotebookCells

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell


def register(shell: InteractiveShell) -> None:
    cells, numbers = NotebookCells(), count(1)
    parser = MagicArgumentParser("%%bl")
    parser.add_argument("--timeout", type=float, default=DEFAULT_TIMEOUT)
    parser.add_argument("--certify", action="store_true")
    parser.add_argument("--explain", action="store_true")

    def bl(line: str, cell: str) -> CellResults:
        """%%bl [--timeout SECONDS] [--certify] [--explain]: check a cell. Its names stay."""
        options = parser.parse_argstring(line)
        try:  # The first line is the magic's own.
            return cells.run(f"cell {next(numbers)}", f"\n{cell}", **vars(options))
        except InputError as error:
            raise UsageError(error) from None  # IPython shows this one with no traceback.

    shell.register_magic_function(bl, "cell", "bl")
