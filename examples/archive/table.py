"""Finds the user and date columns of a delimited file, and streams their cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

USER_NAMES = {"user", "userid", "uid", "用户", "用户id"}
DATE_NAMES = {"date", "day", "signdate", "checkindate", "日期", "签到日期"}
DELIMITERS = ",\t;|"
HEADER_WITHIN_LINES = 20


class TableError(Exception):
    """The file can't be read any further."""


@dataclass
class Row:
    line: int
    user: str = ""
    date: str = ""
    problem: str | None = None


@dataclass
class Shape:
    delimiter: str
    user: int
    date: int
    #: None if there is no header.
    header: list[str] | None
    width: int
    lines_before_data: int


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _column(header: list[str], given: str | None, usual: set[str]) -> int | None:
    if given and given.isdecimal():
        return int(given) - 1
    places = [at for at, name in enumerate(header) if _plain(name) in ({_plain(given)} if given else usual)]
    if len(places) > 1:
        raise TableError(f"the columns {[header[at] for at in places]} could each be meant; name one by its number")
    return places[0] if places else None


def _find_shape(lines: list[str], user: str | None, date: str | None) -> Shape:
    splits = [(at, mark, _cells(line, mark)) for at, line in enumerate(lines) for mark in DELIMITERS]
    splits = [(at, mark, cells) for at, mark, cells in splits if sum(map(bool, cells)) > 1]
    numbers = [int(given) - 1 for given in (user, date) if given and given.isdecimal()]
    for at, mark, cells in splits if len(numbers) < 2 else []:
        user_at, date_at = _column(cells, user, USER_NAMES), _column(cells, date, DATE_NAMES)
        if user_at is not None and date_at is not None:
            return Shape(mark, user_at, date_at, cells, len(cells), at + 1)
    for at, mark, cells in splits:
        if len(numbers) == 2 and max(numbers) < len(cells):
            if not re.search(r"\d", cells[numbers[1]]):
                return Shape(mark, numbers[0], numbers[1], cells, len(cells), at + 1)
            return Shape(mark, numbers[0], numbers[1], None, len(cells), 0)
        if not user and not date and len(cells) == 2 and re.match(r"\d.{5}", cells[1]):
            return Shape(mark, 0, 1, None, 2, 0)
    raise TableError(
        "can't find the user and date columns; give --user-column and --date-column, by name or number"
        ", and --encoding if the file is text but not UTF-8"
    )


def _without_mysql_letters(line: str) -> str:
    """The csv module would read \\N as N, and \\t as t."""
    meanings = {"N": "", "0": "\x01", "b": "\x01", "n": "\x01", "r": "\x01", "t": "\x01", "Z": "\x01"}
    return re.sub(r"\\(.)", lambda escape: meanings.get(escape[1], escape[0]), line)


def read_rows(file: Iterable[str], user: str | None, date: str | None, backslash: str | None) -> Iterator[Row]:
    lines = map(_without_mysql_letters, file) if backslash == "mysql" else iter(file)
    head = list(islice(lines, HEADER_WITHIN_LINES))
    if not "".join(head).strip():
        raise TableError("the file is empty")
    shape = _find_shape(head, user, date)
    reader = csv.reader(
        chain(head[shape.lines_before_data :], lines),
        delimiter=shape.delimiter,
        skipinitialspace=True,
        escapechar="\\" if backslash == "mysql" else None,
        strict=True,
    )
    while True:
        line = shape.lines_before_data + reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            last = shape.lines_before_data + reader.line_num
            yield Row(line, problem=f"{error}, so all up to line {last} is left out; check the quotes and --backslash")
            continue
        if not any(cells) or cells == shape.header:
            continue
        if len(cells) <= max(shape.user, shape.date) or any(cells[shape.width :]):
            yield Row(line, problem=f"it has {len(cells)} cells, not {shape.width}")
        elif backslash is None and "\\" in cells[shape.user] and cells[shape.user] != "\\N":
            yield Row(line, problem="the user has a backslash; give --backslash mysql or --backslash literal")
        else:
            yield Row(line, cells[shape.user], cells[shape.date])
