"""The file of certificates: a line of JSON that names the format, and then one for each record."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from typing import IO, Any, NoReturn

from bl_verify.base import limits
from bl_verify.base.errors import InputError, Place
from bl_verify.base.saving import FilePath, save
from bl_verify.claims.results.record import Record

FORMAT, VERSION = "bl-verify certificates", 1
_AGAIN = "write it again with `bl-verify check --certificates FILE`"
_OVER_THE_LIMIT = f"is over the limit of {limits.CERTIFICATE_FILE_BYTES // 10**6} MB"


def save_records(path: FilePath, records: Iterable[Record]) -> None:
    """In an order that does not depend on how the checks were run."""
    lines = [record.text for record in sorted(set(records))]
    header = json.dumps({"format": FORMAT, "version": VERSION, "records": len(lines)})
    text = "\n".join([header, *lines, ""])
    if len(text) > limits.CERTIFICATE_FILE_BYTES:
        hint = "certify fewer files at a time"
        raise InputError(f"this file {_OVER_THE_LIMIT}", Place(os.fspath(path)), hint)
    save(path, text)


def read_records(path: FilePath) -> list[Record]:
    name = os.fspath(path)
    try:
        if os.path.getsize(path) > limits.CERTIFICATE_FILE_BYTES:
            raise InputError(f"this file {_OVER_THE_LIMIT}", Place(name))
        with open(path, encoding="utf-8-sig") as stream:
            return _records(_lines(stream, name), name)
    except OSError as error:
        raise InputError(f"cannot read this file: {error.strerror}", Place(name)) from None
    except UnicodeDecodeError:
        raise InputError("this file is not UTF-8 text", Place(name), _AGAIN) from None


def excess(line: str) -> str | None:
    """The limit that a record's line is over. Small lists take far more memory than text."""
    if len(line.removesuffix("\n")) > limits.CERTIFICATE_BYTES:
        return f"is over the limit of {limits.CERTIFICATE_BYTES // 10**6} MB"
    if line.count("[") + line.count("{") > limits.CERTIFICATE_LISTS:
        return f"is over the limit of {limits.CERTIFICATE_LISTS:,} lists"
    return None


def _lines(stream: IO[str], name: str) -> Iterator[tuple[Place, str, dict[str, Any]]]:
    """Each line that is not blank, with its heading."""
    number = size = 0
    while line := stream.readline(limits.CERTIFICATE_BYTES + 2):
        number, size = number + 1, size + max(len(line), 100)
        if cause := excess(line):
            raise InputError(f"this line {cause}", Place(name, number))
        if size > limits.CERTIFICATE_FILE_BYTES:
            raise InputError(f"this file {_OVER_THE_LIMIT}", Place(name))
        if line.strip():
            yield Place(name, number), line, _heading(line)


def _heading(line: str) -> dict[str, Any]:
    """The keys that have a text or a number; none if the line is no JSON of ours."""
    try:
        data = json.loads(line, parse_float=_inexact, parse_constant=_inexact)
    except (ValueError, RecursionError):
        return {}
    pairs = data.items() if isinstance(data, dict) else ()
    return {key: value for key, value in pairs if isinstance(value, str | int)}


def _inexact(text: str) -> NoReturn:
    raise ValueError(text)


def _records(lines: Iterator[tuple[Place, str, dict[str, Any]]], name: str) -> list[Record]:
    match next(lines, (None, None, None))[2]:
        case {"format": known, "version": int(version), **rest} if known == FORMAT:
            if version != VERSION:
                cause = f"its format has version {version}, and this release reads {VERSION}"
                raise InputError(cause, Place(name), f"upgrade bl-verify, or {_AGAIN}")
        case _:
            hint = "name first the file that `bl-verify check --certificates FILE` wrote"
            raise InputError("this is not a file of certificates", Place(name), hint)
    records = []
    for place, line, data in lines:
        match data:
            case {"name": str(item), "logic": str(logic), "meaning": str(meaning)}:
                records.append(Record(item, logic, meaning, line))
            case _:
                raise InputError("this line is damaged: it holds no certificate", place, _AGAIN)
    if len(records) != rest.get("records"):
        cause = "this file is damaged: it does not hold as many certificates as it says"
        raise InputError(cause, Place(name), _AGAIN)
    return records
