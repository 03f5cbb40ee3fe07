"""Print paragraphs, and rows of text as aligned columns, in a terminal of any width."""

import textwrap
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

_WIDEST_PARAGRAPH = 110
_NARROWEST_PARAGRAPH = 20

Rows = Sequence[Sequence[str]]


def print_blocks(rows: Rows, styles: Sequence[str], labels: int, console: Console) -> None:
    """The first `labels` columns name a row, and the rest hold figures. A row of one cell is a heading.

    Nothing is cut: long names go above their figures, and figures that do not fit go on in a further block.
    """
    widths = [max(map(cell_len, column)) for column in zip(*(row for row in rows if row[1:]), strict=True)]
    fits = sum(widths) + 2 * (len(widths) - 1) <= console.width
    gap, names_above = 2 if fits else 1, not fits and widths[0] > console.width // 2
    if names_above:
        widths[0] = 0
    for number, block in enumerate(_blocks(widths, labels, gap, console.width)):
        if number:
            console.print()
        previous = ""
        for (name, *rest), style in zip(rows, styles, strict=True):
            if not rest:
                paragraph(console, previous := name, style)
                continue
            if names_above and name != previous:
                say(console, previous := name, style)
            row = ["" if names_above else name, *rest]
            pads = {index: " " * (widths[index] - cell_len(row[index])) for index in block}
            cells = (row[i] + pads[i] if i < labels else pads[i] + row[i] for i in block)
            say(console, (" " * gap).join(cells).rstrip(), style)


def say(console: Console, text: str, style: str = "") -> None:
    """As it is: with no markup read and no line broken."""
    console.print(Text(text, style), soft_wrap=True)


def paragraph(console: Console, text: str, style: str = "", lead: str = "") -> None:
    """Broken between words, and indented under `lead`."""
    room = max(_NARROWEST_PARAGRAPH, min(console.width, _WIDEST_PARAGRAPH) - len(lead))
    lines = textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False)
    say(console, (lead + f"\n{' ' * len(lead)}".join(lines)).rstrip(), style)


def _blocks(widths: list[int], labels: int, gap: int, room: int) -> Iterator[list[int]]:
    block = list(range(labels))
    for index in range(labels, len(widths)):
        if len(block) > labels and sum(widths[i] + gap for i in block) + widths[index] > room:
            yield block
            block = block[:labels]
        block.append(index)
    yield block
