"""Key names, in the syntax of the LAYOUT clause, with one * for the user or the page."""

import re
from datetime import date

ROWS_PER_PAGE = 3500


class Layout:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._parts = re.findall(r"%Y|%m|%-m|%%|.", pattern, re.DOTALL)
        months = self._parts.count("%m") + self._parts.count("%-m")
        if self._parts.count("*") != 1 or self._parts.count("%Y") != 1 or months > 1 or "%" in self._parts:
            raise ValueError("it needs one * for the user, one %Y, and at most one %m or %-m, as in 'sign:{*}:%Y'")
        self.has_months = months == 1

    def key(self, owner: str, day: date) -> str:
        fields = {"*": owner, "%Y": str(day.year), "%m": f"{day.month:02}", "%-m": str(day.month), "%%": "%"}
        return "".join(fields.get(part, part) for part in self._parts)

    def glob(self, year: int) -> str:
        """Matches the keys of the year, and perhaps others."""
        fields = {"*": "*", "%Y": str(year), "%m": "??", "%-m": "*", "%%": "%"}
        return "".join(fields.get(part, "\\" + part) for part in self._parts)

    def regex(self, year: int, month: int | None) -> re.Pattern[str]:
        """Matches just the keys of the period, with the groups `owner` and `month`."""
        months = [month] if month else range(1, 13)
        padded, unpadded = "|".join(f"{m:02}" for m in months), "|".join(map(str, months))
        fields = {
            "*": "(?P<owner>.*)",
            "%Y": str(year),
            "%m": f"(?P<month>{padded})",
            "%-m": f"(?P<month>{unpadded})",
            "%%": "%",
        }
        return re.compile("".join(fields.get(part, re.escape(part)) for part in self._parts), re.DOTALL)
