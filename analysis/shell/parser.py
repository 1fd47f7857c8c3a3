"""Turns text into a `Script`, with tree-sitter-bash.

The grammar hangs a redirection on a whole `a && b` and takes the words after it for its target. So lists, pipelines
and commands are flattened into their tokens, in order, and grouped again the way bash groups them.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from batonpass.analysis.shell import quoting
from batonpass.analysis.shell.call import names
from batonpass.analysis.shell.grouping import KEYWORDS, Operator, Token, group, parse_plain
from batonpass.analysis.shell.model import check_depth
from batonpass.analysis.shell.source import HEREDOC_MARK, HERESTRING_MARK, Heredoc, respell
from batonpass.analysis.shell.syntax import HERE, Compound, Expansion, Script, Shape, Template, Word
from batonpass.engine.patterns import regex
from batonpass.engine.values import evolve

if TYPE_CHECKING:
    from tree_sitter import Node

_FLATTENED = names("""
    program list pipeline redirected_statement negated_command command command_name file_redirect ERROR
    declaration_command unset_command variable_assignments do_group test_command case_item
    binary_expression unary_expression parenthesized_expression
""")
_JOINED = names("concatenation variable_assignment")  # One word, unless an error has put an operator inside.
_OPERATORS = names("&& || | |& & ; ! < > >> >| &> &>> >& <& >&- <&-")
_SEPARATORS = KEYWORDS | names("( ) { } (( )) $( ;; ;& ;;&") | {"\n"}
_SCRIPTS = frozenset({"command_substitution", "process_substitution"})
_EXPANSIONS = _SCRIPTS | {"simple_expansion", "expansion", "arithmetic_expansion", "array", "subscript"}
_VARIABLE = regex(r"\$(\w+|@)|\$\{(\w+|@)(?::?[-?=][^{}]*)?\}")
_BREAK = regex(rb"(?<!\\)[\s;&|]")
_UNCLEAR = Script((), broken=True)
_MAX_CACHED_CHARACTERS = 4096
_per_thread = threading.local()


def parse(text: str) -> Script:
    return _parse_cached(text) if len(text) <= _MAX_CACHED_CHARACTERS else _parse(text)


def _parse(text: str) -> Script:
    return parse_plain(text) or parse_by_grammar(text)


def parse_by_grammar(text: str) -> Script:
    heredocs: list[Heredoc] = []
    tree = _Tree(respell(text, heredocs, depth=0), heredocs, depth=0)
    return Script(tree.script([tree.root]).chains, broken=tree.broken)


_parse_cached = lru_cache(maxsize=1024)(_parse)
forget_parses = _parse_cached.cache_clear


def _root_of(source: bytes) -> Node:
    if not hasattr(_per_thread, "parser"):
        import tree_sitter
        import tree_sitter_bash

        _per_thread.parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))
    root: Node = _per_thread.parser.parse(source).root_node
    return root


def _swallowed(root: Node) -> list[int]:
    """Where false words end: after an error, the grammar may take everything up to a `$` or `}` for one word."""
    ends, pending = [], [root]
    while pending:
        node = pending.pop()
        if node.type == "word" and _BREAK.search(node.text or b""):
            ends.append(node.end_byte)
        elif node.type != "expansion":
            pending += node.children
    return sorted(ends)


class _Tree:
    def __init__(self, text: str, heredocs: list[Heredoc], depth: int) -> None:
        self.source = text.encode(errors="replace")
        self.root = _root_of(self.source)
        self.broken = self.root.has_error
        if self.broken and (ends := _swallowed(self.root)):
            # Such a word cannot hold a quote, and an empty one changes no meaning.
            self.source = b"''".join(self.source[start:end] for start, end in pairwise([0, *ends, None]))
            self.root = _root_of(self.source)
        self.heredocs = heredocs
        self.depth = depth

    def script(self, nodes: Sequence[Node]) -> Script:
        self.depth += 1
        check_depth(self.depth - 1)
        script = group(self._tokens(nodes))
        self.depth -= 1
        return script

    def _text(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="replace")

    def _tokens(self, nodes: Sequence[Node]) -> list[Token]:
        tokens: list[Token] = []
        word: list[Node] = []  # Nodes with no space between them.
        end, of_errors = nodes[0].start_byte if nodes else 0, False
        for node in _flatten(nodes):
            kind, start = node.type, node.start_byte
            token = self._block(node, kind) if node.is_named else _operator(kind)
            if word and (token or start > end):
                self._add_word(tokens, word)
                word = []
            if start > end and self.source.find(b"\n", end, start) >= 0:
                tokens.append(Operator("\n"))
            if token:
                tokens.append(Operator(f"2{kind}") if of_errors and kind in (">", ">>", ">&") else token)
            elif kind != "file_descriptor":
                word.append(node)
            end = node.end_byte
            of_errors = kind == "file_descriptor" and self._text(start, end) == "2"
        if word:
            self._add_word(tokens, word)
        return tokens

    def _add_word(self, tokens: list[Token], nodes: list[Node]) -> None:
        word = self._word(nodes)
        first = word if isinstance(word, str) else word.pieces[0]
        if isinstance(first, str) and first[:1] in (HEREDOC_MARK, HERESTRING_MARK) and tokens[-1:] == [Operator("<")]:
            tokens[-1] = Operator(HERE)
            word = evolve(word, pieces=(first[1:], *word.pieces[1:])) if isinstance(word, Template) else first[1:]
            if first[0] == HEREDOC_MARK and first[1:9].isdecimal() and int(first[1:9]) < len(self.heredocs):
                word = self._body(self.heredocs[int(first[1:9])])
        tokens.append(word)

    def _body(self, heredoc: Heredoc) -> Word:
        if not heredoc.expands or not ("$" in heredoc.body or "`" in heredoc.body):
            return heredoc.body
        inner: list[Heredoc] = []
        tree = _Tree(f'"{respell(heredoc.body, inner, self.depth, is_body=True)}"', inner, self.depth)
        if tree.broken and ("$(" in heredoc.body or "`" in heredoc.body):
            scripts = (*tree._scripts_in(tree.root), _UNCLEAR)
            return Template((Expansion(heredoc.body, quoted=True, scripts=scripts),))
        return tree._word(list(_flatten([tree.root])))

    # Words

    def _word(self, nodes: Sequence[Node]) -> Word:
        pieces: list[str | Expansion] = []
        unquoted = ""
        pending = list(reversed(nodes))
        while pending:
            node = pending.pop()
            kind = node.type
            if kind in _JOINED:
                pending += reversed(node.children)
            elif kind == "string":
                pieces += self._string(node)
            elif kind in _EXPANSIONS:
                pieces.append(self._expansion(node, quoted=False))
            elif kind == "raw_string":
                pieces.append(quoting.in_quotes(self._text(node.start_byte + 1, node.end_byte - 1)))
            elif kind == "ansi_c_string":
                pieces.append(quoting.in_quotes(quoting.c_escaped(self._text(node.start_byte + 2, node.end_byte - 1))))
            elif self._is_misread(node):
                pieces.append(Expansion(self._text(node.start_byte, node.end_byte), quoted=True, scripts=(_UNCLEAR,)))
            else:
                text = self._text(node.start_byte, node.end_byte)
                unquoted += text
                pieces.append(quoting.bare(text))
        return _joined(pieces, has_braces="{" in unquoted and ("," in unquoted or ".." in unquoted))

    def _string(self, node: Node) -> Iterator[str | Expansion]:
        at = node.start_byte + 1
        for child in node.named_children:
            if child.type != "string_content":
                # The grammar lets an expansion start with the blanks before it.
                start = max(child.start_byte, self.source.find(b"$", child.start_byte, child.end_byte))
                yield quoting.double_quoted(self._text(at, start))
                yield self._expansion(child, quoted=True)
                at = child.end_byte
        yield quoting.double_quoted(self._text(at, node.end_byte - 1))

    def _expansion(self, node: Node, *, quoted: bool) -> Expansion:
        source = self._text(node.start_byte, node.end_byte).strip()
        named = _VARIABLE.fullmatch(source)
        variable = named[1] or named[2] if named else ""
        return Expansion(source, quoted, variable, self._scripts_in(node), node.type == "command_substitution")

    def _scripts_in(self, node: Node) -> tuple[Script, ...]:
        scripts, pending = [], [node]
        while pending:
            node = pending.pop()
            if node.type in _SCRIPTS:
                scripts.append(self.script(node.children[1:-1]))
            elif children := node.named_children:
                pending += reversed(children)
            elif node.type != "raw_string" and self._is_misread(node):
                scripts.append(_UNCLEAR)
        return tuple(scripts)

    def _is_misread(self, node: Node) -> bool:
        """It passes for plain text, yet could hide a command."""
        return node.type.endswith("_redirect") or self.source.find(b"$(", node.start_byte, node.end_byte) >= 0

    # Compound commands

    def _block(self, node: Node, kind: str) -> Compound | None:
        match kind:
            case "subshell":
                return Compound(Shape.SUBSHELL, (self.script(node.children),))
            case "compound_statement" if node.children[0].type == "{":
                return Compound(Shape.GROUP, (self.script(node.children),))
            case "compound_statement" | "test_command":  # `((…))` and `[[…]]`, where `>` and `&&` are no operators.
                test = Template((self._expansion(node, quoted=True),))
                return Compound(Shape.GROUP, (group(["test", test]),))
            case "if_statement" | "case_statement":
                return self._choice(node)
            case "while_statement":
                return Compound(Shape.LOOP, (self.script(node.children),))
            case "for_statement":
                values = tuple(self._word([value]) for value in node.children_by_field_name("value"))
                return Compound(Shape.LOOP, self._bodies(node), self._field(node, "variable"), values)
            case "c_style_for_statement":
                header = [script for child in node.named_children[:-1] for script in self._scripts_in(child)]
                return Compound(Shape.LOOP, (*header, *self._bodies(node)))
            case "function_definition":
                return Compound(Shape.FUNCTION, self._bodies(node), self._field(node, "name"))
        return None

    def _bodies(self, node: Node) -> tuple[Script, ...]:
        return (self.script(node.children_by_field_name("body") + node.children_by_field_name("redirect")),)

    def _field(self, node: Node, name: str) -> str:
        return "".join(self._text(child.start_byte, child.end_byte) for child in node.children_by_field_name(name))

    def _choice(self, node: Node) -> Compound:
        clauses = [child for child in node.children if child.type in ("elif_clause", "else_clause", "case_item")]
        values = [value for holder in (node, *clauses) for value in holder.children_by_field_name("value")]
        skipped = {child.id for child in clauses + values}
        branches = [[child for child in holder.children if child.id not in skipped] for holder in (node, *clauses)]
        bodies = tuple(self.script(branch) for branch in branches[node.type == "case_statement" :])
        return Compound(Shape.CHOICE, bodies, values=tuple(self._word([value]) for value in values))


def _flatten(nodes: Sequence[Node]) -> Iterator[Node]:
    pending = list(reversed(nodes))
    while pending:
        node = pending.pop()
        kind = node.type
        children = node.children if kind in _FLATTENED or (kind in _JOINED and node.has_error) else None
        if children and not (kind == "test_command" and children[0].type == "[["):
            pending += reversed(children)
        elif kind != "comment" and node.end_byte > node.start_byte:
            yield node


def _operator(kind: str) -> Operator | None:
    return Operator(kind) if kind in _OPERATORS else Operator(";") if kind in _SEPARATORS else None


def _joined(pieces: list[str | Expansion], *, has_braces: bool) -> Word:
    merged: list[str | Expansion] = []
    run: list[str] = []
    for piece in pieces:
        if isinstance(piece, str):
            run.append(piece)
        else:
            merged += [quoting.joined(run), piece]
            run = []
    return Template((*merged, quoting.joined(run)), has_braces) if merged or has_braces else quoting.joined(run)
