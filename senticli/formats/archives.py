"""ZIP archives, which are read like folders. Nothing is unpacked onto the disk."""

import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from senticli.errors import SenticliError
from senticli.formats import limits

#: What makes a ZIP file a workbook.
_WORKBOOK_PARTS = ("[Content_Types].xml", "mimetype")
_ENCRYPTED, _UTF8_NAMES = 0x1, 0x800  # flags of a member


@dataclass(frozen=True)
class Member:
    """A file in an archive."""

    archive: zipfile.ZipFile
    info: zipfile.ZipInfo
    name: PurePosixPath

    def open(self) -> IO[bytes]:
        """Return the member's unpacked bytes."""
        if self.info.flag_bits & _ENCRYPTED:
            raise SenticliError(f"{self.archive.filename} has a password. Unpack it first.")
        return self.archive.open(self.info)


def is_archive(path: Path) -> bool:
    """Return whether a file is a ZIP archive, and no workbook."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            return False
    try:
        with zipfile.ZipFile(path) as archive:
            return set(_WORKBOOK_PARTS).isdisjoint(archive.namelist())
    except zipfile.BadZipFile as error:
        if path.suffix.lower() == ".zip":
            raise SenticliError(f"{path} is a damaged or unfinished ZIP file ({error}).") from None
        return False


def members_of(path: Path) -> list[Member]:
    """Return an archive's files, in order of name."""
    archive = zipfile.ZipFile(path)
    files = [info for info in archive.infolist() if not info.is_dir()]
    if sum(info.file_size for info in files) > limits.UNPACKED_BYTES:
        raise limits.too_large_unpacked(str(path))
    members = [Member(archive, info, _name(info)) for info in files]
    return sorted(members, key=lambda member: member.name)


def _name(info: zipfile.ZipInfo) -> PurePosixPath:
    """Return a member's name. Chinese Windows writes it in GBK, and macOS in UTF-8, unmarked."""
    name = info.filename
    if not info.flag_bits & _UTF8_NAMES:
        raw = name.encode("cp437", "replace")
        name = raw.decode(
            "gb18030" if "\ufffd" in raw.decode(errors="replace") else "utf-8", "replace"
        )
    return PurePosixPath(*(part for part in name.replace("\\", "/").split("/") if part != ".."))
