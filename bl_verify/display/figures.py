"""Making, saving and embedding matplotlib figures, with no pyplot state and no display."""

from __future__ import annotations

import base64
import io
import os
import warnings
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from bl_verify.base import extras
from bl_verify.base.errors import InputError, Place, printable
from bl_verify.base.saving import path_text, save
from bl_verify.display.page import Html, tag

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def new_figure(width: float, height: float) -> Figure:
    """An empty figure; the size is in inches."""
    extras.require("plot", "drawing")
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def default_style() -> AbstractContextManager[object]:
    """A file that we write must not depend on the caller's `rcParams`, such as `text.usetex`."""
    from matplotlib import style

    return style.context("default")


def label(text: str) -> str:
    """Users' text as a label, which matplotlib will not read as mathematics."""
    return printable(text).replace("$", r"\$")


def picture_format(path: str | os.PathLike[str]) -> str:
    """The format that the file's name asks for. Call it early to refuse a bad name before work."""
    extras.require("plot", "drawing")
    ending = Path(path_text(path)).suffix.lower().removeprefix(".")
    if ending not in ("png", "svg", "pdf"):
        hint = "end the name in .png, .svg or .pdf"
        raise InputError("cannot tell the picture's format", Place(os.fspath(path)), hint)
    return ending


def save_figure(figure: Figure, path: str | os.PathLike[str]) -> None:
    save(path, _render(figure, picture_format(path)))


def embed(figure: Figure, description: str) -> Html:
    data = base64.b64encode(_render(figure, "png")).decode()
    return tag("img", src=f"data:image/png;base64,{data}", alt=description)


def _render(figure: Figure, ending: str) -> bytes:
    from matplotlib import rc_context

    buffer = io.BytesIO()
    # TrueType fonts: publishers reject Type 3, which is the default.
    with warnings.catch_warnings(), rc_context({"pdf.fonttype": 42}):
        # A name in a script that the font lacks is drawn as boxes, which is no cause for noise.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(buffer, format=ending, dpi=130)
    return buffer.getvalue()
