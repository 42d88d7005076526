"""How the detectors are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

_Function = TypeVar("_Function", bound=Callable[..., object])

# One element of a structured array. Compiled code reads its fields as attributes.
Record = Any


def kernel(function: _Function) -> _Function:
    """A loop that Python calls. It is cached with its parts, but renewed only when its own file changes."""
    return cast(_Function, njit(cache=True, error_model="numpy")(function))


def part(function: _Function, *, fastmath: bool = False) -> _Function:
    """A function that only compiled code may call. Having no entry from Python, it compiles faster."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(
        _Function, njit(error_model="numpy", fastmath=fastmath, forceinline=True, **options)(function)
    )


def reordered_part(function: _Function) -> _Function:
    """A part whose sums may be taken in any order, and so in vector registers."""
    return part(function, fastmath=True)


def floats(names: str) -> list[tuple[str, str]]:
    """Fields of a structured type, from names between spaces."""
    return [(name, "f8") for name in names.split()]
