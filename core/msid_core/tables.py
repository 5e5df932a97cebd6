"""Text files and tables as editors and spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msid_core.errors import FileError
from msid_core.files import write_file

_MAX_BYTES = 32 << 20
_HEADER_WITHIN_ROWS = 30
_FORMULA_START = ("=", "+", "-", "@", "\t", "\r")
_MARKDOWN_LINE = re.compile(r"(```|~~~)[`~]* ?\w*|[-:]*---[-:]*")
"""A code fence, or the rule under a Markdown table's header."""
_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|mean|average|count)( *[:(][^.]*| \d+( files)?)?", re.IGNORECASE)


def read_text(path: Path) -> str:
    from charset_normalizer import from_bytes  # Slow to import, and most commands read no text.

    try:
        if path.stat().st_size > _MAX_BYTES:
            raise FileError(f"{path} is larger than the limit of {_MAX_BYTES >> 20} MB for text")
        readings = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    except OSError as error:
        raise FileError(f"{path}: {error.strerror}") from error
    if not readings:
        raise FileError(f"{path} is not text; save it as UTF-8")
    # Nearly any bytes are valid Windows-1252, so a valid Unicode reading wins however unlikely its letters are.
    return str(max(readings, key=lambda reading: reading.multi_byte_usage))


def read_table(path: Path, columns: Mapping[str, str], required: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row with its line number. `columns` maps a key to a pattern for its heading's lower-case letters.

    The header is the first row that names the required columns under any usual delimiter, so titles may stand above it.
    """
    text = read_text(path)
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
        try:
            for _, header in zip(range(_HEADER_WITHIN_ROWS), reader, strict=False):
                places = _places(path, header, columns)
                if all(key in places for key in required):
                    rows = [(reader.line_num, row) for row in reader if row != header]
                    return _records(path, rows, places, len(header))
        except csv.Error as error:
            raise FileError(f"{path}, line {reader.line_num}: {error}") from error
    raise FileError(f"{path} needs a header row with the columns {' and '.join(required)}, saved as CSV")


def _places(path: Path, header: list[str], columns: Mapping[str, str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for index, heading in enumerate(header):
        for key, pattern in columns.items():
            if re.fullmatch(pattern, re.sub(r"[\W_]", "", heading.lower())) and places.setdefault(key, index) != index:
                raise FileError(f"{path} has two columns for {key}: “{header[places[key]]}” and “{heading}”")
    return places


def _records(
    path: Path, rows: list[tuple[int, list[str]]], places: dict[str, int], width: int
) -> list[tuple[int, dict[str, str]]]:
    records = []
    for line, row in rows:
        if any(cell.strip() for cell in row[width:]):
            raise FileError(f"{path}, line {line}: more cells than headings; put quotes around a value with a comma")
        record = {key: _unescaped(row[index].strip()) if index < len(row) else "" for key, index in places.items()}
        if any(record.values()) and not (row[0].startswith("# ") or _is_markdown(row) or _is_total(row)):
            records.append((line, record))
    return records


def _is_markdown(row: list[str]) -> bool:
    return bool(_MARKDOWN_LINE.fullmatch("".join(map(str.strip, row))))


def _is_total(row: list[str]) -> bool:
    """A spreadsheet's "Total" row has figures where a talker who is called Total has words."""
    title, *rest = filter(None, map(str.strip, row))
    return bool(_TOTAL.fullmatch(title)) and all(re.search(r"\d|^\W", cell) for cell in rest)


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_START) else cell


def spreadsheet_safe(cell: object) -> object:
    """With an apostrophe before any text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_START) else cell


def table_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """CSV that Excel opens as UTF-8, and in which text stays text."""
    text = io.StringIO()
    csv.writer(text).writerows(map(spreadsheet_safe, row) for row in (header, *rows))
    return text.getvalue().encode("utf-8-sig", "replace")


def write_table(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[object]], *, overwrite: bool = False
) -> None:
    write_file(path, table_bytes(header, rows), overwrite=overwrite)
