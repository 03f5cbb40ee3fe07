"""Markdown, tables and JSON as plain lines, each with the headings it stands under."""

import json
import re
from collections.abc import Iterator
from typing import Any

_JSON_START = re.compile(r'\{\s*"|\[\s*(?:\{\s*)?"')
_ESCAPE = re.compile(r'\\+([nt"])')
_UNESCAPED = {"n": "\n", "t": " ", '"': '"'}
_MAX_FAILED_PARSES = 20
_TABLE_RULE = re.compile(r"[\s:|]*-[\s:|-]*")
_HEADING = re.compile(r"(#{1,6}) ")
_LABEL = re.compile(r"\*\*[^*]+\*\*$|【[^】]+】$|.*[:：]\**$")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+|\d{1,3}、")
_LABEL_RANK = 7
_MAX_HEADINGS = 4


def outline(text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each line, after the lines that govern it: Markdown headings, labels and less indented lines."""
    above: list[tuple[int, str]] = []
    for line in _spread_tables(_spread_json(text).splitlines()):
        if not line.strip():
            if above and above[-1][0] > _LABEL_RANK:  # a blank line ends a label's list
                above = [entry for entry in above if entry[0] < _LABEL_RANK]
            continue
        rank, content = _rank(line)
        while above and above[-1][0] >= rank:
            above.pop()
        yield tuple(heading for _, heading in above[-_MAX_HEADINGS:]), content
        above.append((rank, content))


def _rank(line: str) -> tuple[int, str]:
    """A line governs the following ones of a higher rank."""
    content = line.strip()
    indent = len(line) - len(line.lstrip())
    if heading := _HEADING.match(line):
        return len(heading[1]), content
    if bullet := _BULLET.match(content):
        return _LABEL_RANK + 2 + 2 * indent, content[bullet.end() :]
    if not indent and _LABEL.match(content):
        return _LABEL_RANK, content
    return _LABEL_RANK + 1 + 2 * indent, content


def _spread_json(text: str) -> str:
    """Rewrite embedded JSON as an indented outline. What does not parse only loses its escapes."""
    parts, done, search_from, failures = [], 0, 0, 0
    decoder = json.JSONDecoder(parse_float=str, parse_int=str)
    # A failed parse may have read the whole text, so their number is capped.
    while failures < _MAX_FAILED_PARSES and (start := _JSON_START.search(text, search_from)):
        try:
            data, search_from = decoder.raw_decode(text, start.start())
            lines = list(_json_lines(data, " "))
        except (ValueError, RecursionError):
            search_from, failures = start.end(), failures + 1
            continue
        parts += [_unescape(text[done : start.start()]), *lines]
        done = search_from
    return "\n".join([*parts, _unescape(text[done:])])


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda escape: _UNESCAPED[escape[1]], text) if '\\"' in text or '":' in text else text


def _json_lines(data: Any, indent: str) -> Iterator[str]:
    """An object's simple fields share one line; the others stand under it."""
    if isinstance(data, dict):
        nested = {key: value for key, value in data.items() if _is_nested(value)}
        yield indent + (
            ", ".join(f"{key}: {value}" for key, value in data.items() if key not in nested) or "{}"
        )
        for key, value in nested.items():
            yield f"{indent} {key}:"
            yield from _json_lines(value, indent + "  ")
    elif isinstance(data, list):
        for item in data:
            yield from _json_lines(item, indent)
    else:
        yield from (indent + line for line in _spread_json(str(data)).splitlines() if line.strip())


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict | list) or (isinstance(value, str) and ("\n" in value or '{"' in value))


def _spread_tables(lines: list[str]) -> Iterator[str]:
    """After each table row, its cells one by one with their row and column names."""
    header: list[str] = []
    for line in lines:
        if "|" not in line:
            header = []
        elif _TABLE_RULE.fullmatch(line):
            continue
        yield line
        if line.count("|") > 1:
            cells = line.strip().strip("|").split("|")
            for column, (name, cell) in enumerate(zip(header, cells, strict=False)):
                yield f"{cells[0].strip()[:200] if column else ''}, {name[:200]}: {cell}"
            header = header or cells
