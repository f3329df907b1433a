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
MAP_MIDDLE, MAP_SHADES = "#efe9da", 12  # the map's colour at everyone's rate; its steps to either side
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


def rate_colour(tree: Tree, outcome: int, rate: float) -> str:
    """Grey at everyone's rate; the outcome's colour at the highest, and another class's at the lowest."""
    weights = tree.statistics[tree.rows > 0]
    rates = weights[:, outcome] / weights.sum(axis=1)
    away = _departure(rate, rates[0], rates.min(), rates.max())
    far = (
        class_colour(outcome)
        if away > 0
        else class_colour(1 - outcome)
        if weights.shape[1] == 2
        else SCALE[1]
    )
    return _hex(np.array(_channels(SCALE[1])) * (1 - abs(away)) + np.array(_channels(far)) * abs(away))


def map_colours(tree: Tree, outcome: int | None, nodes: np.ndarray) -> tuple[list[str], np.ndarray]:
    """A palette, and each node's place in it: by rate or mean or, without either, by commonest class."""
    if tree.schema.regression:
        values, ends = tree.answers[nodes, 0], (SCALE[0], SCALE[2])
    elif outcome is None:
        classes = range(len(tree.schema.class_labels))
        return [tint(class_colour(label), 0.7) for label in classes], tree.labels[nodes]
    else:
        weights = tree.statistics[nodes]
        values = weights[:, outcome] / np.maximum(weights.sum(axis=1), np.finfo(float).tiny)
        ends = class_colour(1 - outcome) if weights.shape[1] == 2 else "#8796a5", class_colour(outcome)
    away = values - values[0]
    reach = np.where(away > 0, away.max(), -away.min())
    shades = np.rint(MAP_SHADES * away / np.where(reach > 0, reach, 1)).astype(int)
    anchors = np.array([_channels(colour) for colour in (ends[0], MAP_MIDDLE, ends[1])])
    palette = [
        _hex(np.array([np.interp(place, (-1, 0, 1), channel) for channel in anchors.T]))
        for place in np.linspace(-1, 1, 2 * MAP_SHADES + 1)
    ]
    return palette, shades + MAP_SHADES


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
