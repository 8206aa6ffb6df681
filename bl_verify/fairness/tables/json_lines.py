"""JSON Lines: one object on each line, whose keys are the columns."""

from __future__ import annotations

import re
from itertools import islice

from bl_verify.base.decoding import UTF_8
from bl_verify.base.errors import InputError, Place
from bl_verify.fairness.tables import limits
from bl_verify.fairness.tables.files import Scratch, reading_errors
from bl_verify.fairness.tables.lines import TextFile


def is_json_lines(text: TextFile) -> bool:
    head = (line.strip()[:1000] for line in islice(text.lines(), limits.LINES_ABOVE_HEADER + 1))
    first = next(filter(None, head), "")
    if re.match(r'[\[{]$|\[\s*(\[|\{\s*("|$))', first):
        hint = "save it as JSON Lines, with one object on each line, or as CSV"
        raise InputError("this file is one JSON document", Place(text.file.name), hint)
    return bool(re.match(r'\{\s*"', first))


def as_utf_8(text: TextFile, scratch: Scratch) -> str:
    """The path of the file, or of a copy, in UTF-8 with no byte-order mark."""
    with reading_errors(text.file.name), open(text.file.path, "rb") as stream:
        if text.encoding == UTF_8 and stream.read(1).isascii():
            return text.file.path
    with scratch.new_file() as path, open(path, "w", encoding="utf-8") as copy:
        copy.writelines(text.lines())
    return path
