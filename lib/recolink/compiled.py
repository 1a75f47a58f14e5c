"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_njit: Any = numba.njit  # Its stubs lack the options that leave out wrappers.
int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""A cast for kernels. To Numba it is `np.int64`; to mypy it gives an `int`, which is what it gives in a kernel."""


def kernel(function: Function) -> Function:
    """Compile on first call and keep the machine code on disk.

    `NUMBA_BOUNDSCHECK=1` checks every index, if `NUMBA_CACHE_DIR` names a folder without unchecked code.
    The cache notices changes to a kernel's own file only: delete `__pycache__` after editing a kernel that
    another file calls.
    """
    return _sent_by_name(_njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function))


def step(function: Function, **options: Any) -> Function:
    """A kernel that only other kernels call, and that makes no array.

    It needs no wrapper for Python, which saves compiling, and counts no references to its arguments.
    """
    return _njit(error_model="numpy", _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)(function)


def summing_step(function: Function) -> Function:
    """A step that may add floats in any order, and so with SIMD."""
    return step(function, fastmath={"reassoc", "contract"})


def _sent_by_name(compiled: Any) -> Any:
    """Numba pickles a kernel as its source, without its cache, so each Spark worker would compile it again."""
    compiled.__reduce_ex__ = lambda _: compiled.__qualname__
    return compiled
