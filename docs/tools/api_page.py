"""The API page: the Python names in surface.txt, described from their source. It imports none, so needs no extra.

A name is described by its docstring, by `#:` comments above it, and for a field by the comment on its line. A paragraph
of lines like `name: meaning` becomes a list.
"""

import ast
import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
COLUMNS = 100
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
CONSTRUCTORS = ("__init__", "__new__")
_TERM = re.compile(r"^([a-z_][\w.*]*(?:, [\w.*]+)*): ", re.MULTILINE)


class Definition(NamedTuple):
    module: str
    node: ast.stmt
    annotation: ast.expr | None = None  # A field's type, or what a function returns.


def file_of(module: str) -> Path | None:
    parts = module.split(".")[1:]
    places = (folder.joinpath(*parts) for folder in (ROOT / "api", ROOT))
    files = (file for place in places for file in (place / "__init__.py", place.with_suffix(".py")))
    return next((file for file in files if file.is_relative_to(ROOT) and file.is_file()), None)


@cache
def source(module: str) -> tuple[ast.Module, list[str]]:
    if not (file := file_of(module)):
        raise LookupError(f"{module} is no module of batonpass")
    text = file.read_text(encoding="utf-8")
    return ast.parse(text), text.splitlines()


def defined(module: str, body: list[ast.stmt]) -> dict[str, Definition]:
    """Of overloads, the last one stays: that is the implementation."""
    found = {}
    for node in body:
        if isinstance(node, (ast.ClassDef, *FUNCTIONS)):
            found[node.name] = Definition(module, node, getattr(node, "returns", None))
        elif isinstance(node, ast.AnnAssign):
            found[ast.unparse(node.target)] = Definition(module, node, node.annotation)
        elif isinstance(node, ast.Assign):
            found |= dict.fromkeys(ast.unparse(node.targets[0]).strip("()").split(", "), Definition(module, node))
    return found


@cache
def find(module: str, name: str) -> Definition | None:
    """Follows imports within batonpass. `name` may be `alias.Name`."""
    tree, _ = source(module)
    if own := defined(module, tree.body).get(name):
        return own
    first, _, rest = name.partition(".")
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith("batonpass"):
            for alias in node.names:
                if (alias.asname or alias.name) == first:
                    return find(f"{node.module}.{alias.name}", rest) if rest else find(node.module, alias.name)
    return None


def members(kind: Definition) -> dict[str, Definition]:
    """Its own in the order of the source, then those that `__init__` sets, then the inherited ones."""
    assert isinstance(kind.node, ast.ClassDef), kind.node
    found = defined(kind.module, kind.node.body)
    if (init := found.get("__init__")) and isinstance(init.node, ast.FunctionDef):
        given = {argument.arg: argument.annotation for argument in init.node.args.args}
        for target, field in defined(kind.module, init.node.body).items():
            name = target.removeprefix("self.")
            found.setdefault(name, field._replace(annotation=field.annotation or given.get(name)))
    for base in kind.node.bases:
        if parent := find(kind.module, ast.unparse(base).partition("[")[0]):
            for name, member in members(parent).items():
                found.setdefault(name, member)
    return found


def class_given_by(member: Definition) -> Definition:
    named = (find(member.module, name) for name in re.findall(r"\w+", code(member.annotation)))
    return next(each for each in named if each and isinstance(each.node, ast.ClassDef))


def code(node: ast.AST | None) -> str:
    """A type, without the quotes of a forward reference."""
    return str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node) if node else ""


def parameter(name: str, annotation: ast.expr | None, default: ast.expr | None = None) -> str:
    return name + (f": {code(annotation)}" if annotation else "") + (f" = {ast.unparse(default)}" if default else "")


def parameters(function: ast.FunctionDef | ast.AsyncFunctionDef) -> Iterator[str]:
    given = function.args
    defaults = [None] * (len(given.args) - len(given.defaults)) + list(given.defaults)
    for argument, default in zip(given.args, defaults, strict=True):
        if argument.arg != "self":
            yield parameter(argument.arg, argument.annotation, default)
    if given.vararg or given.kwonlyargs:
        yield parameter(f"*{given.vararg.arg}", given.vararg.annotation) if given.vararg else "*"
    for argument, default in zip(given.kwonlyargs, given.kw_defaults, strict=True):
        yield parameter(argument.arg, argument.annotation, default)
    if given.kwarg:
        yield parameter(f"**{given.kwarg.arg}", given.kwarg.annotation)


