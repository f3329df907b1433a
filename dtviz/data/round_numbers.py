"""The roundest number in a gap."""

import numpy as np

_FROM_COARSE_TO_FINE = ((1, 1), (5, 0), (1, 0), (5, -1), (1, -1))  # multiples of the gap's power of ten


def roundest(lower: np.ndarray, upper: np.ndarray, unit: float = 1.0) -> np.ndarray:
    """From `lower` to just under `upper`: a multiple of 10, 5 or 1 of some power of ten, near the middle."""
    low, high = lower / unit, upper / unit
    power, found = np.floor(np.log10(high / 2 - low / 2) + np.log10(2)).clip(-22, 21), lower.copy()
    for digit, shift in reversed(_FROM_COARSE_TO_FINE):
        # Dividing by a whole power gives 0.3, where multiplying by 0.1 would not.
        above, below = digit * 10.0 ** np.maximum(power + shift, 0), 10.0 ** np.maximum(-power - shift, 0)
        nearest = np.rint((low / 2 + high / 2) * below / above)
        for multiple in (nearest + 1, nearest - 1, nearest):
            tried = multiple * above * unit / below
            found = np.where((lower <= tried) & (tried < upper), tried, found)
    return np.where((lower <= 0) & (upper > 0), 0.0, found)
