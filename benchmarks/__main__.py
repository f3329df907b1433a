"""`python -m benchmarks [NAME ...]`. Every figure is a ratio between things measured in the same run."""

import sys
from importlib import import_module

USUAL = ("fitting", "scale", "reading", "accuracy", "rates")
OTHERS = ("limits", "browser", "classroom")

for name in sys.argv[1:] or USUAL:
    if name not in USUAL + OTHERS:
        sys.exit(f"Choose from: {', '.join(USUAL + OTHERS)}")
    print(f"\n== {name}", flush=True)
    import_module(f"benchmarks.{name}").main()
