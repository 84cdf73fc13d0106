"""A user and a date, as databases and spreadsheets write them. What can't be read for certain is a ValueError."""

import re
from datetime import UTC, date, datetime, tzinfo

YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年](\d{1,2})[-/.月](\d{1,2})日?|(\d\d)(\d\d))(?:[T ]+(.+)|\d{6})?")
UNDECODED = re.compile(r"[\udc80-\udcff]")
INVISIBLE = re.compile(r"[\x00-\x1f\x7f\u200b\ufeff]")
CLOCK = re.compile(r"(?:[上下]午 ?)?(?:[01]?\d|2[0-3])[:时][0-5]?\d分?(?::?[0-5]?\d(?:\.\d+)?秒?)?(?: ?[AaPp][Mm])?")
MISSING = re.compile(r"|-|\\N|[(<]?(?:null|none|NaN|n/a|undefined)[>)]?|<NA>|#N/A|#[A-Z/0]+[!?]", re.IGNORECASE)
FORMATTED_NUMBER = re.compile(
    r"\d+[.,]\d+|\d(?:[.,]\d+)?E\+\d+|\d{1,3}([,.'\s])\d{3}(?:\1\d{3})*(?:[.,]\d+)?|['=].*\d\"?"
)


def read_user(text: str) -> str:
    if MISSING.fullmatch(text):
        raise ValueError(f"the user is missing; the cell has {text!r}")
    if UNDECODED.search(text):
        raise ValueError("the user doesn't fit the encoding; give --encoding, such as gb18030")
    if INVISIBLE.search(text):
        raise ValueError(f"the user {text!r} has an invisible character; check the quoting and --encoding")
    if FORMATTED_NUMBER.fullmatch(text):
        raise ValueError(f"the user {text!r} was formatted by a spreadsheet; save the column as text")
    return text


def read_date(text: str, date_format: str | None, zone: tzinfo | None) -> date:
    moment = read_formatted(text, date_format) if date_format else read_year_first(text)
    if moment.tzinfo is None:
        return moment.date()
    if zone is None:
        raise ValueError(f"{text!r} is an instant; give --tz to put it on a date")
    return moment.astimezone(zone).date()


def read_formatted(text: str, date_format: str) -> datetime:
    try:
        return datetime.fromtimestamp(int(text), UTC) if date_format == "%s" else datetime.strptime(text, date_format)
    except ValueError:
        raise ValueError(f"{text!r} is not a date of the form {date_format}; write %H:%M:%S for a time") from None


def read_year_first(text: str) -> datetime:
    match = YEAR_FIRST.fullmatch(text)
    if not match:
        raise ValueError(f"the date {text!r} is not year, month, day; give --date-format, such as %d/%m/%Y or %s")
    year, month, day = (int(part) for part in match.groups()[:5] if part)
    try:
        midnight = datetime(year, month, day)
        if match[6] is None or CLOCK.fullmatch(match[6]):
            return midnight
        time = re.sub(r"^(?=\d:)", "0", match[6].replace(" ", "").replace("UTC", "Z"))
        return datetime.fromisoformat(f"{midnight:%Y-%m-%d}T{time}")
    except ValueError as error:
        raise ValueError(f"{text!r} is not a date: {error}") from None
