"""What all charts share: type, colours, a title, a line on where the figures come from, and saving."""

import io
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from matplotlib import font_manager, style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from harness.config.arms import CONTROLS, STRATEGIES
from harness.report.configuration import Configuration
from harness.report.groups import Group
from harness.report.notes import basis, scope
from harness.report.units import tokens

INK, MUTED, FAINT, CONTROL = "#1f2933", "#616e7c", "#e4e7eb", "#8a949e"
WIDTH = 10.0
STAND_IN = "* Rests on the stand-in summariser: says nothing about a real model."

# Okabe and Ito's colours for the bundled strategies, then Paul Tol's muted ones: both suit colour-blind readers.
_OWN_COLOURS = dict(
    zip(STRATEGIES, ("#D55E00", "#E69F00", "#0072B2", "#56B4E9", "#009E73", "#CC79A7"), strict=False)
)
_MORE_COLOURS = ("#332288", "#882255", "#999933", "#44AA99", "#AA4499", "#117733", "#CC6677", "#661100")
_CONTROL_MARKERS = dict(zip(CONTROLS, "sv^xD", strict=False))
_CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "Arial Unicode MS")
_STYLE = {
    **dict.fromkeys(["text.color", "xtick.labelcolor", "ytick.labelcolor"], INK),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "axes.spines.left", "legend.frameon"], False),
    **{"font.size": 9.5, "axes.labelcolor": MUTED, "axes.edgecolor": CONTROL, "axes.axisbelow": True},
    **{"axes.titlelocation": "left", "axes.titlesize": 10, "axes.titleweight": "bold", "legend.fontsize": 9},
    **{"grid.color": FAINT, "xtick.color": CONTROL, "ytick.major.size": 0, "text.parse_math": False},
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
        others = [name for name in names if name not in _OWN_COLOURS]
        spare = [*_MORE_COLOURS, *(colour for name, colour in _OWN_COLOURS.items() if name not in names)]
        self._colours = _OWN_COLOURS | {name: spare[index % len(spare)] for index, name in enumerate(others)}

    def __call__(self, one: Configuration) -> str:
        return CONTROL if one.control else self._colours[one.name]


class Canvas:
    def __init__(self, title: str, subtitle: str, footer: str, height: float) -> None:
        self.title = title
        subtitle, footer = textwrap.fill(subtitle, 135), textwrap.fill(footer, 160)
        above, below = 0.68 + 0.17 * subtitle.count("\n"), 0.3 + 0.15 * footer.count("\n")
        total = height + above + below
        self.figure = Figure((WIDTH, total), dpi=150)
        FigureCanvasAgg(self.figure)
        self.figure.text(0.015, 1 - 0.14 / total, short(title, 88), size=13, weight="bold", va="top")
        self.figure.text(0.015, 1 - 0.42 / total, subtitle, color=MUTED, va="top")
        self.figure.text(0.015, 0.1 / total, footer, color=MUTED, size=8, va="bottom")
        self._layout: ConstrainedLayoutEngine | None = ConstrainedLayoutEngine(
            rect=(0.008, below / total, 0.982, height / total), wspace=0.04, hspace=0.04
        )
        self.figure.set_layout_engine(self._layout)

    def legend(self, entries: Iterable[tuple[Artist, str]], beside: bool = False) -> None:
        handles, labels = zip(*entries, strict=True)
        texts = [f" {short(label)}" for label in labels]  # matplotlib hides a label that starts with `_`
        columns = 1 if beside else max(1, 140 // (max(map(len, texts)) + 6))
        place: Any = "outside right upper" if beside else "outside lower left"
        box = self._layout.get()["rect"] if self._layout else None
        self.figure.legend(handles, texts, loc=place, ncols=columns, handletextpad=0.3, bbox_to_anchor=box)

    def lay_out(self) -> None:
        """Once, and not again for each format."""
        if self._layout:
            self._layout.execute(self.figure)
            self.figure.set_layout_engine(None)
            self._layout = None

    def save(self, name: str) -> Chart:
        self.lay_out()
        svg, png = io.BytesIO(), io.BytesIO()
        self.figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        self.figure.savefig(png, format="png", metadata={"Software": None}, pil_kwargs={"compress_level": 3})
        return Chart(name, self.title, svg.getvalue(), png.getvalue())


def footer_for(group: Group, *remarks: str) -> str:
    return " ".join(
        filter(None, [f"{basis(group)}.", group.title and f"{group.title}.", f"{scope(group)}.", *remarks])
    )


def shown_of(shown: Sequence[Configuration], group: Group) -> str:
    """Says so if a chart leaves configurations out."""
    drawn, every = (sum(not one.control for one in some) for some in (shown, group.configurations))
    failed = sum(bool(one.failures) for one in group.configurations)
    return f"Shows {drawn} of {every} configurations." * (drawn < every) + f" {failed} failed." * bool(failed)


def short(text: str, width: int = 56) -> str:
    """Keeps both ends, since swept values stand at the end."""
    return text if len(text) <= width else f"{text[: width // 2 - 1]}…{text[-(width // 2) :]}"


def tagged(one: Configuration) -> str:
    fault = " (failed)" if one.failures else " (overflowed)" if one.overflows else ""
    return short(one.label) + fault


def control_marker(one: Configuration) -> str:
    return _CONTROL_MARKERS.get(one.name, "p")


def key(colour: str, marker: str = "o", line: str = "none", hollow: bool = False) -> Line2D:
    """A legend's sample."""
    face = "white" if hollow else colour
    return Line2D([], [], color=colour, marker=marker, linestyle=line, markerfacecolor=face)


def money_axis(axis: Axis, group: Group) -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(
        FuncFormatter(lambda value, _: f"${value:,.6g}" if group.priced else tokens(value))
    )


def share_axis(axes: Axes) -> None:
    axes.set_ylim(-0.03, 1.05)
    axes.set_yticks([0, 0.25, 0.5, 0.75, 1], ["0%", "25%", "50%", "75%", "100%"])
