"""Colours that stay apart under colour blindness, on light and dark backgrounds alike."""

import colorsys

import numpy as np

from dtviz.tree.tree import Tree

# Okabe and Ito's palette, then three from Paul Tol's.
_CLASS_COLOURS = (
    "#e69f00",
    "#3a94d6",
    "#009e73",
    "#cc79a7",
    "#d55e00",
    "#8fd0f5",
    "#d9cb2e",
    "#8a8a8a",
    "#7b68c8",
    "#999933",
    "#aa4499",
)
SCALE = ("#2f7fc1", "#b9c2c9", "#e08214")  # a regression tree's low, middle and high means
MAP_SHADES = 24
REST = "#cbd3db"  # the rows without the outcome


def class_colour(index: int) -> str:
    if index < len(_CLASS_COLOURS):
        return _CLASS_COLOURS[index]
    return _hex(np.array(colorsys.hls_to_rgb(index * 0.618 % 1, 0.42 + 0.12 * (index % 3), 0.55)) * 255)


def scale_colour(position: float) -> str:
    """The colour for a place from 0 to 1 on the regression scale."""
    anchors = np.array([_channels(colour) for colour in SCALE])
    return _hex(np.array([np.interp(position, (0, 0.5, 1), channel) for channel in anchors.T]))


def mean_range(tree: Tree) -> tuple[float, float]:
    return float(tree.answers.min()), float(tree.answers.max())


def mean_colour(tree: Tree, mean: float) -> str:
    """The middle of the scale is everyone's mean."""
    return scale_colour(0.5 + _departure(mean, tree.answers[0, 0], *mean_range(tree)) / 2)


def map_colours(tree: Tree, outcome: int | None, nodes: np.ndarray) -> tuple[list[str], np.ndarray]:
    """A palette, and each node's place in it: one hue by rate or mean, or else the commonest class."""
    if outcome is None and not tree.schema.regression:
        classes = range(len(tree.schema.class_labels))
        return [tint(class_colour(label), 0.7) for label in classes], tree.labels[nodes]
    weights = tree.statistics[nodes]
    values = tree.answers[nodes, 0] if outcome is None else weights[:, outcome] / weights.sum(axis=1)
    low, hue = (values.min(), SCALE[2]) if outcome is None else (0.0, class_colour(outcome))
    shades = np.rint(MAP_SHADES * (values - low) / (values.max() - low or 1.0)).astype(int)
    return [tint(hue, strength) for strength in np.linspace(0.22, 1, MAP_SHADES + 1)], shades


def _departure(value: float, usual: float, lowest: float, highest: float) -> float:
    """From -1 at the lowest, through 0 at the usual, to 1 at the highest."""
    reach = highest - usual if value > usual else usual - lowest
    return float(np.clip((value - usual) / reach, -1, 1)) if reach > 0 else 0.0


def tint(colour: str, strength: float = 0.25) -> str:
    """The colour thinned with white, for formats without transparency."""
    return _hex(255 - strength * (255 - np.array(_channels(colour))))


def _channels(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))


def _hex(channels: np.ndarray) -> str:
    return "#" + bytes(np.rint(channels).astype(np.uint8)).hex()
