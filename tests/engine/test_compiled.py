"""The undocumented parts of Numba that `dtviz.compiled` relies on."""

import numpy as np
import pytest
from numba.core.errors import NumbaError

from dtviz import compiled
from dtviz.tree.kernels.measures import gini


def test_kernels_are_compiled_without_reference_counting():
    with pytest.raises((NumbaError, RuntimeError), match="NRT"):
        compiled.inner_kernel(lambda count: np.zeros(count)).compile("(int64,)")


def test_an_inner_kernel_has_no_entry_from_python_or_c():
    doubled = compiled.inner_kernel(lambda number: 2 * number)
    doubled.compile("(int64,)")
    code = doubled.inspect_llvm(doubled.signatures[0])
    assert "define" in code and "cpython" not in code and "cfunc" not in code


def test_cache_entries_are_named_after_all_the_kernels_sources():
    assert gini(np.ones(2)) == 0.5
    assert compiled._DIGEST in gini._cache._impl.filename_base
