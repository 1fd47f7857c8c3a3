"""Finds the line of a key in a TOML text, for errors. `tomllib` does not keep positions."""

from batonpass.engine.patterns import regex

_TOKEN = regex(r"""\#.*|(?P<word>\"\"\"[\s\S]*?\"{3,5}|'''[\s\S]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|[\w:+-]+)|[\s\S]""")


def line_of(text: str, key: str) -> int | None:
    """Of the key, written as `gate.x.deny[0].write`, or else of the nearest one above it that is there."""
    wanted = key.replace("[0]", "")  # One item may stand for a list of one.
    lines = _lines(text)
    known = (name for name in lines if wanted == name or wanted.startswith((f"{name}.", f"{name}[")))
    return lines.get(max(known, key=len, default=""))


def _lines(text: str) -> dict[str, int]:
    """The text is valid TOML."""
    lines: dict[str, int] = {}
    repeats: dict[str, int] = {}  # Of each `[[table]]`.
    line, table, value = 1, "", ""
    words: list[str] = []
    nested: list[tuple[str, int | None]] = []  # Each open bracket's key, and for a list the number of its item.
    in_header, at_key = 0, True

    def note(above: str) -> str:
        for word in words:
            above = f"{above}.{word}".lstrip(".")
            lines.setdefault(above, line)
        words.clear()
        return above

    for token in _TOKEN.finditer(text):
        mark = token[0]
        if token["word"] and at_key:
            words.append(mark.strip("\"'"))
        elif mark == "=":
            value, at_key = note(nested[-1][0] if nested else table), False
        elif mark == "[" and at_key:
            in_header += 1
        elif mark == "]" and in_header and words:
            table = note("")
            repeats[table] = count = repeats.get(table, -1) + 1
            table += f"[{count}]" if count else ""
            lines.setdefault(table, line)
        elif mark in ("[", "{"):
            nested.append((value, 0 if mark == "[" else None))
            lines.setdefault(value, line)
            at_key = mark == "{"
        elif mark in ("]", "}") and nested:
            nested.pop()
            at_key = False
        elif mark == "," and nested:
            above, number = nested[-1]
            if not (at_key := number is None):
                nested[-1] = above, (number := (number or 0) + 1)
                value = f"{above}[{number}]"
        elif mark == "\n" and not nested:
            in_header, at_key = 0, True
        line += mark.count("\n")
    return lines
