"""What the alpha slider shows: its stops in words, and the curves above it."""

import math
from typing import Any

import numpy as np

from dtviz.evaluate.pruning_curve import PruningCurve
from dtviz.explain.score_line import ranking_phrase, score_phrase, score_value
from dtviz.i18n import Translator
from dtviz.i18n.numbers import in_full, readable
from dtviz.prune.ccp import UNPRUNED


def readout_text(
    curve: PruningCurve, leaves: int, score: float, training: float | None, t: Translator
) -> str:
    """`training` is the curve's own figure, to hold a score on unseen rows against."""
    if curve.of_rates:
        phrase = ranking_phrase(score, curve.measure, curve.measured_on, curve.rows, t)
    else:
        phrase = score_phrase(score, curve.measured_on, curve.rows, curve.measure == "rmse", t)
    if training is not None and curve.unseen is not None:
        is_error = curve.measure == "rmse"
        own = (
            f"{training:.2f}"
            if curve.of_rates
            else score_value(training if is_error else 1 - training, is_error)
        )
        phrase = t("ccp.against_own", score=phrase, own=own)
    return f"{t('bar.leaves', leaves=leaves)} · {phrase}"


def slider_data(curve: PruningCurve, t: Translator) -> dict[str, Any]:
    figures = (line.tolist() for line in (curve.alphas, curve.leaves, curve.scores, curve.training))
    stops = [
        {
            "alpha": "–" if alpha == UNPRUNED else readable(alpha, 2),
            "leaves": f"{leaves:,}",
            "readout": readout_text(curve, leaves, score, training, t),
            "caption": t("ccp.unpruned") if alpha == UNPRUNED else t("ccp.caption", alpha=readable(alpha, 4)),
        }
        for alpha, leaves, score, training in zip(*figures, strict=True)
    ]
    spread = 0.0 if curve.spread is None else curve.spread
    lines = {
        "training": (t("ccp.training"), curve.training, None),
        "unseen": (t("ccp.unseen"), curve.unseen, None),
        "validated": (
            t("ccp.validated_alone" if curve.spread is None else "ccp.validated"),
            curve.validated,
            curve.spread,
        ),
    }
    curves = [
        {
            "kind": kind,
            "name": name,
            "values": [None if math.isnan(value) else value for value in values.tolist()],
            "spread": None if band is None else band.tolist(),
        }
        for kind, (name, values, band) in lines.items()
        if values is not None
    ]
    shown = [curve.training, curve.unseen, None if curve.validated is None else curve.validated + spread]
    least = 0.5 if "auc" in curve.measure else 0.0  # what chance alone gives
    highest = float(np.nanmax([line for line in shown if line is not None]))
    ticks = [
        (tick, f"{in_full(100 * tick)}%" if curve.measure in ("error", "cost") else in_full(tick))
        for tick in (least + _ticks(highest - least or 0.5)).tolist()
    ]
    texts = {"slider": t("ccp.slider"), "curve": t(f"ccp.measure.{curve.measure}"), "leaves": t("ccp.leaves")}
    return {"stops": stops, "curves": curves, "ticks": ticks, "texts": texts}


def _ticks(highest: float) -> np.ndarray:
    power = 10.0 ** math.floor(math.log10(highest / 4))
    step = next(power * factor for factor in (1, 2, 5, 10) if highest / (power * factor) <= 5)
    return step * np.arange(math.ceil(highest / step - 1e-9) + 1)
