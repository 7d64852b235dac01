"""Describes a kernel's parameters, and converts NumPy values to match them."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from yoke import _native
from yoke._errors import InvalidArgument

_ROLES = ("value", "In", "Out", "InOut", "Table", "Result")


@dataclass(frozen=True)
class Parameter:
    """One parameter of a kernel, as the device reports it."""

    role: str
    dtype: np.dtype[Any]
    """The element type. For a struct, this is a void type of the struct's size."""
    layout: int
    """The hash of a struct's members, or 0 if the kernel does not state them."""

    @staticmethod
    def decode(role: int, kind: int, size: int, layout: int) -> "Parameter":
        letter = "iufV"[kind]
        return Parameter(_ROLES[role], np.dtype(f"{letter}{size}"), layout)

    def __str__(self) -> str:
        name = f"{self.dtype.itemsize}-byte struct" if self.dtype.kind == "V" else self.dtype.name
        return name if self.role == "value" else f"{self.role}<{name}>"

    def takes(self, dtype: np.dtype[Any]) -> bool:
        """Returns whether the kernel can use elements of `dtype` without conversion."""
        if self.dtype.kind == "V":
            fits = dtype.itemsize == self.dtype.itemsize and not dtype.hasobject
            return fits and (self.layout == 0 or _layout_of(dtype) in (0, self.layout))
        return dtype == self.dtype or (dtype == np.bool_ and self.dtype == np.uint8)

    def convert(self, values: ArrayLike) -> NDArray[Any] | None:
        """Converts `values` for this parameter, or returns `None`. A struct must be bytes, or a dtype of its size."""
        if self.dtype.kind != "V":
            return converted(values, self.dtype)
        if isinstance(values, bytes):
            return np.frombuffer(values, self.dtype) if len(values) % self.dtype.itemsize == 0 else None
        return as_array(values) if isinstance(values, np.ndarray | np.generic) and self.takes(values.dtype) else None


def _numbers_in(dtype: np.dtype[Any], offset: int = 0) -> Iterator[tuple[int, int, int]]:
    """Yields the offset, kind and size of each number in a struct. The kind is -1 for anything else."""
    if dtype.subdtype:
        element, shape = dtype.subdtype
        for index in range(math.prod(shape)):
            yield from _numbers_in(element, offset + index * element.itemsize)
    elif dtype.fields:
        for field in sorted(dtype.fields.values(), key=lambda each: each[1]):
            yield from _numbers_in(field[0], offset + field[1])
    else:
        yield offset, "iuf".find("u" if dtype.kind == "b" else dtype.kind), dtype.itemsize


@functools.cache
def _layout_of(dtype: np.dtype[Any]) -> int:
    """Returns the hash of a structured type's members, or 0 if it does not consist of named numbers."""
    numbers = list(_numbers_in(dtype))
    return _native.layout_of(numbers) if dtype.fields and all(kind >= 0 for _, kind, _ in numbers) else 0


def as_array(values: ArrayLike) -> NDArray[Any]:
    """Returns `values` as an array in this machine's byte order."""
    array = np.frombuffer(values, np.uint8) if isinstance(values, bytes) else np.asarray(values)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def converted(values: ArrayLike, dtype: np.dtype[Any]) -> NDArray[Any] | None:
    """Converts `values` to `dtype`, or returns `None` if a value would change by more than floating-point rounding."""
    if isinstance(values, bytes) and dtype.itemsize != 1:
        return None
    array = as_array(values)
    if array.dtype == dtype or array.size == 0:
        return array.astype(dtype, copy=False)
    if array.dtype.kind not in {"c": "biufc", "f": "biuf", "i": "biu", "u": "biu", "b": "biu"}.get(dtype.kind, ""):
        return None
    try:
        with np.errstate(over="raise"):
            result = array.astype(dtype)
    except FloatingPointError:
        return None
    return result if dtype.kind in "cf" or np.array_equal(result, array) else None


def plain(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Returns `dtype` in this machine's byte order. Raises `InvalidArgument` if a device cannot hold it."""
    if dtype.hasobject or dtype.itemsize == 0:
        raise InvalidArgument(f"a device cannot hold elements of the type {dtype}")
    return dtype.newbyteorder("=")


def bytes_of(array: NDArray[Any]) -> NDArray[np.uint8]:
    """Returns the array's bytes in C order."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)
