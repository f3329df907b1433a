"""Compiled loops. A change to any file in a `kernels` folder recompiles them all."""
