#!/usr/bin/env python3
"""Exports a period's timelines as user,date rows, or imports such rows. It streams, and deletes nothing."""

import argparse
import csv
import os
import re
import sys
from calendar import isleap, monthrange
from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo
from itertools import islice
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from cells import read_date, read_user
from layout import ROWS_PER_PAGE, Layout
from redis import Redis, RedisCluster, RedisError
from redis.exceptions import RedisClusterException
from table import Row, TableError, read_rows
from tqdm import tqdm

BATCH = 500
Label = TypeVar("Label")
Call = list[str | int]


class Archive:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.layout: Layout = options.layout
        self.clauses: Call = ["LAYOUT", self.layout.pattern, "BASE", options.base]
        self.problems = 0
        self.keys_matched = 0
        text: dict[str, Any] = {"protocol": 3, "decode_responses": True, "encoding_errors": "surrogateescape"}
        self.client: Any = Redis.from_url(options.url, **text)
        if not self.client.execute_command("COMMAND LIST", "FILTERBY", "MODULE", "sign"):
            raise RedisError("the server doesn't have the sign module")
        if self.client.execute_command("HELLO")["mode"] == "cluster":
            self.client = RedisCluster.from_url(options.url, **text)

    def report(self, place: str, problem: object) -> None:
        self.problems += 1
        advice = str(problem).replace("read it with ROW, and never as a SKIP key", "give --pages")
        tqdm.write(f"{place}: {advice.replace('; give FUTURE if that is meant', '')}", file=sys.stderr)

    def run(self, calls: Iterable[tuple[Label, Call]]) -> Iterator[tuple[Label, Any]]:
        """Gives each label with its call's reply, which may be an exception."""
        remaining = iter(calls)
        while batch := list(islice(remaining, BATCH)):
            pipeline = self.client.pipeline(transaction=False)
            for _, call in batch:
                pipeline.execute_command(*call)
            yield from zip((label for label, _ in batch), pipeline.execute(raise_on_error=False), strict=True)

    def reads(self) -> Iterator[tuple[tuple[str, str], Call]]:
        year, month = self.options.period
        clauses = self.clauses
        if month and not self.layout.has_months:
            clauses = [*clauses, "FROM", f"{year}-{month}-1", "TO", f"{year}-{month}-{monthrange(year, month)[1]}"]
        regex = self.layout.regex(year, month)
        keys = self.client.scan_iter(match=self.layout.glob(year), count=BATCH)
        for match in tqdm(filter(None, map(regex.fullmatch, keys)), unit=" keys", disable=None):
            key, owner = match[0], match["owner"]
            self.keys_matched += 1
            if not self.options.pages:
                days = monthrange(year, int(match["month"]))[1] if self.layout.has_months else 365 + isleap(year)
                yield (key, owner), ["SIGN.GET", key, 0 if self.options.base else days]
                yield (key, owner), ["SIGN.DAYS", key, *clauses]
            elif owner.isdecimal():
                for row in range(ROWS_PER_PAGE):
                    yield (key, str(int(owner) * ROWS_PER_PAGE + row)), ["SIGN.DAYS", key, *clauses, "ROW", row]
            else:
                self.report(f"key {key!r}", "with --pages, * must stand for a page number")

    def export(self) -> str:
        rows, refused_key = 0, None
        with open(sys.stdout.fileno(), "w", encoding="utf-8", errors="surrogateescape", newline="") as output:
            writer = csv.writer(output, lineterminator="\n")
            writer.writerow(["user", "date"])
            for (key, user), days in self.run(self.reads()):
                if isinstance(days, list):
                    writer.writerows((user, day) for day in days)
                    rows += len(days)
                elif days and key != refused_key:
                    self.report(f"key {key!r}", "a bit lies outside its period; check --base" if days == 1 else days)
                    refused_key = key
        if not self.keys_matched:
            self.report("--layout", "no key of that period has such a name")
        return f"exported {rows} rows"

    def write_of(self, row: Row) -> Call:
        if row.problem:
            raise ValueError(row.problem)
        user, day = read_user(row.user), read_date(row.date, self.options.date_format, self.options.tz)
        if not self.options.pages:
            return ["SIGN.ADD", self.layout.key(user, day), str(day), *self.clauses]
        if not user.isdecimal():
            raise ValueError(f"with --pages the user must be a dense ID, not {user!r}")
        page, number = divmod(int(user), ROWS_PER_PAGE)
        return ["SIGN.ADD", self.layout.key(str(page), day), str(day), *self.clauses, "ROW", number]

    def writes(self) -> Iterator[tuple[int, Call]]:
        options = self.options
        source = sys.stdin.fileno() if options.file == "-" else options.file
        with open(source, encoding=options.encoding, errors="surrogateescape", newline="") as file:
            size = os.fstat(file.fileno()).st_size if file.seekable() else None
            with tqdm(total=size, unit="B" if size else " rows", unit_scale=True, disable=None) as progress:
                for row in read_rows(file, options.user_column, options.date_column, options.backslash):
                    progress.update(os.lseek(file.fileno(), 0, os.SEEK_CUR) - progress.n if size else 1)
                    try:
                        yield row.line, self.write_of(row)
                    except (ValueError, OverflowError) as problem:
                        self.report(f"line {row.line}", problem)

    def load(self) -> str:
        counts = [0, 0]
        for line, added in self.run(self.writes()):
            if isinstance(added, Exception):
                self.report(f"line {line}", added)
            else:
                counts[added] += 1
        return f"imported {counts[1]} new rows; {counts[0]} were there already"


