"""The chart of each strategy's bill against its losses."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from harness.report.charts.canvas import CONTROL, INK, OWN_COLOURS

from .figures import Tables

_PANELS = {"lines_lost": "Lines lost", "names_lost": "Names lost", "requests": "Requests kept"}
_MARKERS = {
    **{"native": "o", "pruner": "s", "background-90-1h": "^", "deterministic": "D"},
    **{"semantic-structured": "v", "truncate": "P", "oracle": "x", "own": "*", "adaptive": "o"},
}
_COLOURS = OWN_COLOURS | {
    "background-90-1h": OWN_COLOURS["background"],
    "truncate": "#882255",
    "oracle": CONTROL,
    "own": INK,
}


def draw(curves: Tables, path: Path) -> None:
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    figure.suptitle("Bill against losses on the held-out logs (simulated)", x=0.01, ha="left", weight="bold")
    for axes, (column, title) in zip(figure.subplots(1, len(_PANELS)), _PANELS.items(), strict=True):
        for name, marker in _MARKERS.items():
            points, stands_out = curves[name], name in ("adaptive", "own")
            sizes = {"linewidth": 2.5 if stands_out else 1, "markersize": 12 if name == "own" else 5}
            label, colour = name.replace("-90-1h", ", tuned"), _COLOURS[name]
            axes.plot(points["bill"] - 1, points[column], color=colour, marker=marker, label=label, **sizes)
        axes.set_title(title, loc="left")
        axes.set_xlabel("Bill, against the agent's own compactor")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#EEEEEE")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(path, dpi=130, metadata={"Software": None})
