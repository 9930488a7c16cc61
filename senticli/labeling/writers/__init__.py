"""A writer for each output format. Workers encode blocks, and the parent puts them together."""

from pkgutil import resolve_name

from senticli.labeling.writers.writer import Writer

#: By name, because importing pyarrow takes as long as all of a small run.
_WRITERS = {
    "jsonl": "jsonl:JsonlWriter",
    "csv": "delimited:DelimitedWriter",
    "tsv": "delimited:DelimitedWriter",
    "xlsx": "xlsx:XlsxWriter",
    "parquet": "parquet:ParquetWriter",
}


def writer_for(format: str, delimiter: str = ",", packed: bool = False) -> Writer:
    return resolve_name(f"{__name__}.{_WRITERS[format]}")(delimiter, packed)
