"""The first rows of a table, as text and as HTML."""

from collections.abc import Sequence
from html import escape

from ._values import Column, Row

SHOWN_ROWS = 10
_LONGEST_CELL = 80


def as_text(title: str, columns: Sequence[Column], rows: Sequence[Row], size: int, total: int) -> str:
    lines = [f"<{_caption(title, columns, size, total)}>"]
    lines += [f"  ({', '.join(_clip(repr(value)) for value in row)}{',' * (len(row) == 1)})" for row in rows]
    return "\n".join(lines + ["  ..."] * (size > len(rows)))


def as_html(title: str, columns: Sequence[Column], rows: Sequence[Row], size: int, total: int) -> str:
    head = "".join(f"<th>{escape(column.name)}</th>" for column in columns)
    body = ["".join(f"<td>{escape(_cell(value))}</td>" for value in row) for row in rows]
    body += ["<td>&hellip;</td>" * len(columns)] * (size > len(rows))
    caption = escape(_caption(title, columns, size, total))
    # The classes keep notebooks from reading what stands between dollar signs as mathematics.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{caption}</caption>'
        f"<thead><tr>{head}</tr></thead><tbody>{''.join(f'<tr>{row}</tr>' for row in body)}</tbody></table>"
    )


def signature(title: str, columns: Sequence[Column]) -> str:
    return f"{title}({', '.join(f'{column.name}: {column.type}' for column in columns)})"


def _caption(title: str, columns: Sequence[Column], size: int, total: int) -> str:
    part = f"{size:,} of " if size < total else ""
    return f"{signature(title, columns)}, {part}{total:,} {'row' if total == 1 else 'rows'}"


def _cell(value: object) -> str:
    return _clip(value if isinstance(value, str) and value.isprintable() else repr(value))


def _clip(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 3] + "..."
