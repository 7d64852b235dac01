"""A kernel's parameters, and how NumPy's types meet them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from yoke._errors import InvalidArgument

_ROLES = ("value", "In", "Out", "InOut", "Table", "Result")


@dataclass(frozen=True)
class Parameter:
    role: str
    dtype: np.dtype[Any]
    """Raw bytes for a struct."""

    @staticmethod
    def decode(role: int, kind: int, size: int) -> "Parameter":
        letter = "iufV"[kind]
        return Parameter(_ROLES[role], np.dtype(f"{letter}{size}"))

    def __str__(self) -> str:
        name = f"{self.dtype.itemsize}-byte struct" if self.dtype.kind == "V" else self.dtype.name
        return name if self.role == "value" else f"{self.role}<{name}>"

    def takes(self, dtype: np.dtype[Any]) -> bool:
        """Whether the kernel can use such elements as they are."""
        if self.dtype.kind == "V":
            return dtype.itemsize == self.dtype.itemsize and not dtype.hasobject
        return dtype == self.dtype or (dtype == np.bool_ and self.dtype == np.uint8)


def converted(values: ArrayLike, dtype: np.dtype[Any]) -> NDArray[Any] | None:
    """Real numbers may be rounded, but nothing else may change."""
    array = np.asarray(values)
    if array.dtype == dtype or array.size == 0:
        return array.astype(dtype, copy=False)
    if array.dtype.kind not in {"c": "biufc", "f": "biuf", "i": "biu", "u": "biu"}.get(dtype.kind, ""):
        return None
    result = array.astype(dtype)
    return result if dtype.kind in "cf" or np.array_equal(result, array) else None


def plain(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The type as a device holds it."""
    if dtype.hasobject or dtype.itemsize == 0:
        raise InvalidArgument(f"a device cannot hold elements of the type {dtype}")
    return dtype.newbyteorder("=")


def bytes_of(array: NDArray[Any]) -> NDArray[np.uint8]:
    """In C's order."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)
