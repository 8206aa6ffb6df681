"""The line that a result adds to a file of certificates."""

from __future__ import annotations

import json
from typing import Any, NamedTuple


class Record(NamedTuple):
    """`text` is its line of the file. If that has no `verdict`, the item was not certified."""

    name: str
    logic: str
    meaning: str
    text: str

    @classmethod
    def of(cls, name: str, logic: str, meaning: str, **body: Any) -> Record:
        data = {"name": name, "logic": logic, "meaning": meaning, **body}
        return cls(name, logic, meaning, json.dumps(data, separators=(",", ":")))
