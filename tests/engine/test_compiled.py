"""The undocumented parts of Numba that `dtviz.compiled` relies on, and the time before compiling."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from numba.core.errors import NumbaError

from dtviz import compiled
from dtviz.tree.kernels.measures import gini
from tests.engine import first_start
from tests.engine.trees import random_table
from tests.shared import REPOSITORY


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


def with_empty_cache(folder, *arguments):
    command = [sys.executable, "-W", "error::RuntimeWarning", "-m", first_start.__name__, *arguments]
    subprocess.run(command, check=True, cwd=REPOSITORY, env=os.environ | {"NUMBA_CACHE_DIR": str(folder)})


def test_every_learner_grows_the_same_tree_uncompiled(tmp_path):
    tables = {}
    for seed, kind, weight in (
        (0, "cart", None),
        (1, "cart", None),
        (5, "cart", "w"),
        (3, "regression", "w"),
    ):
        X, y = random_table(seed, kind, 50)
        frame = X.assign(y=y, w=np.random.default_rng(seed).integers(0, 4, len(X)) * 0.7)
        tables[str(seed)] = frame, "regression" if kind == "regression" else "classification", weight
    (file := tmp_path / "trees").write_bytes(pickle.dumps(tables))
    with_empty_cache(tmp_path, "uncompiled", file)
    for (case, plain), (_, fast) in zip(
        pickle.loads(file.read_bytes()), first_start.trees(tables), strict=True
    ):
        for ours, theirs in zip(plain, fast, strict=True):
            for field in ours.dtype.names or [...]:
                np.testing.assert_allclose(
                    ours[field], theirs[field], 1e-12, 1e-13, err_msg=f"{case} {field}"
                )


@pytest.mark.parametrize("where", ["child", "here"])
def test_a_large_array_waits_with_progress_while_its_kernel_compiles(tmp_path, where):
    with_empty_cache(tmp_path, "waiting", where)


@pytest.mark.parametrize("damaged", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_written_again(damaged, tmp_path):
    (tmp_path / "small.py").write_text(
        "from dtviz.compiled import kernel\n@kernel\ndef twice(x):\n    return 2 * x\n"
    )
    program = f"import sys; sys.path.append({str(tmp_path)!r}); import small; assert small.twice(2) == 4"
    for left in (0, 20, None):
        subprocess.run([sys.executable, "-c", program], check=True)
        (file,) = tmp_path.rglob(damaged)
        assert file.stat().st_size > 100
        file.write_bytes(file.read_bytes()[:left])
