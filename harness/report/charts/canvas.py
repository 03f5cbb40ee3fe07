"""What all charts share: type, colours, a title, a line on where the figures come from, and saving."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from matplotlib import colormaps, font_manager, style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from harness.analysis.configuration import Configuration
from harness.analysis.groups import Group
from harness.analysis.verdict import Verdict
from harness.report.notes import basis, scope
from harness.runs.arms import CONTROLS, STRATEGIES
from harness.units import UNFELT_MS, felt, long_duration, named, tokens

INK, MUTED, FAINT, CONTROL = "#1f2933", "#616e7c", "#e4e7eb", "#8a949e"
MARKERS = "osD^vP<>"
BACKING = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 0.8}
"""Behind a label that a line may cross."""
SMALLEST = 8.5
"""Points of type that can be read where a chart is 900 pixels wide."""
_WIDTH = 10.0
_MINUTES_FROM_MS = 180_000

# Okabe and Ito's colours for the bundled strategies, and Paul Tol's: both suit colour-blind readers.
OWN_COLOURS = dict(
    zip(
        STRATEGIES, ("#D55E00", "#E69F00", "#0072B2", "#56B4E9", "#009E73", "#CC79A7", "#332288"), strict=True
    )
)
_MORE_COLOURS = ("#882255", "#999933", "#44AA99", "#AA4499", "#117733", "#CC6677", "#661100")
_CONTROL_MARKERS = dict(zip(CONTROLS, "sv^xD", strict=False))
_CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "Arial Unicode MS")
_STYLE = {
    **dict.fromkeys(["text.color", "xtick.labelcolor", "ytick.labelcolor"], INK),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "axes.spines.left", "legend.frameon"], False),
    **{"font.size": 9.5, "axes.labelcolor": MUTED, "axes.edgecolor": CONTROL, "axes.axisbelow": True},
    **{"axes.titlelocation": "left", "axes.titlesize": 10, "axes.titleweight": "bold", "legend.fontsize": 9},
    **{"grid.color": FAINT, "xtick.color": CONTROL, "ytick.major.size": 0, "text.parse_math": False},
    **{"legend.handletextpad": 0.3, "legend.borderaxespad": 0, "legend.columnspacing": 1.6},
    **{"svg.fonttype": "none", "svg.hashsalt": "harness"},
}


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    svg: bytes
    png: bytes


@contextmanager
def chart_style() -> Iterator[None]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    fonts = ["DejaVu Sans", *[name for name in _CJK_FONTS if name in installed][:1], "sans-serif"]
    with style.context(["default", {**_STYLE, "font.family": fonts}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG leaves glyphs to the reader's fonts
        yield


class Palette:
    """One colour for each strategy, the same in every chart of a report."""

    def __init__(self, groups: Sequence[Group]) -> None:
        names = {one.name: None for group in groups for one in group.configurations if not one.control}
        others = [name for name in names if name not in OWN_COLOURS]
        spare = [*_MORE_COLOURS, *(colour for name, colour in OWN_COLOURS.items() if name not in names)]
        self._colours = OWN_COLOURS | {name: spare[index % len(spare)] for index, name in enumerate(others)}

    def __call__(self, one: Configuration) -> str:
        return CONTROL if one.control else self._colours[one.name]


class Canvas:
    def __init__(self, title: str, subtitle: str, footer: str, height: float) -> None:
        self.title = title
        subtitle, footer = _filled(subtitle, 135), _filled(footer.replace("* ", "*\xa0"), 152)
        above, below = 0.68 + 0.17 * subtitle.count("\n"), 0.3 + 0.155 * footer.count("\n")
        total = height + above + below
        self.figure = Figure((_WIDTH, total), dpi=150, layout="constrained")
        FigureCanvasAgg(self.figure)
        self.figure.text(0.015, 1 - 0.14 / total, short(title, 88), size=13, weight="bold", va="top")
        self.figure.text(0.015, 1 - 0.42 / total, subtitle, color=MUTED, va="top")
        self.figure.text(0.015, 0.1 / total, footer, color=MUTED, size=SMALLEST, va="bottom")
        self._room = [0.008, below / total, 0.982, height / total]
        """Left, bottom, width and height of what is left for the panels."""
        self._is_laid_out = False

    def legend(self, entries: Iterable[tuple[Artist, str]]) -> None:
        """Above the panels."""
        if not (entries := list(entries)):
            return
        handles, labels = zip(*entries, strict=True)
        texts = [f" {short(label, 100)}" for label in labels]  # matplotlib hides a label that starts with `_`
        fits_one_line = sum(len(text) + 7 for text in texts) <= 140
        columns = len(texts) if fits_one_line else max(1, 135 // (max(map(len, texts)) + 7))
        left, bottom, width, height = self._room
        room = (left, bottom, width, height)
        legend = self.figure.legend(handles, texts, loc="upper left", bbox_to_anchor=room, ncols=columns)
        box = legend.get_window_extent().transformed(self.figure.transFigure.inverted())
        self._room[3] -= 0.01 + box.height

    def lay_out(self) -> None:
        """Once, and not again for each format."""
        if not self._is_laid_out:
            left, bottom, width, height = self._room
            ConstrainedLayoutEngine(rect=(left, bottom, width, height), wspace=0.04, hspace=0.04).execute(
                self.figure
            )
            self.figure.set_layout_engine(None)
            self._is_laid_out = True

    def save(self, name: str) -> Chart:
        self.lay_out()
        svg, png = io.BytesIO(), io.BytesIO()
        self.figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        self.figure.savefig(png, format="png", metadata={"Software": None}, pil_kwargs={"compress_level": 3})
        return Chart(name, self.title, svg.getvalue(), png.getvalue())


def _filled(paragraphs: str, width: int) -> str:
    return "\n".join(textwrap.fill(one, width, break_on_hyphens=False) for one in paragraphs.splitlines())


def canvas_for(
    group: Group,
    title: str,
    subtitle: str,
    height: float,
    *remarks: str,
    of: str = "",
    over: str = "Totals over",
) -> Canvas:
    """`of` names the one recording that is shown, if the figures are not the group's totals."""
    about = ", ".join(filter(None, [group.only_strategy, group.title]))
    covers = f"Recording: {of or scope(group)}."
    if len(group.recordings) > 1 and not of:
        covers = f"{over} {scope(group)}."
    footer = " ".join(filter(None, [f"{basis(group)}.", covers, *remarks]))
    return Canvas(f"{title}: {about}" if about else title, subtitle, footer, height)


