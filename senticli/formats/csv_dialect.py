"""The grammar of delimited text.

A quote opens a cell only at the cell's start, and only if a closing quote ends the cell. Python's
csv module, left to itself, would let a stray quote run on through the rows below.
"""

import csv
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, repeat
from typing import Any

BOM = "\ufeff"

_BODY = '"(?:[^"]++|"")*+'

#: A line that the csv module refuses, inside a quoted cell or outside.
_REFUSED = '"x"x'

csv.field_size_limit(2**31 - 1)


@dataclass
class SplitRows:
    """The rows of some text. `starts` index its lines, and have one more item at the end."""

    rows: list[list[str]]
    texts: list[str]  # each row as well-formed text without its line end
    starts: list[int]
    unclosed: list[int]  # rows with a quote that opens a cell and never closes


@dataclass(frozen=True)
class Dialect:
    """How a file separates cells and lines. It cuts, splits and writes rows."""

    delimiter: str = ","
    newline: str = "\n"  # at which lines are split: also for "\r\n"
    encoding: str = "utf-8"
    padded: bool = False  # whether a space follows each delimiter

    def write(self, cells: list[str]) -> str:
        """Return one row as text, quoted where it must be."""
        quoted = ['"' + cell.replace('"', '""') + '"' if self._special.search(cell) else cell
                  for cell in cells]  # fmt: skip
        return self.delimiter.join(quoted) or '""'

    @cached_property
    def _special(self) -> re.Pattern[str]:
        return re.compile(f'[{self.delimiter}"\r\n]|^{BOM}')

    @cached_property
    def _quoted(self) -> str:
        return rf'{_BODY}" *+(?={re.escape(self.delimiter)}|\r*+{self.newline}|\r*+\Z)'

    @cached_property
    def _cutting(self) -> tuple[re.Pattern[bytes], ...]:
        before = [self.delimiter, self.newline, *([" "] if self.padded else [])]
        before += [BOM] if self.encoding in ("utf-8", "gb18030") else []
        marks = [re.escape(mark.encode(self.encoding)) for mark in before]
        inner = b"".join(b"(?<!%b)" % mark for mark in marks) + rb'(?!\A)"'
        delimiter = re.escape(self.delimiter.encode(self.encoding))
        closed = rb'%b" *+(?=%b|\r*+%b)' % (_BODY.encode(), delimiter, self.newline.encode())
        plain = rb'(?:[^"]++|%b|%b)*+' % (inner, closed)
        return re.compile(plain), re.compile(closed), re.compile(_BODY.encode() + rb'(" *+\r*+)?\Z')

    def record_end(self, buffer: bytes, at: int, final: bool) -> int | None:
        """Return the first line end after `at` that is outside quotes."""
        plain, closed, to_end = self._cutting
        done = 0
        while end := buffer.find(self.newline.encode(), max(at, done)) + 1:
            if buffer.find(b'"', done, end) < 0:
                return end
            if (done := _end(plain, buffer, done, end)) == end:
                return end
            if match := closed.match(buffer, done):
                done = match.end()
            elif (match := to_end.match(buffer, done)) and (match[1] or not final):
                return None  # it closes where the bytes end, or may yet close
            else:
                done += 1
        return None

    def split(self, text: str) -> SplitRows:
        """Split text into rows.

        The csv module reads the well-formed ones, and `_odd_row` the rest.
        """
        lines = text.split(self.newline)
        if not lines[-1]:
            lines.pop()
        feed = lines
        if text.startswith(BOM) or self.newline + BOM in text:
            feed = [_REFUSED if line.startswith(BOM) else line for line in lines]
        split = SplitRows([], [], [0], [])
        rows, starts = split.rows, split.starts
        odd: set[int] = set()
        offsets: list[int] = []
        while (first := starts[-1]) < len(lines):
            rest = map(feed.__getitem__, range(first, len(feed))) if first else feed
            reader = self._reader(rest)
            try:
                for row in reader:
                    rows.append(row)
                    starts.append(first + reader.line_num)
            except csv.Error:
                offsets = offsets or [0, *accumulate(len(line) + 1 for line in lines)]
                at = offsets[starts[-1]]
                row, end, unclosed = self._odd_row(text, at)
                if unclosed:
                    split.unclosed.append(len(rows))
                odd.add(len(rows))
                rows.append(row)
                starts.append(starts[-1] + 1 + text.count(self.newline, at, end))
        self._finish(split, lines, odd)
        return split

    def _reader(self, lines: Any) -> Any:
        return csv.reader(
            lines, delimiter=self.delimiter, strict=True, skipinitialspace=self.padded
        )

    def _finish(self, split: SplitRows, lines: list[str], odd: set[int]) -> None:
        starts, rows = split.starts, split.rows
        texts = lines
        if len(rows) < len(lines):
            texts = list(map(lines.__getitem__, starts[:-1]))
            for row in [row for row in range(len(rows)) if starts[row + 1] - starts[row] > 1]:
                texts[row] = self.newline.join(lines[starts[row] : starts[row + 1]])
                if row not in odd:  # the lines were read without their ends
                    rows[row] = next(self._reader([texts[row]]))
        split.texts = list(map(str.rstrip, texts, repeat("\r")))
        for row in range(len(rows)) if self.padded else odd:
            split.texts[row] = self.write(rows[row]) if rows[row] else ""

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        padding, delimiter = " *+" if self.padded else "", re.escape(self.delimiter)
        bare = f"[^{delimiter}{self.newline}]*+"
        return re.compile(
            f"{padding}(?:(?P<quoted>{self._quoted})|(?P<bare>{bare}))(?P<more>{delimiter})?"
        )

    def _odd_row(self, text: str, at: int) -> tuple[list[str], int, bool]:
        """Return the cells from `at` on, where they end, and whether a quote was left open."""
        cells, unclosed = [], False
        while text.startswith(BOM, at):
            at += 1
        while match := self._cell.match(text, at):
            if quoted := match["quoted"]:
                cells.append(quoted.rstrip(" ")[1:-1].replace('""', '"'))
            else:
                cell = match["bare"] if match["more"] else match["bare"].rstrip("\r")
                if cell.startswith('"') and cell.count('"') == 1:
                    unclosed = True
                cells.append(cell)
            at = match.end()
            if not match["more"]:
                break
        return [] if cells == [""] and not quoted else cells, at, unclosed


def _end(pattern: re.Pattern[bytes], buffer: bytes, start: int, end: int) -> int:
    match = pattern.match(buffer, start, end)
    return match.end() if match else start
