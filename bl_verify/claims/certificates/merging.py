"""Which of the saved records stay when a run adds its own."""

from __future__ import annotations

import json
from collections.abc import Iterator

from bl_verify.claims.results.record import Record


def merged(earlier: list[Record], new: list[Record]) -> Iterator[Record]:
    """An earlier record goes only if this run checked its item, and has no use for it."""
    certified = {record for record in new if "verdict" in json.loads(record.text)}
    lacking = {record.meaning for record in new} - {record.meaning for record in certified}
    items = {(record.file, record.name, record.logic) for record in new}
    # A record need not name its file. Then only its meaning tells whose it is.
    unchanged = {(record.name, record.meaning) for record in new}
    standing_in = set()
    for record in earlier:
        if record.meaning in lacking and "verdict" in json.loads(record.text):
            standing_in.add((record.name, record.meaning))
            yield record
        elif record.file is None:
            if (record.name, record.meaning) not in unchanged:
                yield record
        elif (record.file, record.name, record.logic) not in items:
            yield record
    yield from (each for each in new if (each.name, each.meaning) not in standing_in)
