"""A user and a date, as databases and spreadsheets write them. What can't be read for certain is a ValueError."""

import re
from datetime import date, datetime
from zoneinfo import ZoneInfo

YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年](\d{1,2})[-/.月](\d{1,2})日?|(\d\d)(\d\d))(?:[T ]+(.+))?")
INVISIBLE = re.compile(r"[\x00-\x1f\x7f\u200b\ufeff]")
CLOCK = re.compile(r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?", re.IGNORECASE)
FORMATTED_NUMBER = re.compile(
    r"\d+[.,]\d+|\d(?:[.,]\d+)?E\+\d+|\d{1,3}([,.'\s])\d{3}(?:\1\d{3})*(?:[.,]\d+)?|['=].*\d\"?"
)


def read_user(text: str) -> str:
    if text.upper() in ("", "NULL", "\\N", "N/A", "#N/A", "NAN", "NONE", "-"):
        raise ValueError("the user is missing")
    if INVISIBLE.search(text):
        raise ValueError(f"the user {text!r} has an invisible character; check the quoting and --encoding")
    if FORMATTED_NUMBER.fullmatch(text):
        raise ValueError(f"the user {text!r} was formatted by a spreadsheet; save the column as text")
    return text


def read_date(text: str, date_format: str | None, zone: ZoneInfo | None) -> date:
    moment = datetime.strptime(text, date_format) if date_format else read_year_first(text)
    if moment.tzinfo is None:
        return moment.date()
    if zone is None:
        raise ValueError(f"{text!r} is an instant; give --tz to put it on a date")
    return moment.astimezone(zone).date()


def read_year_first(text: str) -> datetime:
    match = YEAR_FIRST.fullmatch(text)
    if not match:
        raise ValueError(f"the date {text!r} doesn't start with its year; give --date-format, such as %d/%m/%Y")
    year, month, day = (int(part) for part in match.groups()[:5] if part)
    try:
        midnight = datetime(year, month, day)
        if match[6] is None or CLOCK.fullmatch(match[6]):
            return midnight
        return datetime.fromisoformat(f"{midnight:%Y-%m-%d}T{match[6].replace(' ', '').replace('UTC', 'Z')}")
    except ValueError as error:
        raise ValueError(f"{text!r} is not a date: {error}") from None
