"""Draws docs/demo.svg from a real run of the demo: `python docs/tools/demo_picture.py`."""

import io
import re
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

from batonpass.harness.demo import script, story
from batonpass.harness.demo.screen import Screen

PICTURE = Path(__file__).parents[1] / "demo.svg"
COLUMNS = 100


def terminal(**options: bool) -> Console:
    return Console(file=io.StringIO(), width=COLUMNS, force_terminal=True, color_system="standard", **options)


def draw() -> str:
    whole = terminal(record=True)
    with tempfile.TemporaryDirectory() as folder:
        story.tell(Path(folder).resolve(), Screen(whole, "en"))
    lines = Text.from_ansi(whole.export_text(styles=True)).split()

    def find(words: str) -> int:
        return next(number for number, line in enumerate(lines) if words in line.plain)

    excerpt = terminal(record=True)
    for line in lines[find(script.TITLES[0].en) : find(script.TITLES[1].en) - 1]:
        excerpt.print(line)
    svg = excerpt.export_svg(title="batonpass demo", unique_id="demo")
    if Path(folder).name in svg:
        raise SystemExit("the excerpt names the scratch folder")
    # rich links a web font and its own site; the picture should need no network.
    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)
    return svg.replace("Fira Code, monospace", "Menlo, Consolas, 'DejaVu Sans Mono', monospace")


if __name__ == "__main__":
    PICTURE.write_text(draw(), encoding="utf-8")
