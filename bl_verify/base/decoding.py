"""Which encoding a user's file is in. chardet decides, for tables and `.bl` files."""

from __future__ import annotations

import re

UTF_8 = "utf-8"

_NEVER = (
    # Each of these would give some ASCII text another meaning.
    *("iso2022_jp_2", "iso2022_jp_2004", "iso2022_jp_ext", "shift_jis_2004"),
    # Text with many numbers scores highest as Thai, whatever its words.
    *("cp874", "tis-620"),
)


class EncodingNote(UserWarning):
    """A `.bl` file is not UTF-8, and was read in another encoding."""


def encoding_of(data: bytes) -> str:
    """The codec for these bytes. What is no text fails to decode in it, or holds a NUL."""
    import chardet

    name = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_NEVER,
        prefer_superset=False,
        compat_names=False,
    )["encoding"]
    return UTF_8 if name is None or name in ("ascii", "utf-8-sig") else name


def encoding_name(encoding: str) -> str:
    return re.sub(r"^CP(?=125\d$)", "Windows-", encoding.upper().replace("_", "-"))


def read_as(file: str, encoding: str) -> str:
    """The start of the note on a file that is not UTF-8."""
    return f"{file} is not UTF-8, and was read as {encoding_name(encoding)}"
