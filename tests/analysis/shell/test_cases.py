"""All that is known of each command in `cases/`. The commands are only parsed here, never run.

A line is `COMMAND ⇒ CLASS; FIELD; …`, where ⏎ is a line end and ⇥ a tab. A field that is left out must be empty, except
`parts`, which is then not compared. A part is `FOLDER: WORDS`, with `?` before it if a success does not prove it.
"""

from pathlib import Path

import pytest

from batonpass.analysis.paths import Place
from batonpass.analysis.shell import CallClass, classify

PLACE = Place(
    "/w",
    home="/home/me",
    resolve=lambda path: path.replace("/w/link", "/else/where"),
    is_folder=lambda path: path in ("/w/pkg", "/w/pkg.d", "/w/sub/inner"),
)


def listed(label, words):
    return " ".join([label, *(word if word and word.split() == [word] else f"'{word}'" for word in words)]).strip()


def described(command, with_parts):
    fields = [command.kind.name.lower()]
    fields += [
        listed(name, paths) for name in ("reads", "writes", "appends", "bulk") if (paths := getattr(command, name))
    ]
    fields += [listed(f"{'never' if risk.forbidden else 'risk'} {risk.hazard}", risk.paths) for risk in command.risks]
    flags = {
        "runs": command.runs != (command.kind is CallClass.RUN),  # For that class it goes without saying.
        "waits": command.waits,
        "answers": command.may_answer_no,
        "for the user": command.speaks_for_user,
    }
    fields += [name for name, is_set in flags.items() if is_set]
    if with_parts:
        parts = [
            listed("?" * (not part.proven) + f"{part.cwd}:" * (part.cwd != "."), part.words) for part in command.parts
        ]
        fields.append(f"parts {' · '.join(parts) or 'none'}")
    return "; ".join(fields).replace("\n", "⏎").replace("\t", "⇥")


def sections():
    for file in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        for section in file.read_text(encoding="utf-8").removeprefix("## ").split("\n\n## "):
            heading, *lines = section.splitlines()
            yield pytest.param([line.split(" ⇒ ") for line in lines], id=f"{file.stem}: {heading} ({len(lines)})")


@pytest.mark.parametrize("cases", list(sections()))
def test_what_is_known(cases):
    wrong = []
    for text, expected in cases:
        command = classify(text.replace("⏎", "\n").replace("⇥", "\t"), PLACE)
        if (found := described(command, "; parts " in expected)) != expected:
            wrong.append(f"{text}\n    expected {expected}\n    found    {found}")
    assert not wrong, "\n".join(wrong)
