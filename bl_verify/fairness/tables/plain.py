"""Whether DuckDB can read a text file as it is, which is several times faster than rewriting it."""

from __future__ import annotations

import re
from codecs import BOM_UTF8

from bl_verify.base.decoding import UTF_8
from bl_verify.fairness.tables.lines import TextFile, blocks

_BLOCK = 1 << 18


def is_plain(text: TextFile, delimiter: str) -> bool:
    """UTF-8 with one kind of line end, no NUL, no space beside a quote, and one line to a row.

    On such a file, DuckDB and Python's `csv` agree.
    """
    if text.encoding != UTF_8:
        return False
    windows = None
    for block in blocks(text.file, _BLOCK):
        windows = b"\r\n" in block if windows is None else windows
        if windows and not block.count(b"\r") == block.count(b"\r\n") == block.count(b"\n"):
            return False
        if b"\0" in block or (not windows and b"\r" in block):
            return False
        if b'"' in block and (
            b' "' in block or b'" ' in block or _may_leave_a_quote_open(block, delimiter.encode())
        ):
            return False
    return True


def _may_leave_a_quote_open(block: bytes, delimiter: bytes) -> bool:
    # The first test is only a short cut: between any two separators, the quotes pair up.
    others = bytes(set(range(256)) - set(b'"\n' + delimiter))
    if b'"' not in block.translate(None, others).replace(b'""', b""):
        return False
    opening = rb'"(?<![^\n%s]")(?:[^"\n]++|"")*+(?!")' % re.escape(delimiter)
    return re.search(opening, block.removeprefix(BOM_UTF8)) is not None
