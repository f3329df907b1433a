"""How dtviz compiles its kernels, and the threads that run them."""

import hashlib
import os
import pickle
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.types import unliteral

from dtviz.compiled.background import COMPILER
from dtviz.compiled.pipelines import InnerKernelCompiler, KernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 8)
CELLS_WORTH_THREADS = 200_000


def _sources_digest() -> str:
    package = Path(__file__).parents[1]
    files = [package / "tree" / "layout.py", *sorted(package.glob("*/kernels/*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:10]


_DIGEST = _sources_digest()
# Numba does not document the last three options, nor the name of a cache entry, nor the hooks below.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "pipeline_class": KernelCompiler,
    "no_cfunc_wrapper": True,
    # Reference counting would cost more than the search itself in a small node, and threads would
    # contend for the counts of shared arrays.
    "_nrt": False,
}
_INNER_OPTIONS: dict[str, Any] = {
    **_OPTIONS,
    "no_cpython_wrapper": True,
    "pipeline_class": InnerKernelCompiler,
}


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing, and keep the result on disk."""
    # Numba's cache misses a change to a callee in another file. It files entries by name, so a
    # digest of all kernel sources in the name makes every entry follow every change.
    function.__qualname__ += f"_{_DIGEST}"
    try:
        made = njit(cache=True, **_OPTIONS)(function)
        files = made._cache._cache_file
        files._load_index = partial(_unless_damaged, files._load_index, dict)
        files._load_data = partial(_unless_damaged, files._load_data, lambda: None)
    except RuntimeError:  # neither the package folder nor the user's cache folder can be written
        made = njit(**_OPTIONS)(function)
    # Numba calls this only for types that it has no code for yet, so a loaded kernel pays nothing.
    made._compile_for_args = partial(COMPILER.stand_in, made, made._compile_for_args)
    return cast(Function, made)


def _unless_damaged(load: Callable[..., Any], nothing: Callable[[], Any], *names: str) -> Any:
    """A power cut can leave a file of the cache empty or cut off. It is then compiled and written again."""
    try:
        return load(*names)
    except (EOFError, pickle.UnpicklingError):
        return nothing()


def inner_kernel(function: Function) -> Function:
    """Compile a kernel that only other kernels call. Having no Python entry shortens the first start."""
    made = njit(**_INNER_OPTIONS)(function)
    typed = made.get_call_template
    # Otherwise it is compiled once more for each constant that it is called with.
    made.get_call_template = lambda types, named: typed(tuple(map(unliteral, types)), named)
    return cast(Function, made)


def map_on_threads(work: Callable[[Item], Result], items: Iterable[Item], cells: int) -> list[Result]:
    """Apply `work` to each item, on threads if the job touches enough cells to repay starting them."""
    if cells < CELLS_WORTH_THREADS or THREADS == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, items))
