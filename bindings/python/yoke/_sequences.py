"""Sequences as users have them: strings, Biopython's records, dicts and files."""

import io
import os
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeAlias

from yoke import _native
from yoke._errors import InvalidArgument

Path: TypeAlias = str | os.PathLike[str]


class Seq(Protocol):
    """As Biopython's."""

    def __bytes__(self) -> bytes: ...


class Record(Protocol):
    """As Biopython's `SeqRecord`."""

    @property
    def id(self) -> str | None: ...
    @property
    def seq(self) -> Any: ...


Letters: TypeAlias = str | bytes | Seq | Record
Sequences: TypeAlias = Path | Letters | Iterable[Path | Letters] | Mapping[str, Letters]


def is_path(item: object) -> bool:
    """No sequence has a dot or a slash, and few paths lack both."""
    return isinstance(item, os.PathLike) or (isinstance(item, str) and ("." in item or "/" in item))


def names_and_letters(sequences: Any, role: str) -> Path | tuple[list[str], list[str]]:
    """Leaves one path for the library to stream. Where no sequence has a name, there are no names."""
    if isinstance(sequences, io.IOBase) or (isinstance(sequences, str) and sequences.startswith(">")):
        raise TypeError(f"{role} cannot be an open file or its text; give its path, or parse it with Bio.SeqIO")
    if is_path(sequences):
        return os.fsdecode(sequences)
    if isinstance(sequences, str) and os.path.isfile(sequences):
        raise InvalidArgument(
            f"{role} is {sequences!r}, which may be letters or a file; write [{sequences!r}] or './{sequences}'"
        )
    if isinstance(sequences, Mapping):
        return [_printable(name) for name in sequences], [_letters_of(each, role) for each in sequences.values()]

    items = [sequences] if _is_one(sequences) or not isinstance(sequences, Iterable) else list(sequences)
    if items and is_path(items[0]):
        records = [record for path in items for record in _native.records_in(path)]
        return [_printable(name) for name, _ in records], [letters for _, letters in records]
    if set(map(type, items)) <= {str}:
        return [], items
    names = [_printable(getattr(item, "id", None) or number) for number, item in enumerate(items, 1)]
    return names, [_letters_of(item, role) for item in items]


def _is_one(item: object) -> bool:
    return isinstance(item, str | bytes | bytearray) or hasattr(item, "seq") or hasattr(item, "__bytes__")


def _letters_of(item: Any, role: str) -> str:
    letters = getattr(item, "seq", item)
    if isinstance(letters, str):
        return str(letters)
    if not _is_one(letters):
        raise TypeError(f"{role} must be strings, Biopython's records or paths, not {type(letters).__name__}")
    return bytes(letters).decode("latin-1")


def _printable(name: object) -> str:
    return str(name).encode(errors="backslashreplace").decode()
