"""Each measure against a swept key, and heat maps for two keys."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter

from harness.folder import slug
from harness.report.charts.canvas import CONTROL, INK, STAND_IN, Canvas, Palette, key, share_axis, short
from harness.report.configuration import Configuration, settings_text, short_key, value_text
from harness.report.notes import basis
from harness.report.units import felt, tokens
from harness.report.verdict import Verdict

_MAX_LINES = 8
_MAX_TICKS = 10


@dataclass(frozen=True)
class _Panel:
    title: str
    value: Callable[[Configuration], float | None]
    show: Callable[[float], str]
    is_retention: bool = False


class Sweep:
    """The swept configurations of groups that differ in nothing but swept keys."""

    def __init__(self, verdicts: Sequence[Verdict]) -> None:
        self.group = next((v.group for v in verdicts if v.group.measured), verdicts[0].group)
        self.groups = [verdict.group for verdict in verdicts]
        self.group_of = {one: v.group for v in verdicts for one in v.group.configurations if one.swept}
        self.picks = [verdict.pick for verdict in verdicts if verdict.pick in self.group_of]
        self.values: dict[str, list[Any]] = {}
        for name in dict.fromkeys(name for one in self.group_of for name in one.swept):
            values = list(
                {repr(c.swept[name]): c.swept[name] for c in self.group_of if name in c.swept}.values()
            )
            self.values[name] = sorted(values) if _are_numbers(values) else values
        self.sizes = {len(verdict.group.recordings) for verdict in verdicts} - {0}

    def charts(self, colour: Palette) -> Iterator[tuple[str, Canvas]]:
        keys = [name for name, values in self.values.items() if len(values) > 1]
        if not any(one.compared and not one.control for one in self.group_of):
            return
        for name in keys:
            yield f"sweep-{slug(name.removeprefix('strategy.'))}", self._lines(name, colour)
        if len(keys) > 1:
            across, up = sorted(keys[:2], key=lambda name: -len(self.values[name]))
            yield "heatmap", self._heat_maps(across, up)
        elif keys and len({one.name for one in self.group_of if not one.control}) > 1:
            yield "heatmap", self._heat_maps(keys[0], None)

    def _panels(self) -> list[_Panel]:
        group, each = self.group, " per recording" * (len(self.sizes) > 1)

        def cost(one: Configuration) -> float | None:
            same_unit = self.group_of[one].cost_unit == group.cost_unit
            return one.cost / (len(one.bills) if each else 1) if same_unit and one.cost_known else None

        def stall(one: Configuration) -> float | None:
            total = sum(felt(stall) for run in one.compared for stall in run.stalls) / 1000
            return None if one.total("stall_ms") is None else total / (len(one.compared) if each else 1)

        def worst(one: Configuration) -> float | None:
            return None if one.worst_stall is None else felt(one.worst_stall) / 1000

        def kept(one: Configuration) -> float | None:
            return one.retention if self.group_of[one].measure is group.measure else None

        panels = [
            _Panel(
                f"Cost with re-reads{each} ({group.cost_unit})", cost, _figure if group.priced else tokens
            ),
            _Panel("Worst stall (seconds)", worst, _figure),
            _Panel(f"Total stall{each} (seconds)", stall, _figure),
        ]
        if group.measure:
            title = f"{group.measure.noun.capitalize()} kept{'*' * self._stand_in}"
            panels.insert(1, _Panel(title, kept, "{:.0%}".format, is_retention=True))
        return panels

    @property
    def _stand_in(self) -> bool:
        return bool(self.group.measure) and any(one.stand_in for one in self.group_of)

    def _canvas(self, title: str, subtitle: str, height: float) -> tuple[Canvas, list[tuple[Axes, _Panel]]]:
        faulty = any(one.failures or one.overflows for one in self.group_of if not one.control)
        sizes = " or ".join(f"{size:,}" for size in sorted(self.sizes))
        footer = f"{basis(self.group)}. Recordings for each point: {sizes}. "
        footer += (
            "A cross marks an overflow or a failure; a gap has no figures. " * faulty
            + STAND_IN * self._stand_in
        )
        canvas, panels = Canvas(title, subtitle, footer, height), self._panels()
        return canvas, [
            (canvas.figure.add_subplot(2, 2, place + 1), panel) for place, panel in enumerate(panels)
        ]

    def _lines(self, name: str, colour: Palette) -> Canvas:
        values, series = self.values[name], dict[tuple[str, str], dict[str, Configuration]]()
        for one in (one for one in self.group_of if name in one.swept):
            rest = settings_text({k: v for k, v in one.swept.items() if k != name})
            series.setdefault((one.name, f"{rest} {one.variant}".strip()), {})[repr(one.swept[name])] = one
        firsts = {line: next(iter(points.values())) for line, points in series.items()}
        every = [line for line in series if not firsts[line].control]
        lines = [
            every[index]
            for index in np.unique(np.linspace(0, len(every) - 1, _MAX_LINES).round().astype(int))
        ]
        controls = [line for line in series if firsts[line].control and not line[1]]
        alone = len({strategy for strategy, _ in lines}) == 1
        subtitle = f"{lines[0][0]}. " * alone + "A ring marks what is recommended. " * bool(self.picks)
        subtitle += f"Shows {len(lines)} of {len(every)} lines. " * (len(lines) < len(every))
        subtitle += "Grey lines are controls." * bool(controls and self.group.measure)
        canvas, panels = self._canvas(f"Against {short_key(name)}", subtitle, 5.6)
        xs = values if _are_numbers(values) else list(range(len(values)))
        entries = {}
        for axes, panel in panels:
            for index, line in enumerate([*lines, *controls * panel.is_retention]):
                first, points = firsts[line], [series[line].get(repr(value)) for value in values]
                shaded = alone and len(lines) > 1 and not first.control
                shade: Any = (
                    colormaps["viridis"](0.85 * index / (len(lines) - 1)) if shaded else colour(first)
                )
                marker = "" if first.control else "osD^vP<>"[index]
                self._plot(
                    axes, xs, points, panel, shade, marker, "-" if xs is values or first.control else ":"
                )
                label = "controls" if first.control else line[1] if alone else " ".join(line).strip()
                entries[label] = key(shade, marker, "-")
            _dress(axes, panel, short_key(name), None if xs is values else values)
        if len(entries) > 1:
            canvas.legend((handle, label or lines[0][0]) for label, handle in entries.items())
        return canvas

    def _plot(
        self, axes: Axes, xs: list[Any], points: list[Configuration | None], panel: _Panel, *look: Any
    ) -> None:
        shade, marker, line = look
        ys = [_value(one, panel) for one in points]
        size = 4.5 if len(xs) <= 30 else 0
        axes.plot(xs, ys, line, color=shade, marker=marker, markersize=size, linewidth=1.7 if marker else 0.7)
        for x, y, one in zip(xs, ys, points, strict=True):
            if one in self.picks:
                axes.plot(
                    x, y, "o", markersize=11, markerfacecolor="none", markeredgecolor=INK, clip_on=False
                )
            elif one and not one.control and (one.failures or one.overflows):
                axes.plot(x, y, "x", markersize=8, color=INK)

    def _heat_maps(self, across: str, up: str | None) -> Canvas:
        """With more than two keys, the others are held at the recommended values."""
        strategies = [
            one for one in self.group_of if not one.control and {across, up or across} <= one.swept.keys()
        ]
        focus = next((one for one in [*self.picks, *strategies] if one in strategies), None)
        held = {k: v for k, v in focus.swept.items() if k not in (across, up)} if focus else {}
        cells = {
            (repr(one.swept[across]), repr(one.swept[up] if up else one.name)): one
            for one in strategies
            if focus and all(one.swept.get(k) == v for k, v in held.items()) and one.variant == focus.variant
            if not up or one.name == focus.name
        }
        xs, ys = self.values[across], self.values[up] if up else list({one.name: None for one in strategies})
        subtitle = f"{focus.name} {settings_text(held)}".strip() + ". " if focus and up else ""
        subtitle += "Darker is worse." + " A frame marks what is recommended." * bool(self.picks)
        title = f"{short_key(across)} and {short_key(up or 'strategy')}"
        canvas, panels = self._canvas(title, subtitle, 2 * min(3.3, 1.3 + 0.28 * len(ys)))
        grid = [[cells.get((repr(x), repr(y))) for x in xs] for y in ys]
        for axes, panel in panels:
            self._heat_map(axes, grid, panel)
            _name_ticks(axes.xaxis, xs, 8)
            _name_ticks(axes.yaxis, ys, _MAX_TICKS)
            axes.set(title=panel.title, xlabel=short_key(across), ylabel=short_key(up or ""))
        return canvas

    def _heat_map(self, axes: Axes, grid: list[list[Configuration | None]], panel: _Panel) -> None:
        data = np.ma.masked_invalid([[_value(one, panel) for one in row] for row in grid])
        low, high = (float(data.min()), float(data.max())) if data.count() else (0.0, 0.0)
        shades = colormaps["YlGnBu_r" if panel.is_retention else "YlGnBu"]
        limits = (low, high) if high > low else (low - 1, low) if panel.is_retention else (low, low + 1)
        edges = (np.arange(size + 1) - 0.5 for size in reversed(data.shape))
        mesh = axes.pcolormesh(
            *edges, data, cmap=shades, vmin=limits[0], vmax=limits[1], edgecolors="white", lw=0.4
        )
        written = data.shape[1] <= 8 and data.shape[0] <= 12
        if not written:
            ticks = FuncFormatter(lambda value, _: panel.show(value))
            axes.figure.colorbar(mesh, ax=axes, pad=0.02, format=ticks).outline.set_visible(False)
        for (y, x), value in np.ndenumerate(data.filled(np.nan)):
            one, dark = grid[y][x], sum(shades(mesh.norm(value))[:3]) < 1.5 and not np.isnan(value)
            cross = "×" * bool(one and (one.failures or one.overflows))
            if text := (panel.show(value) if written and not np.isnan(value) else "") + cross:
                axes.text(x, y, text, ha="center", va="center", size=8, color="white" if dark else INK)
            if one in self.picks:
                axes.add_patch(
                    Rectangle(
                        (x - 0.5, y - 0.5),
                        1,
                        1,
                        fill=False,
                        edgecolor="#D55E00",
                        lw=2,
                        clip_on=False,
                        zorder=4,
                    )
                )
        axes.spines["bottom"].set_visible(False)


def sweeps_of(verdicts: Sequence[Verdict]) -> list[Sweep]:
    families: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        if swept := {name for one in verdict.group.configurations for name in one.swept}:
            fixed = [
                (name, value)
                for name, value in verdict.group.conditions.items()
                if not any(f"{name}.".startswith(f"{key}.") for key in swept)
            ]
            on = verdict.group.configurations[0].header
            apart = () if len(fixed) < len(verdict.group.conditions) else (on.recording_digest, on.prices)
            families.setdefault(repr((fixed, apart)), []).append(verdict)
    return [Sweep(family) for family in families.values()]


def _are_numbers(values: Sequence[Any]) -> bool:
    return all(isinstance(value, int | float) and not isinstance(value, bool) for value in values)


def _value(one: Configuration | None, panel: _Panel) -> float:
    value = panel.value(one) if one and one.compared else None
    return np.nan if value is None else value


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _dress(axes: Axes, panel: _Panel, name: str, categories: list[Any] | None) -> None:
    axes.set(title=panel.title, xlabel=name)
    axes.grid(axis="y")
    axes.tick_params(axis="x", color=CONTROL)
    if categories:
        _name_ticks(axes.xaxis, categories, 5)
    if panel.is_retention:
        share_axis(axes)
    else:
        top = axes.dataLim.y1 if axes.dataLim.y1 > 0 else 1
        axes.set_ylim(-0.03 * top, 1.08 * top)
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: panel.show(value)))


def _name_ticks(axis: Any, values: list[Any], most: int) -> None:
    places = range(0, len(values), -(-len(values) // most))
    width = 22 if axis.axis_name == "y" else max(6, 48 // len(places))
    axis.set_ticks(places, [short(value_text(values[place]), width) for place in places])
