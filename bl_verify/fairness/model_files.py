"""Saved models: JSON that names its kind and version, and that is checked as it is loaded."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from bl_verify.base.errors import InputError, Place
from bl_verify.base.replacing import MODEL
from bl_verify.base.saving import note_input, save_alone

if TYPE_CHECKING:
    from numpy.typing import NDArray

T = TypeVar("T")

MODEL_BYTES = 200_000_000


def save_model(
    path: str | os.PathLike[str], kind: str, version: int, fields: Mapping[str, Any]
) -> None:
    document = {"format": f"bl-verify {kind}", "version": version, **fields}
    save_alone(path, json.dumps(document, indent=1, allow_nan=False) + "\n", MODEL)


def load_model(
    path: str | os.PathLike[str], kind: str, readers: Mapping[int, Callable[[dict[str, Any]], T]]
) -> T:
    """Build a model with the reader for the file's version.

    A reader may raise KeyError, TypeError, ValueError and the like for a damaged file.
    """
    place = Place(os.fspath(path))
    document = _parse(place)
    found = document.get("format") if isinstance(document, dict) else None
    if found != f"bl-verify {kind}":
        instead = f", but a {found[:60]}" if isinstance(found, str) else ""
        raise InputError(f"this is not a bl-verify {kind}{instead}", place)
    version = document.get("version")
    if type(version) is not int or version not in readers:
        cause = f"this {kind} has version {version!r:.40}; this release reads up to {max(readers)}"
        raise InputError(cause, place, "upgrade bl-verify, or fit the model again")
    try:
        return readers[version](document)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise InputError(f"this {kind} is damaged: {fault:.200}", place, "fit it again") from None


def finite_array(
    fields: Mapping[str, Any], key: str, shape: tuple[int | None, ...]
) -> NDArray[Any]:
    """A field as an array of floats of this shape; None stands for any length."""
    import numpy as np

    array = np.array(fields[key])
    fits = array.ndim == len(shape) and all(
        wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    )
    if not fits or array.dtype.kind not in "iuf":
        lengths = " × ".join("n" if length is None else str(length) for length in shape)
        raise ValueError(f"'{key}' should be {f'{lengths} numbers' if shape else 'a number'}")
    return array.astype(np.float64)


def _parse(place: Place) -> Any:
    note_input(place.file)
    try:
        with open(place.file, "rb") as stream:
            data = stream.read(MODEL_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read this model: {error.strerror}", place) from None
    if len(data) > MODEL_BYTES:
        raise InputError(f"this model is over the limit of {MODEL_BYTES:,} bytes", place)
    hint = "a model is the JSON file that bl-verify saved; pickles are never loaded"
    try:
        return json.loads(data, parse_float=_finite, parse_constant=_finite)
    except json.JSONDecodeError as error:
        place = Place(place.file, error.lineno, error.colno)
        raise InputError(f"this model is not valid JSON: {error.msg}", place, hint) from None
    except (ValueError, RecursionError):
        raise InputError("this model is not JSON text with finite numbers", place, hint) from None


def _finite(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(text)
    return float(text)
