"""Draw harvest curves as SVG: relevant pages found against requests, a panel for each task."""

from collections.abc import Mapping, Sequence
from html import escape

_COLOURS = ("#c2410c", "#6b7280", "#2563eb", "#15803d")
_SIZE, _MARGIN, _COLUMNS = 200, 45, 3


def draw(curves: Mapping[str, Mapping[str, Sequence[int]]], budgets: Mapping[str, int]) -> str:
    """`curves` has, for each task and crawler, the count of relevant pages after each request."""
    cell = _SIZE + 2 * _MARGIN
    parts = []
    for index, name in enumerate(next(iter(curves.values()))):
        parts.append(_label(name, _MARGIN + 190 * index, 22, _COLOURS[index]))
    for index, (task, by_crawler) in enumerate(curves.items()):
        left, top = _MARGIN + cell * (index % _COLUMNS), 20 + _MARGIN + (cell - 30) * (index // _COLUMNS)
        scale = _SIZE / budgets[task]
        parts.append(
            f'<g transform="translate({left} {top})"><text y="-8">{escape(task)}</text>'
            f'<path d="M0 0V{_SIZE}H{_SIZE}M0 {_SIZE}L{_SIZE} 0" fill="none" stroke="#ccc"/>'
            f'<text x="{_SIZE}" y="{_SIZE + 16}" text-anchor="end">{budgets[task]} requests</text>'
        )
        for colour, found in zip(_COLOURS, by_crawler.values(), strict=False):
            steps = enumerate([0, *found])
            points = " ".join(f"{step * scale:.0f},{_SIZE - count * scale:.0f}" for step, count in steps)
            parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>')
            parts.append(_label(str(found[-1]), _SIZE + 4, _SIZE + 4 - found[-1] * scale, colour))
        parts.append("</g>")
    height = 50 + (cell - 30) * -(-len(curves) // _COLUMNS)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {cell * _COLUMNS} {height}" '
        'font-family="sans-serif" font-size="12">'
        f'<rect width="100%" height="100%" fill="white"/>{"".join(parts)}</svg>\n'
    )


def _label(text: str, x: float, y: float, colour: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" font-weight="bold" fill="{colour}">{escape(text)}</text>'
