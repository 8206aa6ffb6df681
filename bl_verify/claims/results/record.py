"""The line that a result adds to a file of certificates."""

from __future__ import annotations

import json
from typing import Any, NamedTuple


class Record(NamedTuple):
    """`text` is its line of the file. If that has no `verdict`, the item was not certified.

    `file` is where the item is. It only tells which earlier record this one outdates.
    """

    name: str
    logic: str
    meaning: str
    text: str
    file: str | None = None

    @classmethod
    def of(cls, name: str, logic: str, meaning: str, file: str | None, **body: Any) -> Record:
        data = {"name": name, "logic": logic, "meaning": meaning, **body}
        return cls(name, logic, meaning, json.dumps(data, separators=(",", ":")), file)
