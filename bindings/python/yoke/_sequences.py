"""Accepts sequences in the forms that users have: strings, Biopython's records, named pairs, dicts and files."""

import io
import os
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeAlias

from yoke import _native
from yoke._errors import InvalidArgument

Path: TypeAlias = str | os.PathLike[str]


class Seq(Protocol):
    """An object like Biopython's `Seq`."""

    def __bytes__(self) -> bytes: ...


class Record(Protocol):
    """An object like Biopython's `SeqRecord`."""

    @property
    def id(self) -> str | None: ...
    @property
    def seq(self) -> Any: ...


Letters: TypeAlias = str | bytes | Seq | Record
Sequences: TypeAlias = Path | Letters | Iterable[Path | Letters | tuple[str, Letters]] | Mapping[str, Letters]


def is_path(item: object) -> bool:
    """Tells paths from sequences: a sequence has no dot or slash, and almost every path has one."""
    return isinstance(item, os.PathLike) or (isinstance(item, str) and ("." in item or "/" in item))


def names_and_letters(sequences: Any, role: str) -> Path | tuple[list[str], list[str], list[str]]:
    """Returns the names, letters and descriptions of `sequences`. Plain strings have only the list of letters.

    A single path is returned as a path, so that the library can stream the file. `role` names the argument in errors.
    """
    if isinstance(sequences, io.IOBase) or (isinstance(sequences, str) and sequences.startswith(">")):
        raise TypeError(f"{role} cannot be an open file or its text; give its path, or parse it with Bio.SeqIO")
    if hasattr(sequences, "columns"):
        raise TypeError(f"{role} cannot be a table; give its column of sequences")
    if is_path(sequences):
        return os.fsdecode(sequences)
    if hasattr(sequences, "items"):  # a dict, or a column of pandas
        named = list(sequences.items())
        return [_printable(name) for name, _ in named], [_letters_of(each, role) for _, each in named], []

    items = [sequences] if _is_single_sequence(sequences) or not isinstance(sequences, Iterable) else list(sequences)
    begins_with_letters = bool(items) and isinstance(items[0], str) and not is_path(items[0])
    if begins_with_letters and os.path.isfile(word := items[0]):
        raise InvalidArgument(f"{word!r} in {role} may be letters or a file; write b{word!r} or './{word}'")
    if begins_with_letters and set(map(type, items)) == {str}:
        return [], items, []
    records: list[tuple[object, str, str]] = []
    for item in items:
        records += _native.read_records(item) if is_path(item) else [_record_of(item, role)]
    names = [_printable(name or number) for number, (name, _, _) in enumerate(records, 1)]
    return names, [letters for _, letters, _ in records], [_printable(description) for _, _, description in records]


def _record_of(item: Any, role: str) -> tuple[object, str, str]:
    if isinstance(item, tuple | list) and len(item) == 2 and not hasattr(item, "seq"):
        return str(item[0]), _letters_of(item[1], role), ""
    description = getattr(item, "description", "")
    if description == "<unknown description>":
        description = ""
    # Biopython's description of a FASTA record begins with its name.
    name = _name_of(item)
    return name, _letters_of(item, role), f"{description} ".removeprefix(f"{name} ").strip()


def _is_single_sequence(item: object) -> bool:
    return isinstance(item, str | bytes | bytearray) or hasattr(item, "seq") or hasattr(item, "__bytes__")


def _name_of(item: object) -> object:
    name = getattr(item, "id", None)
    return None if name == "<unknown id>" else name


def _letters_of(item: Any, role: str) -> str:
    letters = getattr(item, "seq", item)
    if isinstance(letters, str):
        return str(letters)
    if isinstance(letters, os.PathLike) or not _is_single_sequence(letters):
        raise TypeError(f"a sequence in {role} must be a string or Biopython's, not {type(letters).__name__}")
    return bytes(letters).decode("latin-1")


def _printable(name: object) -> str:
    return str(name).encode(errors="backslashreplace").decode()
