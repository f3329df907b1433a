"""Running a kernel as the plain Python that it is written in."""

import dis
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np
from numba.extending import is_jitted


def run(kernel: Any, *arguments: Any) -> Any:
    """Give what the compiled kernel would, a few hundred times slower."""
    with np.errstate(all="ignore"):
        return _as_python(_plain(kernel)(*map(_as_numpy, arguments)))


def callees(kernel: Any) -> dict[str, Any]:
    """The kernels that this one calls, by the names that it knows them by."""
    known = kernel.py_func.__globals__
    names = (step.argval for step in dis.get_instructions(kernel.py_func) if step.opname == "LOAD_GLOBAL")
    return {name: known[name] for name in names if is_jitted(known.get(name))}


def largest_array(value: Any) -> int:
    if isinstance(value, tuple):
        return max(map(largest_array, value), default=0)
    return value.size if isinstance(value, np.ndarray) else 0


@cache
def _plain(kernel: Any) -> Callable[..., Any]:
    plain_callees = {name: _plain(callee) for name, callee in callees(kernel).items()}
    return FunctionType(kernel.py_func.__code__, kernel.py_func.__globals__ | plain_callees)


def _as_numpy(value: Any) -> Any:
    """As in Numba, a record's fields are attributes, and a division by zero raises nothing."""
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_as_numpy, value))
    if isinstance(value, np.ndarray) and value.dtype.names:
        return value.view((np.record, value.dtype))
    return np.float64(value) if isinstance(value, float) else value


def _as_python(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_as_python, value))
    return value.item() if isinstance(value, np.generic) else value
