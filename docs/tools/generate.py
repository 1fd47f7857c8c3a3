"""Fills in the generated parts of the manual, and writes the plugins. With --check, only says what is out of date."""

import re
import sys
from pathlib import Path

import references

from batonpass.engine.diagram import mermaid
from batonpass.hosts.setup import plugins
from batonpass.machines.registry import Registry

DOCS = Path(__file__).resolve().parent.parent
SCHEMA = DOCS / "reference" / "batonpass.schema.json"
END = "<!-- end -->"
# A marker, and what an earlier run put after it.
_PART = re.compile(rf"<!-- (diagram|reference):(\w+) -->(?:(?:(?!<!-- ).)*?{END})?", re.DOTALL)


def diagrams(protocol: str) -> str:
    machines = (machine for machine in Registry().named(protocol) if len(machine.chart.states) > 1)
    return "\n\n".join(f"```mermaid\n{mermaid(machine)}\n```" for machine in machines)


def filled(part: re.Match[str]) -> str:
    kind, name = part.groups()
    text = diagrams(name) if kind == "diagram" else getattr(references, name)()
    return f"<!-- {kind}:{name} -->\n{text}\n{END}"


def main() -> None:
    outdated = []
    for page in (*sorted(DOCS.rglob("*.md")), SCHEMA):
        text = page.read_text(encoding="utf-8")
        if (fresh := references.schema() if page == SCHEMA else _PART.sub(filled, text)) != text:
            outdated.append(page.name)
            if "--check" not in sys.argv:
                page.write_text(fresh, encoding="utf-8", newline="\n")
    for name, text in plugins.all_contents().items():
        if not (path := DOCS.parent / name).exists() or path.read_text(encoding="utf-8") != text:
            outdated.append(name)
            if "--check" not in sys.argv:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8", newline="\n")
    if outdated and "--check" in sys.argv:
        sys.exit(f"Out of date: {', '.join(outdated)}. Run `make docs`.")


if __name__ == "__main__":
    main()