def period(text: str) -> tuple[int, int | None]:
    match = re.fullmatch(r"(\d{4})(?:[-/]?(0?[1-9]|1[0-2]))?", text)
    if not match:
        raise argparse.ArgumentTypeError("write a year or a month, such as 2025 or 2025-03")
    return int(match[1]), int(match[2]) if match[2] else None


def layout(text: str) -> Layout:
    try:
        return Layout(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def zone(text: str) -> tzinfo | None:
    try:
        return datetime.strptime(text, "%z").tzinfo if text.startswith(("+", "-")) else ZoneInfo(text)
    except KeyError:
        raise argparse.ArgumentTypeError("write an IANA name such as Asia/Shanghai, or +08:00") from None


def column(text: str) -> str:
    if text.isdecimal() and int(text) == 0:
        raise argparse.ArgumentTypeError("columns are numbered from 1")
    return text


def parse_options() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--url", required=True, help="the server or any node of a cluster, as redis://host:6379")
    common.add_argument("--layout", required=True, type=layout, help="the key names, such as 'sign:{*}:%%Y'")
    common.add_argument("--base", type=int, choices=[0, 1], default=0, help="the offset of a period's first day")
    common.add_argument("--pages", action="store_true", help="the keys are history pages, and * is the page number")
    parser = argparse.ArgumentParser(description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    export = actions.add_parser("export", parents=[common], help="write CSV to standard output")
    export.add_argument("period", type=period, help="a year or a month, such as 2025 or 2025-03")
    load = actions.add_parser("import", parents=[common], help="sign the days that a file lists")
    load.add_argument("file", help="separated by commas, tabs, semicolons or bars; - for standard input")
    load.add_argument("--user-column", type=column, help="its name, or its number from 1")
    load.add_argument("--date-column", type=column, help="its name, or its number from 1")
    load.add_argument("--date-format", help="for dates that don't start with the year, such as %%d/%%m/%%Y")
    load.add_argument("--tz", type=zone, help="the zone whose date counts, for times with a UTC offset")
    load.add_argument("--encoding", default="utf-8-sig", help="such as gb18030 or utf-16; UTF-8 by default")
    load.add_argument("--backslash", choices=["mysql", "literal"], help="whether a backslash escapes, as in MySQL")
    return parser.parse_args()


def main() -> str | None:
    options = parse_options()
    try:
        archive = Archive(options)
        summary = archive.export() if options.action == "export" else archive.load()
    except UnicodeError as error:
        return f"stopped: the text doesn't fit its encoding ({error}); give --encoding, such as gb18030 or utf-16"
    except (OSError, LookupError, ValueError, csv.Error, RedisError, RedisClusterException, TableError) as error:
        return f"stopped: {error}"
    print(summary, file=sys.stderr)
    return f"problems: {archive.problems}, as listed above" if archive.problems else None


if __name__ == "__main__":
    sys.exit(main())
