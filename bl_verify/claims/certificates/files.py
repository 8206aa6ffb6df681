"""The file of certificates: a line of JSON that names the format, and then one for each record."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, NoReturn

from bl_verify.base import limits
from bl_verify.base.errors import InputError, Place
from bl_verify.base.replacing import CERTIFICATES, is_stream
from bl_verify.base.saving import FilePath, note_input, save_alone
from bl_verify.claims.certificates.merging import merged
from bl_verify.claims.results.record import Record

FORMAT, VERSION = "bl-verify certificates", 1
_AGAIN = "write it again with `bl-verify check --certificates FILE`"
_OVER_THE_LIMIT = f"is over the limit of {limits.CERTIFICATE_FILE_BYTES // 10**6} MB"
_Lines = Iterator[tuple[Place, str, dict[str, Any]]]


def save_records(path: FilePath, records: Iterable[Record]) -> None:
    """Add them to the file, in an order that does not depend on how the checks were run."""
    folder = os.path.dirname(os.path.realpath(path))
    new = [_placed(record, folder) for record in set(records)]
    kept = set(merged(earlier_records(path), new))
    lines = [record.text for record in sorted(kept, key=lambda record: record[:4])]
    header = json.dumps({"format": FORMAT, "version": VERSION, "records": len(lines)})
    text = "\n".join([header, *lines, ""])
    if len(text) > limits.CERTIFICATE_FILE_BYTES:
        hint = "certify fewer files at a time"
        raise InputError(f"this file {_OVER_THE_LIMIT}", Place(os.fspath(path)), hint)
    save_alone(path, text, CERTIFICATES)


def _placed(record: Record, folder: str) -> Record:
    """With its item's file as seen from the folder, so that the working folder does not matter."""
    file = record.file
    if file is None:
        return record
    if os.path.isfile(file):
        with suppress(ValueError):  # On Windows, it may be on another drive.
            file = os.path.relpath(os.path.realpath(file), folder).replace(os.sep, "/")
    return record._replace(file=file, text=f'{record.text[:-1]},"file":{json.dumps(file)}}}')


def read_records(path: FilePath) -> list[Record]:
    note_input(path)
    with _opened(path) as lines:
        return _records(lines, os.fspath(path))


def earlier_records(path: FilePath) -> list[Record]:
    """Those of a file that is to be added to. Of a damaged one, the lines that are whole."""
    name, records = os.fspath(path), []
    if os.path.isfile(name) and not is_stream(name):
        with _opened(name, errors="replace") as lines:
            for _, line, data in lines:
                if data.get("format") == FORMAT:
                    _require_version(data.get("version"), name)
                records.append(_record(line, data))
    return [record for record in records if record]


@contextmanager
def _opened(path: FilePath, errors: str = "strict") -> Iterator[_Lines]:
    name = os.fspath(path)
    try:
        if os.path.getsize(path) > limits.CERTIFICATE_FILE_BYTES:
            raise InputError(f"this file {_OVER_THE_LIMIT}", Place(name))
        with open(path, encoding="utf-8-sig", errors=errors) as stream:
            yield _lines(stream, name)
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


def _lines(stream: IO[str], name: str) -> _Lines:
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


def _require_version(version: object, name: str) -> None:
    if version != VERSION:
        cause = f"its format has version {version}, and this release reads {VERSION}"
        raise InputError(cause, Place(name), f"upgrade bl-verify, or remove it and {_AGAIN}")


def _record(line: str, data: dict[str, Any]) -> Record | None:
    match data:
        case {"name": str(item), "logic": str(logic), "meaning": str(meaning)}:
            return Record(item, logic, meaning, line.strip(), str(data.get("file", "")) or None)
    return None


def _records(lines: _Lines, name: str) -> list[Record]:
    match next(lines, (None, None, None))[2]:
        case {"format": known, "version": int(version), **rest} if known == FORMAT:
            _require_version(version, name)
        case _:
            hint = "name first the file that `bl-verify check --certificates FILE` wrote"
            raise InputError("this is not a file of certificates", Place(name), hint)
    records = []
    for place, line, data in lines:
        if not (record := _record(line, data)):
            raise InputError("this line is damaged: it holds no certificate", place, _AGAIN)
        records.append(record)
    if len(records) != rest.get("records"):
        cause = "this file is damaged: it does not hold as many certificates as it says"
        raise InputError(cause, Place(name), _AGAIN)
    return records
