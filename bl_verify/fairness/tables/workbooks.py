"""A sheet of a workbook, saved as CSV, so that it is read by the same rules as one."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Sequence
from datetime import datetime

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from bl_verify.base.decoding import UTF_8
from bl_verify.base.errors import InputError, Place, did_you_mean
from bl_verify.fairness.tables import limits
from bl_verify.fairness.tables.files import Scratch, TableFile, reading_errors
from bl_verify.fairness.tables.lines import TextFile
from bl_verify.fairness.tables.names import listed, loose, matches, quoted, wanted_keys


def sheet_as_text(
    file: TableFile, wanted: Iterable[str], sheet: str | None, scratch: Scratch
) -> TextFile:
    """The named sheet; or else the visible one that names most of the wanted columns."""
    try:
        with reading_errors(file.name), open(file.path, "rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        names = _candidates(book, sheet, file)
        name = _best(book, names, wanted_keys(wanted), file) if len(names) > 1 else names[0]
        rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    except CalamineError as error:
        cause = f"this file is no spreadsheet that can be read ({error})"
        hint = "unpack it if it is an archive; or save it as .xlsx with no password, or as CSV"
        raise InputError(cause, Place(file.name), hint) from None
    with scratch.new_file() as path, open(path, "w", encoding="utf-8", newline="") as copy:
        csv.writer(copy).writerows(map(_text, row) for row in rows)
    others = listed([other for other in names if other != name], 5)
    note = f"read the sheet {quoted(name)}, and not {others}; to choose, give --sheet NAME"
    return TextFile(TableFile(file.name, path, "text"), UTF_8, [note] if others else [])


def _candidates(book: CalamineWorkbook, given: str | None, file: TableFile) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if given is None:
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if not names:
            raise InputError("this workbook has no sheet of cells", Place(file.name))
        return visible or names
    if found := matches(given, names):
        return [names[found[0]]]
    hint = did_you_mean(given, names) or f"the sheets are {listed(names)}"
    raise InputError(f"there is no sheet {quoted(given)}", Place(file.name), hint)


def _best(book: CalamineWorkbook, names: Sequence[str], keys: set[str], file: TableFile) -> str:
    def merit(name: str) -> tuple[int, bool]:
        head = book.get_sheet_by_name(name).to_python(nrows=limits.LINES_ABOVE_HEADER + 1)
        named = (len(keys.intersection(loose(_text(cell)) for cell in row)) for row in head)
        return max(named, default=0), bool(head)

    merits = {name: merit(name) for name in names}
    most = max(merits.values())
    best = [name for name in names if merits[name] == most]
    if len(best) > 1 and most[0]:
        cause = f"the sheets {listed(best, 5)} each have the columns"
        raise InputError(cause, Place(file.name), "choose one with --sheet NAME")
    return best[0]


def _text(cell: object) -> str:
    """A cell as a spreadsheet shows it, with all its digits: every number is stored as a float."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)
