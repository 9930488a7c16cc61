"""How large an input may be. Each limit is far above any real export, and keeps memory bounded."""

from senticli.errors import SenticliError

MEGABYTE = 1 << 20

RECORD_BYTES = 16 * MEGABYTE
NESTING = 500  # levels of JSON; Python's own parser gives up at about twice as many
UNPACKED_BYTES = 2048 * MEGABYTE  # of what can't be streamed, such as a workbook
SHEET_CELLS = 60_000_000  # blank ones too, as a sheet is held as a rectangle


def record_too_large(name: str, line: int) -> SenticliError:
    """Return the error for a record over `RECORD_BYTES`."""
    return SenticliError(
        f"{name}, line {line:,}: a record is over the limit of {RECORD_BYTES // MEGABYTE} MB.\n"
        "Shorten or remove it, or check that the file has its line ends."
    )


def too_large_unpacked(name: str) -> SenticliError:
    """Return the error for a file over `UNPACKED_BYTES`."""
    return SenticliError(
        f"{name} unpacks to more than the limit of {UNPACKED_BYTES // MEGABYTE:,} MB.\n"
        "Unpack it, or save it as CSV or JSONL, which have no size limit."
    )
