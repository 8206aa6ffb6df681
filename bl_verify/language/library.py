"""Where the shipped library is."""

from __future__ import annotations

from pathlib import Path

LIBRARY_FOLDERS = ("axioms", "proofs")


def library_root() -> Path:
    """The folder that holds the shipped `axioms/` and `proofs/`, in a wheel or a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "library" if (package / "library").is_dir() else package.parent


def is_shipped(path: Path) -> bool:
    return any(path.is_relative_to(library_root() / folder) for folder in LIBRARY_FOLDERS)
