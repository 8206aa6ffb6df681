"""The optional dependencies, and the message for one that is missing."""

from importlib.util import find_spec

from bl_verify.base.errors import InputError

_MODULES = {
    "data": ("duckdb", "sklearn", "scipy"),
    "plot": ("matplotlib",),
    "crosscheck": ("cvc5",),
    "editor": ("pygls",),
    "dask": ("distributed",),
}


def require(extra: str, purpose: str, *also: str) -> None:
    """Stop with the install command unless the extra is installed. Imports nothing.

    `also` has modules of the extra that only this purpose needs.
    """
    for module in (*_MODULES[extra], *also):
        if find_spec(module) is None:
            raise InputError(
                f"{purpose} needs the extra `{extra}`, and {module} is not installed",
                hint=f'in your clone of bl-verify, run: pip install ".[{extra}]"',
            )
