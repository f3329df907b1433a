"""The segments as one picture: the flow, and each leaf's figures on the line where it ends."""

import math
from dataclasses import dataclass

import numpy as np

from dtviz.draw.colours import REST, class_colour, mean_colour
from dtviz.draw.elements import FONTS, INK, PAPER, QUIET_INK, element, text, tooltip
from dtviz.draw.flow import SIZE, Flow
from dtviz.draw.text import text_width, wrap
from dtviz.evaluate.finding import Finding
from dtviz.evaluate.policy import Policy
from dtviz.explain import segments as wording
from dtviz.explain.decision import choice_text
from dtviz.explain.finding import headline_text, measured_on
from dtviz.i18n import Translator
from dtviz.i18n.numbers import row_count

WIDTH, HEIGHT = 1326.0, 505.0  # that the page has for it at 1366 × 768
MOST_SEGMENTS = 1000  # drawn
HEAD, BADGE, PLOT, GAP, FIGURE_SIZE = 20.0, 48.0, 170.0, 13.0, 13.5
WARNING = "#b3261e"
_QUIET = {"class_": "column", "fill": QUIET_INK}


@dataclass(frozen=True)
class _Column:
    key: str
    cells: list[str]
    width: float
    right: float = 0.0


class SegmentTable:
    """`head` is HEAD high and `body` is `height` high. Both are `width` wide."""

    def __init__(self, plan: Policy, t: Translator) -> None:
        self.plan, self.found, self.names, self.t = plan, plan.segments, plan.names, t
        columns = self._columns()
        table = BADGE + sum(column.width + GAP for column in columns)
        self.flow = Flow(self.found, WIDTH - table, HEIGHT, t)
        rights = self.flow.width + BADGE + np.cumsum([column.width + GAP for column in columns]) - 4
        self.columns = {
            c.key: _Column(c.key, c.cells, c.width, right)
            for c, right in zip(columns, rights.tolist(), strict=True)
        }
        self.width, self.height = math.ceil(self.flow.width + table), math.ceil(self.flow.height + 14)
        self._ends = self._scale()

    @property
    def head(self) -> str:
        parts, x = [], 0.0
        for colour, label in self._legend():
            parts += [
                element(
                    "rect",
                    x=x,
                    y=4,
                    width=11,
                    height=11,
                    rx=2,
                    fill=colour,
                    class_="rest" if colour == REST else None,
                ),
                text(label, x + 15, 14),
            ]
            x += text_width(label, SIZE) + 28
        for key, column in self.columns.items():
            hint = self.t(f"segments.help.{key}")
            parts.append(text(self._heading(key), column.right, 14, hint, text_anchor="end", **_QUIET))
        return _inked(*parts)

    def body(self, taken: tuple[int, ...] = ()) -> str:
        """The segments of the `taken` ranks are ticked."""
        found, overall = self.found, self.found.training.overall
        x, label = self._x(overall), self.t("segments.everyone", value=wording.value_text(found, overall))
        down = f"M{x:.1f} 2V{self.height - 15}"
        ranks = sorted(range(len(found)), key=lambda rank: self.flow.ribbons[found.leaves[rank]].top)
        return _inked(
            self.flow.svg(self.names),
            *(self._line(rank, rank in taken) for rank in ranks),
            element("path", class_="everyone", d=down, stroke=QUIET_INK, stroke_dasharray="3 3"),
            text(label, x, self.height - 3, text_anchor="middle", **_QUIET),
        )

    def picture(self, finding: Finding) -> str:
        """The whole, standing alone under its finding."""
        found, t, margin = self.found, self.t, 24
        title = wrap(headline_text(finding, t), 22, self.width / 1.08, 2)
        notes = [
            *filter(None, [choice_text(self.plan, t)]),
            measured_on(finding, t),
            *[t("segments.mark_help")] * found.has_doubts,
        ]
        parts, top = [], margin
        for line in title:
            parts.append(text(line, margin, top + 20, font_size=22, font_weight="bold", fill=INK))
            top += 28
        for line in (part for note in notes for part in wrap(note, 13, self.width, 3)):
            parts.append(text(line, margin, top + 14, font_size=13, fill=QUIET_INK))
            top += 18
        for part, down in ((self.head, top + 14), (self.body(finding.chosen), top + 14 + HEAD)):
            parts.append(element("g", part, transform=f"translate({margin} {down})"))
        width, height = self.width + 2 * margin, round(top + 14 + HEAD + self.height + margin)
        paper = element("rect", width=width, height=height, fill=PAPER)
        look = {"xmlns": "http://www.w3.org/2000/svg", "font_family": FONTS, "role": "img"}
        return element(
            "svg", paper, *parts, width=width, height=height, viewBox=f"0 0 {width} {height}", **look
        )

    def _heading(self, key: str) -> str:
        unseen = "_unseen" * (key.startswith("plot") and self.found.unseen is not None)
        return self.t(f"segments.head.{key}{unseen}")

    def _columns(self) -> list[_Column]:
        found, own = self.found, self.found.training

        def values(line: np.ndarray) -> list[str]:
            return [wording.value_text(found, value) for value in line.tolist()]

        kind = "mean" if found.outcome is None else "rate"
        cells = {kind: values(own.value), f"plot_{kind}": []}
        if own.quartiles is not None:
            cells["median"] = values(own.quartiles[:, 1])
        if found.unseen is not None:
            cells["unseen"] = values(found.unseen.value)
        cells["rows"] = [row_count(rows) for rows in own.rows.tolist()]
        if found.outcome is not None:
            cells["lift"] = [wording.lift_text(lift) for lift in own.lift.tolist()]
        widths = {
            key: max([text_width(cell, FIGURE_SIZE) for cell in texts] or [PLOT])
            for key, texts in cells.items()
        }
        return [
            _Column(key, texts, max(widths[key], text_width(self._heading(key), SIZE) * 0.95))
            for key, texts in cells.items()
        ]

    def _legend(self) -> list[tuple[str, str]]:
        found, name = self.found, wrap(wording.outcome_text(self.found, self.t), SIZE, 320, 1)[0]
        if found.outcome is not None:
            return [(class_colour(found.outcome), name), (REST, self.t("segments.the_rest"))]
        means = found.tree.answers[found.leaves, 0]
        return [
            (mean_colour(found.tree, mean), self.t(f"segments.{end}", outcome=name))
            for end, mean in (("higher", means.max()), ("lower", means.min()))
        ]

    def _scale(self) -> tuple[float, float]:
        """Rates start at 0. A wide interval of a few rows does not get to squeeze the rest."""
        own, unseen = self.found.training, self.found.unseen
        shown = [own.value, *([] if own.quartiles is None else [own.quartiles.ravel()])]
        shown += [] if unseen is None else [end[~self.found.too_few] for end in unseen.interval]
        low, high = float(np.nanmin(np.concatenate(shown))), float(np.nanmax(np.concatenate(shown)))
        return (low if self.found.outcome is None else 0.0), high

    def _x(self, value: float) -> float:
        plot, (low, high) = next(c for key, c in self.columns.items() if key.startswith("plot")), self._ends
        across = min(max((value - low) / (high - low), 0.0), 1.0) if high > low else 0.5
        return plot.right - plot.width * (1 - across)

    def _line(self, rank: int, taken: bool) -> str:
        found, leaf, left = self.found, int(self.found.leaves[rank]), self.flow.width + 2
        ribbon, doubt = self.flow.ribbons[leaf], wording.doubt(found, rank, self.t)
        x, y, reach = left + BADGE - 13, ribbon.middle, max(ribbon.thickness / 2 + 3, 12)
        badge, number = (INK, PAPER) if taken else (PAPER, INK)
        size = {"width": self.width - left - 1, "height": 2 * reach}
        look = {"text_anchor": "middle", "font_size": "11.5", "font_weight": "600"}
        hints = [self.names.get(leaf), wording.unseen_sentence(found, rank, self.t), doubt]
        return element(
            "g",
            tooltip(" ".join(filter(None, hints))),
            element("rect", class_="line", x=left, y=y - reach, rx=5, fill="none", **size),
            _tick_box(left + 5, y, taken, self.t("segments.tick", number=found.number(rank))),
            element("circle", class_="badge", cx=x, cy=y, r=10, stroke=INK, fill=badge),
            text(str(found.number(rank)), x, y + 4, class_="rank", fill=number, **look),
            *self._plot(rank, y),
            *(_figure(column, rank, y, bool(doubt)) for column in self.columns.values() if column.cells),
            data_segment=found.number(rank),
            data_marked="true" if doubt else None,
        )

    def _plot(self, rank: int, y: float) -> list[str]:
        found, own, parts = self.found, self.found.training, []
        y -= 0 if found.unseen is None else 3

        def bar(low: float, high: float, fill: str | None = None, half: float = 5) -> str:
            x, width = self._x(low), max(self._x(high) - self._x(low), 2)
            return element("rect", x=x, y=y - half, width=width, height=2 * half, rx=1.5, fill=fill)

        if not np.isnan(value := own.value[rank]):
            if found.outcome is not None:
                parts.append(bar(0, value, class_colour(found.outcome)))
            elif own.quartiles is not None:
                lower, median, upper = own.quartiles[rank]
                parts += [bar(lower, upper, mean_colour(found.tree, value)), bar(median, median)]
            if found.outcome is None:
                diamond = f"M{self._x(value):.1f} {y - 4:.1f}l4 4-4 4-4-4z"
                parts.append(element("path", class_="mean", d=diamond, fill=PAPER, stroke=INK))
        if found.unseen is not None and not np.isnan(value := found.unseen.value[rank]):
            low, high = (value if np.isnan(end[rank]) else end[rank] for end in found.unseen.interval)
            y += 9
            parts += [bar(low, high, half=0.6), element("circle", cx=self._x(value), cy=y, r=2.8)]
        return parts


def _tick_box(left: float, y: float, ticked: bool, hint: str) -> str:
    area = element("rect", class_="area", x=left - 5, y=y - 12, width=25, height=24, fill="none")
    box = element(
        "rect", class_="box", x=left, y=y - 7, width=14, height=14, rx=3, fill=PAPER, stroke=QUIET_INK
    )
    mark = element(
        "path",
        d=f"M{left + 3:.1f} {y:.1f}l3 3.5 5.5-7",
        fill="none",
        stroke=INK if ticked else "none",
        stroke_width=2,
    )
    return element("g", tooltip(hint), area, box, mark, class_="tick")


def _figure(column: _Column, rank: int, y: float, doubted: bool) -> str:
    cell, look = column.cells[rank], {"font_weight": "bold"} if column.key in ("rate", "mean") else {}
    if doubted and column.key == "unseen":
        cell, look = f"! {cell}", {"class_": "doubt", "fill": WARNING}
    return text(cell, column.right, y + 4.5, text_anchor="end", font_size=FIGURE_SIZE, **look)


def _inked(*parts: str) -> str:
    return element("g", *parts, class_="ink", font_size=SIZE, fill=INK)