def graded(index: int, among: int) -> str:
    """For settings of one strategy, which its one colour could not tell apart."""
    return to_hex(colormaps["viridis"](0.85 * index / max(1, among - 1)))


def shown_of(shown: Sequence[Configuration], group: Group) -> str:
    """Says so if a chart leaves configurations out."""
    drawn, every = (sum(not one.control for one in some) for some in (shown, group.configurations))
    failed = sum(bool(one.failures) for one in group.configurations)
    remarks = [f"Shows {drawn} of {every} configurations."] if drawn < every else []
    return " ".join([*remarks, f"{failed} failed."] if failed else remarks)


def unknown(figure: str, missing: Sequence[Configuration]) -> str:
    return f"The {figure} of {named(one.brief for one in missing)} is unknown." if missing else ""


def short(text: str, width: int = 56) -> str:
    """Keeps both ends, since swept values stand at the end."""
    return text if len(text) <= width else f"{text[: width // 2 - 1]}…{text[-(width // 2) :]}"


def telling(verdict: Verdict, limit: int) -> list[Configuration]:
    """The few that a crowded chart shows. What runs today is always among them."""
    today = [one for one in verdict.group.measured if one.is_today and not one.control]
    first = verdict.telling(limit)
    return list(dict.fromkeys([*first[:2], *today, *first]))[:limit]


def roles(one: Configuration, is_baseline: bool) -> list[str]:
    today = ["today, as logged" if one.recorded else "today"] if one.is_today else []
    return [*today, "baseline"] if is_baseline else today


def with_tags(name: str, tags: Sequence[str]) -> str:
    return f"{name} ({', '.join(tags)})" if tags else name


def tagged(one: Configuration, verdict: Verdict, *more: str) -> str:
    tags = ["failed"] if one.failures else ["overflowed"] if one.overflows else []
    if len(verdict.group.measured) > 1:
        tags += roles(one, one is verdict.baseline)
    return with_tags(short(one.brief), [*tags, *more])


def control_marker(one: Configuration) -> str:
    return _CONTROL_MARKERS.get(one.name, "p")


def key(colour: str, marker: str = "o", hollow: bool = False) -> Line2D:
    """A legend's sample."""
    face = "white" if hollow else colour
    return Line2D([], [], color=colour, marker=marker, linestyle="none", markerfacecolor=face)


def money_axis(axis: Axis, group: Group) -> None:
    """After the limits are set."""
    low, high = axis.get_view_interval()
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high)
    step = ticks[1] - ticks[0]
    digits = 0 if step > 0.99 else max(2, -math.floor(math.log10(step * 1.01)))
    shown = [tick for tick in ticks if low <= tick <= high]
    names = [f"${tick:,.{digits}f}" if group.priced else tokens(tick) for tick in shown]
    if len(set(names)) < len(names):  # tokens that differ only in digits that are rounded away
        names = [f"{tick / 1000:,.10g}K" for tick in shown]
    axis.set_ticks(shown, names)


def time_axis(axis: Axis) -> None:
    """Of milliseconds, after the limits are set."""
    low, high = sorted(axis.get_view_interval())
    unit, size = ("min", 60_000) if high >= _MINUTES_FROM_MS else ("s", 1000)
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(max(0, low) / size, high / size)
    shown = [tick for tick in ticks if low <= tick * size <= high]
    axis.set_ticks([tick * size for tick in shown], [f"{tick:,.10g} {unit}" for tick in shown])


def wait_text(ms: float) -> str:
    return long_duration(ms) if felt(ms) else f"<{UNFELT_MS / 1000} s"


def share_axis(axes: Axes, low: float = 0.0, high: float = 1.0) -> None:
    axes.set_ylim(low - 0.03 * (high - low), high + 0.05 * (high - low))
    ticks = [
        tick
        for tick in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)
        if low - 1e-9 <= tick <= high + 1e-9
    ]
    axes.set_yticks(ticks, [f"{100 * tick:.6g}%" for tick in ticks])
