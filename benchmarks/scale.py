"""How time and memory grow from 100,000 rows to 1,000,000, at depth 8."""

import tracemalloc

import dtviz
from benchmarks import tables
from benchmarks.tables import seconds


def main() -> None:
    X, y = tables.classification(1_000_000)
    some = X[:100_000].copy(), y[:100_000].copy()
    small = seconds(lambda: dtviz.CARTClassifier(max_depth=8).fit(*some), 7)
    large = seconds(lambda: dtviz.CARTClassifier(max_depth=8).fit(X, y))
    print(f"100,000 rows {small:.3f} s, 1,000,000 rows {large:.3f} s: {large / small:.1f}×")
    # The kernels allocate nothing, so NumPy's allocations, which tracemalloc sees, are all there are.
    tracemalloc.start()
    dtviz.CARTClassifier(max_depth=8).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"Peak memory of the fit {peak / 2**20:.0f} MB: {peak / (8 * X.size):.1f}× the table")
