"""mutmut's mutants of a source file, and how one is put in place of the function that is running."""

import gc
import hashlib
import importlib
import inspect
import json
import textwrap
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path
from types import CodeType, FunctionType
from typing import NamedTuple


class Mutant(NamedTuple):
    path: str
    function: str  # With its class, if it has one.
    first_line: int
    last_line: int
    original: str
    source: str

    @property
    def name(self) -> str:
        """It lasts as long as the function is unchanged."""
        return fingerprint(self.function, self.original, self.source)

    @property
    def change(self) -> str:
        """What differs, with a few characters on each side."""
        before, after = (" ".join(text.split()) for text in (self.original, self.source))
        head = _shared(before, after)
        tail = _shared(before[head:][::-1], after[head:][::-1])
        old, new = (text[head : len(text) - tail] for text in (before, after))
        return f"{before[:head][-30:]}⟦{old} → {new}⟧{before[head + len(old) :][:20]}"


def _shared(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def fingerprint(*texts: str) -> str:
    return hashlib.blake2b("\0".join(texts).encode(), digest_size=6).hexdigest()


def mutants_of(path: str, text: str, kept: Path) -> list[Mutant]:
    """Making them is slow, so they are kept for each version of the file."""
    file = kept / f"{fingerprint(path, text)}.json"
    if not file.exists():
        file.write_text(json.dumps(list(_make(path, text))))
    return [Mutant(*fields) for fields in json.loads(file.read_text())]


def _make(path: str, text: str) -> Iterator[Mutant]:
    import libcst
    from mutmut.mutation.file_mutation import create_mutations, deep_replace

    module, mutations, _, _ = create_mutations(path, text)
    classes = [node for node in module.body if isinstance(node, libcst.ClassDef)]
    owners = {member: f"{node.name.value}." for node in classes for member in node.body.body}
    code = cache(lambda node: module.code_for_node(node).strip("\n"))
    for mutation in mutations:
        if isinstance(function := mutation.contained_by_top_level_function, libcst.FunctionDef):
            mutated = code(deep_replace(function, mutation.original_node, mutation.mutated_node))
            name, span = owners.get(function, "") + function.name.value, mutation.source_span
            yield Mutant(
                path, name, span.start_line if span else 0, span.end_line if span else 0, code(function), mutated
            )


def _module(mutant: Mutant) -> dict:
    name = mutant.path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    return vars(importlib.import_module(f"batonpass.{name}"))


def _function(mutant: Mutant, names: dict) -> FunctionType:
    owner, _, name = mutant.function.rpartition(".")
    return inspect.unwrap(vars(names[owner])[name] if owner else names[name])


def _nested(code: CodeType) -> list[CodeType]:
    return [each for inner in code.co_consts if isinstance(inner, CodeType) for each in (inner, *_nested(inner))]


def lines_of(mutant: Mutant) -> set[int]:
    """A test can tell the mutant only if it runs one of these."""
    code = _function(mutant, _module(mutant)).__code__
    body = {line for part in (code, *_nested(code)) for *_, line in part.co_lines() if line} - {code.co_firstlineno}
    return body.intersection(range(mutant.first_line, mutant.last_line + 1)) or body


@cache
def _closures() -> dict[CodeType, list[FunctionType]]:
    found: dict[CodeType, list[FunctionType]] = {}
    for value in gc.get_objects():
        if type(value) is FunctionType and "<locals>" in value.__code__.co_qualname:
            found.setdefault(value.__code__, []).append(value)
    return found


def prepare() -> None:
    """Before the first fork."""
    _closures()
    gc.freeze()


def install(mutant: Mutant) -> None:
    """For good, so only in a forked process. What the function gave while the package was imported stays."""
    module = _module(mutant)
    owner = mutant.function.rpartition(".")[0]
    names = dict(module)
    source = f"class {owner}:\n{textwrap.indent(mutant.source, '    ')}" if owner else mutant.source
    exec(f"from __future__ import annotations\n{source}", names)
    old, new = _function(mutant, module), _function(mutant, names)
    before, after = _nested(old.__code__), _nested(new.__code__)
    for was, now in zip(before, after, strict=True) if len(before) == len(after) else ():
        for closure in _closures().get(was, ()) if was.co_freevars == now.co_freevars else ():
            closure.__code__ = now
    old.__defaults__, old.__kwdefaults__ = new.__defaults__, new.__kwdefaults__
    old.__code__ = new.__code__.replace(co_freevars=old.__code__.co_freevars)
    for value in module.values():
        if hasattr(value, "cache_clear"):
            value.cache_clear()
