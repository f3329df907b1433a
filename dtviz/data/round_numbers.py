"""The roundest number in a gap."""

import numpy as np

# From coarse to fine: a digit, a shift from the gap's power of ten, and a step from the nearest multiple.
_DIGITS, _SHIFTS, _STEPS = np.array(
    [(*scale, step) for scale in ((1, 1), (5, 0), (1, 0), (5, -1), (1, -1)) for step in (0, -1, 1)]
).T[..., None]


def roundest(lower: np.ndarray, upper: np.ndarray, unit: float = 1.0) -> np.ndarray:
    """From `lower` to just under `upper`: a multiple of 10, 5 or 1 of some power of ten, near the middle."""
    low, high = lower / unit, upper / unit
    powers = np.floor(np.log10(high / 2 - low / 2) + np.log10(2)).clip(-22, 21) + _SHIFTS
    # Dividing by a whole power gives 0.3, where multiplying by 0.1 would not.
    above, below = _DIGITS * 10.0 ** np.maximum(powers, 0), 10.0 ** np.maximum(-powers, 0)
    multiples = np.rint((low / 2 + high / 2) * below / above) + _STEPS
    tried = np.vstack([np.zeros(len(lower)), multiples * above * unit / below, lower])
    return tried[((lower <= tried) & (tried < upper)).argmax(axis=0), np.arange(len(lower))]
