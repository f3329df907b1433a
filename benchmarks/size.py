"""Whether this run measures, or only tries the benchmark out (`--tiny`)."""

import os
from typing import TypeVar

T = TypeVar("T")


def sized(full: T, tiny: T) -> T:
    return tiny if os.environ.get("DTVIZ_BENCH_TINY") else full
