"""Which inputs go to which output, in which format."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from senticli.errors import SenticliError, UsageError, listing
from senticli.exports import Export
from senticli.formats import FORMATS, OUTPUT_FORMATS, STANDARD_INPUT, suffix
from senticli.labeling.meta import companion_path, meta_path

STANDARD_OUTPUT = Path("-")


@dataclass(frozen=True)
class Job:
    """One output, with its inputs and its format."""

    inputs: Sequence[Path]
    output: Path
    format: str
    delimiter: str = ","
    merged: bool = False  # whether each record names its source file

    @property
    def packed(self) -> bool:
        """Whether the output is gzipped."""
        return _is_packed(self.output)

    def key(self, export: Export) -> str:
        """Return an input's name in checkpoints, and in the source field of a merged output."""
        path = export.path or Path()
        return path.as_posix() if self.merged else path.name


class InputFiles:
    """The files that a run reads, indexed so that a folder of thousands takes linear time."""

    def __init__(self, exports: Sequence[Path], others: Iterable[Path]) -> None:
        self._stems = Counter((path.parent, _stem(path)) for path in exports)
        self._files = {_identity(path) for path in (*exports, *others) if path.exists()}

    def __contains__(self, path: Path) -> bool:
        """Return whether a path is one of the inputs, also under another name."""
        return path.exists() and _identity(path) in self._files

    def own_stem(self, path: Path) -> str:
        """Return `a` for a.csv, unless a.json lies beside it."""
        return path.name if self._stems[path.parent, _stem(path)] > 1 else _stem(path)


def _identity(path: Path) -> object:
    status = path.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def _is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def format_of(output: Path) -> str:
    """Return the format that an output's name asks for."""
    if output == STANDARD_OUTPUT:
        return "jsonl"  # unless a single input is a table: see `job_for`
    if output.is_dir():
        raise UsageError(f"-o takes a file, but {output} is a folder. Try {output / 'all.csv'}.")
    format = OUTPUT_FORMATS.get(suffix(output))
    if format is None or (_is_packed(output) and not FORMATS[format].is_text):
        raise UsageError(
            f"The suffix of {output} names no format that senticli writes.\n"
            f"Use one of {listing(OUTPUT_FORMATS)}; a text file may also end in .gz."
        )
    return format


def merged_job(inputs: Sequence[Path], output: Path) -> Job:
    """Return the job that writes several inputs to one output."""
    format = format_of(output)
    return Job(inputs, output, format, "\t" if format == "tsv" else ",", merged=True)


def job_for(export: Export, output: Path | None, inputs: InputFiles) -> Job:
    """Return the job of one input."""
    source = export.path or Path()
    own = FORMATS[export.reader.format].labeled_as or export.reader.format
    if output is None and (source == STANDARD_INPUT or not source.is_file()):
        output = STANDARD_OUTPUT
    if output == STANDARD_OUTPUT:
        format = own if FORMATS[own].is_text else "jsonl"
        alike = True
    else:
        alike = output is None or suffix(output) == suffix(source)
        output = output or _default_output(source, own, inputs)
        format = format_of(output)
    delimiter = "\t" if format == "tsv" else ","
    if alike and (dialect := export.reader.dialect) and dialect.delimiter in ";\t|":
        delimiter = dialect.delimiter  # the user's spreadsheet wrote it, so it reads it
    return Job([source], output, format, delimiter)


def archive_job(first: Export, output: Path | None, inputs: InputFiles) -> Job:
    """Return the job that merges the exports of an archive, in the format of its `first`."""
    archive = first.archive or Path()
    format = FORMATS[first.reader.format].labeled_as or first.reader.format
    default = archive.with_name(f"{inputs.own_stem(archive)}.labeled.{format}")
    return merged_job([archive], output or default)


def _stem(path: Path) -> str:
    return (path.with_suffix("") if _is_packed(path) else path).stem


def _default_output(source: Path, format: str, inputs: InputFiles) -> Path:
    ending = suffix(source)
    if not {format, OUTPUT_FORMATS.get(ending)} <= {"csv", "tsv"}:
        ending = f".{format}"
    return source.with_name(f"{inputs.own_stem(source)}.labeled{ending}")


def output_folder(paths: Sequence[Path], files: Sequence[Path], output: Path | None) -> Path:
    """Return the folder of a command's output or, where it has several, that of its first input."""
    if output:
        return output.parent
    if paths[0].is_dir():
        return paths[0]
    return files[0].parent if files[0].is_file() else Path()


def rejects_path(job: Job) -> Path:
    """Return the file that gets a job's rejected lines."""
    if job.output != STANDARD_OUTPUT:
        return companion_path(job.output, "rejects.txt")
    return Path("stdout.rejects.txt")


def check_destination(job: Job, inputs: InputFiles) -> None:
    """Refuse, before any work, an output that must not or could not be written."""
    output = job.output
    if not output.parent.is_dir():
        raise SenticliError(f"There is no folder {output.parent}. Make it, or choose another -o.")
    if output.exists() and not output.is_file():
        raise UsageError(f"{output} is a pipe or a device. Use -o - and redirect the output.")
    for path in (output, meta_path(output), rejects_path(job), companion_path(output, "partial")):
        if path in inputs:
            raise UsageError(f"{path} is an input, and is never replaced. Choose another -o.")
