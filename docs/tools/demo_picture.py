"""Draws docs/images/demo.svg from a real run of the demo: `python docs/tools/demo_picture.py`."""

import io
import re
from pathlib import Path

from click.testing import CliRunner
from rich.console import Console
from rich.text import Text

from batonpass.cli.trying import demo_command
from batonpass.harness.demo import night

PICTURE = Path(__file__).parents[1] / "images/demo.svg"
COLUMNS = 100


def draw() -> str:
    """From the first refusal's chapter to the evidence in the report."""
    terminal = {"COLUMNS": str(COLUMNS), "FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": None}
    run = CliRunner().invoke(demo_command, env=terminal, color=True, catch_exceptions=False)
    lines = Text.from_ansi(run.stdout).split(allow_blank=True)

    def find(words: str) -> int:
        return next(number for number, line in enumerate(lines) if words in line.plain)

    excerpt = Console(file=io.StringIO(), width=COLUMNS, force_terminal=True, color_system="standard", record=True)
    for line in lines[find(night.TITLES[1].en) : find("Files changed") - 1]:
        excerpt.print(line)
    svg = excerpt.export_svg(title="batonpass demo", unique_id="demo")
    # rich links a web font and its own site; the picture should need no network.
    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)
    return svg.replace("Fira Code, monospace", "Menlo, Consolas, 'DejaVu Sans Mono', monospace")


if __name__ == "__main__":
    PICTURE.write_text(draw(), encoding="utf-8")
