"""Model folders on disk: reading and replacing them."""

import hashlib
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import safetensors.numpy

from senticli.errors import SenticliError
from senticli.files import check_writable, rename, writing
from senticli.model.manifest import Manifest, damaged
from senticli.model.quantization import Weights

MANIFEST = "model.json"
WEIGHTS = "weights.safetensors"
GRAPH = "network.onnx"
CARD = "README.md"
CURVES = "training.html"

_OWN_FILES = {MANIFEST, WEIGHTS, GRAPH, CARD, CURVES}
_WEIGHT_FILE = re.compile(r"weights(-[0-9]+)?\.safetensors")
_WEIGHT_FILE_BYTES = 48_000_000  # Git hosts warn of files over 50 MB
_FILE_BROWSERS = {".DS_Store", "Thumbs.db", "desktop.ini"}


def read_manifest(folder: Path) -> Manifest:
    """Read a model folder's `model.json`."""
    return Manifest.from_bytes((folder / MANIFEST).read_bytes(), str(folder))


def read_files(folder: Path) -> dict[str, bytes]:
    """Read the files that are needed to run a model."""
    names = (MANIFEST, GRAPH, *(path.name for path in sorted(folder.glob("weights*.safetensors"))))
    return {name: (folder / name).read_bytes() for name in names if (folder / name).is_file()}


def model_files(manifest: Manifest, weights: Weights, graph: bytes | None) -> dict[str, bytes]:
    """Return the files that are needed to run a model, and record their checksums."""
    files = _weight_files(weights) | ({GRAPH: graph} if graph else {})
    manifest.checksums = {name: _checksum(data) for name, data in files.items()}
    return files | {MANIFEST: manifest.to_bytes()}


def _weight_files(weights: Weights) -> dict[str, bytes]:
    """Return the files that hold these weights: one, or several for a large network."""
    parts: list[Weights] = [{}]
    size = 0
    for name, array in weights.items():
        if parts[-1] and size + array.nbytes > _WEIGHT_FILE_BYTES:
            parts.append({})
            size = 0
        parts[-1][name] = array
        size += array.nbytes
    names = [WEIGHTS, *(f"weights-{number}.safetensors" for number in range(2, len(parts) + 1))]
    return dict(zip(names, map(safetensors.numpy.save, parts), strict=True))


def read_weights(files: dict[str, bytes], manifest: Manifest) -> Weights:
    """Return the weights in a model's files."""
    weights: Weights = {}
    for name in filter(_WEIGHT_FILE.fullmatch, manifest.checksums):
        weights |= safetensors.numpy.load(files[name])
    return weights


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def verified_manifest(files: dict[str, bytes], name: str) -> Manifest:
    """Return the manifest of a model whose files are the ones that it was saved with."""
    manifest = Manifest.from_bytes(files[MANIFEST], name)
    for file in sorted({WEIGHTS, *manifest.checksums}):
        if file not in files:
            raise damaged(name, f"{file} is missing")
        if _checksum(files[file]) != manifest.checksums.get(file):
            raise damaged(name, f"{file} is not the file that was saved")
    return manifest


def check_model_folder(folder: Path, force: bool) -> None:
    """Refuse, before any training, a place where the model could not or must not go."""
    if folder.exists():
        if not folder.is_dir():
            raise SenticliError(f"'{folder}' is a file, but a model is a folder. Choose another.")
        names = {path.name for path in folder.iterdir()} - _FILE_BROWSERS
        only_ours = all(name in _OWN_FILES or _WEIGHT_FILE.fullmatch(name) for name in names)
        if names and not (only_ours and {MANIFEST, WEIGHTS} <= names):
            raise SenticliError(
                f"'{folder}' holds files that are not a senticli model, and is never replaced. "
                "Choose another folder."
            )
        if names and not force:
            raise SenticliError(f"'{folder}' already holds a model. Pass --force to replace it.")
        if folder.resolve() == Path.cwd().resolve():
            raise SenticliError("A model needs a folder of its own. Try -o my-model.")
    check_writable(folder)


def write_files(folder: Path, files: dict[str, bytes], force: bool) -> None:
    """Write a model folder, which appears under its name only when it is whole."""
    check_model_folder(folder, force)
    folder = folder.resolve()
    with writing(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=f".{folder.name}.", dir=folder.parent))
        new, old = scratch / "new", scratch / "old"
        try:
            new.mkdir()
            for name, data in files.items():
                (new / name).write_bytes(data)
        except BaseException:
            shutil.rmtree(scratch)
            raise
    try:
        if folder.exists():
            rename(folder, old)
        rename(new, folder)
    except OSError as error:
        with suppress(OSError):
            rename(old, folder)
        kept = f", and the old one in {old}" if old.exists() else ""
        raise SenticliError(
            f"'{folder}' can't be written: {error.strerror}.\nThe new model is kept in {new}{kept}."
        ) from None
    shutil.rmtree(scratch, ignore_errors=True)
