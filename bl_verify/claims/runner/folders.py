"""Finding the `.bl` files in a folder."""

from __future__ import annotations

import os
from collections.abc import Iterator

from bl_verify.base.errors import InputError, Place
from bl_verify.base.saving import FilePath

# What Emacs, macOS and Jupyter leave beside a file, under a name that ends as the file's does.
_BY_PRODUCTS = (".#", "._", ".~")


def is_bl_file(name: str) -> bool:
    return name.lower().endswith(".bl") and not name.startswith(_BY_PRODUCTS)


def files_at(path: FilePath, name: str) -> Iterator[tuple[str, str]]:
    """The file, or those in the folder, each with its name in results.

    Links are followed, and each folder is read once, so a loop of links ends.
    """
    if not os.path.isdir(path):
        yield os.fspath(path), name
        return
    seen, stack = set(), [(os.path.realpath(path), os.path.normpath(name))]
    while stack:
        folder, shown = stack.pop()
        if folder in seen:
            continue
        seen.add(folder)
        inner = []
        for entry in _entries(folder, shown):
            entry_name = os.path.normpath(os.path.join(shown, entry.name))
            if _is_folder(entry, entry_name):
                inner += [] if _is_foreign(entry) else [(os.path.realpath(entry), entry_name)]
            elif is_bl_file(entry.name):
                yield entry.path, entry_name
        stack += reversed(inner)


def _entries(folder: str, name: str) -> list[os.DirEntry[str]]:
    try:
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        cause = f"cannot read this folder: {error.strerror}"
        raise InputError(cause, Place(name), "check its permissions") from None


def _is_folder(entry: os.DirEntry[str], name: str) -> bool:
    try:
        return entry.is_dir()
    except PermissionError as error:
        cause = f"cannot follow this link, which may lead to .bl files: {error.strerror}"
        raise InputError(cause, Place(name), "check the permissions of what it leads to") from None
    except OSError:
        return False  # A link that leads only to itself.


def _is_foreign(entry: os.DirEntry[str]) -> bool:
    """Hidden folders and virtual environments hold other people's files, and old copies."""
    return entry.name.startswith(".") or os.path.exists(os.path.join(entry, "pyvenv.cfg"))