def constructor(fields: dict[str, Definition], pinned: str) -> Iterator[str]:
    """A class of fields has no `__init__` in its source, so the pinned signature says which of them it takes."""
    if (init := fields.get("__init__")) and isinstance(init.node, ast.FunctionDef):
        yield from parameters(init.node)
        return
    for name in re.findall(r", (\w+|\*)", pinned):
        if name == "*":
            yield name
            continue
        default = getattr(fields[name].node, "value", None)
        if isinstance(default, ast.Call):
            options = {keyword.arg: keyword.value for keyword in default.keywords}
            default = ast.Call(options["factory"], [], []) if "factory" in options else options.get("default")
        yield parameter(name, fields[name].annotation, default)


def signature(name: str, thing: Definition, given: list[str] | None = None, *, wrap: bool = False) -> str:
    node, returns = thing.node, f" -> {code(thing.annotation)}" if thing.annotation else ""
    if isinstance(node, FUNCTIONS) and "property" not in map(ast.unparse, node.decorator_list):
        name, given = "async " * isinstance(node, ast.AsyncFunctionDef) + name, list(parameters(node))
    if given is None:
        return parameter(name, thing.annotation)
    line = f"{name}({', '.join(given)}){returns}"
    if wrap and len(line) > COLUMNS:
        return "\n".join([f"{name}(", *(f"    {each}," for each in given), f"){returns}"])
    return line


def markdown(text: str) -> str:
    def listed(paragraph: str) -> str:
        if not _TERM.match(paragraph):
            return paragraph
        return _TERM.sub(lambda term: "- `" + term[1].replace(", ", "`, `") + "`: ", paragraph).replace(
            "\n    ", "\n  "
        )

    return "\n\n".join(map(listed, text.strip().split("\n\n")))


def description(path: str, thing: Definition) -> str:
    node, (_, lines) = thing.node, source(thing.module)
    start = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    above = list(takewhile(lambda line: line.lstrip().startswith("#:"), reversed(lines[: start - 1])))
    if isinstance(node, (ast.ClassDef, *FUNCTIONS)):
        own = ast.get_docstring(node) or ""
    else:
        own = lines[node.lineno - 1].partition("  # ")[2]
    if not (text := markdown("\n".join(line.lstrip()[3:] for line in reversed(above)) + "\n\n" + own)):
        raise LookupError(f"{path} is promised, but {file_of(thing.module)} does not describe it")
    return text


def member_list(path: str, kind: Definition, promised: dict[str, str]) -> str:
    items = []
    for name, member in members(kind).items():
        if (inner := f"{path}.{name}") in promised and name not in CONSTRUCTORS:
            item = f"`{signature(name, member)}`<br>\n{description(inner, member)}"
            if any(other.startswith(f"{inner}.") for other in promised):
                item += "\n" + member_list(inner, class_given_by(member), promised)
            items.append("- " + indent(item, "  ").lstrip())
    return "\n".join(items)


def entry(module: str, name: str, promised: dict[str, str]) -> Iterator[str]:
    path, thing = f"{module}.{name}", find(module, name)
    assert thing, path
    yield f"### {name}"
    pinned = next((promised[each] for method in CONSTRUCTORS if (each := f"{path}.{method}") in promised), None)
    if pinned or isinstance(thing.node, FUNCTIONS):
        given = list(constructor(members(thing), pinned)) if pinned else None
        yield f"```py\n{signature(name, thing, given, wrap=True)}\n```"
    yield description(path, thing)
    if isinstance(thing.node, ast.ClassDef) and (listed := member_list(path, thing, promised)):
        yield "Members:"
        yield listed


def promises() -> dict[str, str]:
    """Each promised Python name, with its pinned parameters."""
    lines = (ROOT / "tests/release/surface.txt").read_text(encoding="utf-8").splitlines()
    names = (
        re.sub(r"(\(\)|\[\])\.", ".", line.removeprefix("python ")) for line in lines if line.startswith("python ")
    )
    return {name.partition("(")[0]: name.partition("(")[2] for name in names}


def page() -> str:
    promised = promises()
    modules: dict[str, list[str]] = {}
    for path in promised:
        module, _, name = path.rpartition(".")
        if module not in promised:
            modules.setdefault(module, []).append(name)
    parts = []
    for module in sorted(modules, key=lambda module: (".harness." in module, module)):
        parts += [f"## {module}", markdown(ast.get_docstring(source(module)[0]) or "")]
        parts += [part for name in modules[module] for part in entry(module, name, promised)]
    return "\n\n".join(parts)
