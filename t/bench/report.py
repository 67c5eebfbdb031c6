"""The table of targets, and the chart."""

from collections.abc import Mapping
from pathlib import Path


class Report:
    def __init__(self) -> None:
        self.status = 0
        print("\n| Work | Measured | Target | |\n|---|---|---|---|")

    def row(self, work: str, measured: str, target: str = "", is_met: bool = True) -> None:
        verdict = "" if not target else "met" if is_met else "**missed**"
        print(f"| {work} | {measured} | {target} | {verdict} |", flush=True)
        self.status |= not is_met


def draw(file: Path, title: str, bars: Mapping[str, float]) -> None:
    """Bars to one scale, each with its name and number."""
    parts = [f'<rect width="100%" height="100%" fill="white"/><text x="10" y="22">{title}</text>']
    for row, (name, value) in enumerate(bars.items()):
        top, width = 38 + 28 * row, 400 * value / max(bars.values())
        parts.append(f'<text x="10" y="{top + 15}">{name}</text>'
                     f'<rect x="190" y="{top}" width="{width:.1f}" height="20" fill="#2a6f97"/>'
                     f'<text x="{196 + width:.0f}" y="{top + 15}">{value:,.0f}</text>')
    file.write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="660" height="{46 + 28 * len(bars)}"'
        ' font-family="sans-serif" font-size="14">\n' + "\n".join(parts) + "\n</svg>\n")
