"""Respells a script so that tree-sitter-bash reads it as bash does.

The grammar misses substitutions in `<<-` bodies and nested backticks, fails on two heredocs in a line or on `;`
after one, takes quadratic time on long bodies, and can swallow the line end after a long pipeline. So heredoc bodies
are lifted out, backticks become `$(…)`, variables get braces, and comments and line continuations go. This pass only
follows quotes and brackets; it also enforces the limits, before the parser can spend time.
"""

import re

from batonpass.analysis.shell.model import MAX_TOKENS, check_depth, too_large
from batonpass.engine.patterns import regex
from batonpass.engine.values import frozen

# Private-use characters that start the target of a `<`: the number of a lifted heredoc, or a here-string.
HEREDOC_MARK = "\ue000"
HERESTRING_MARK = "\ue001"

_ANYWHERE = r"""
    (?P<continuation>\\\n) | (?P<escape>\\.) | (?P<backticks>`(?:[^`\\]|\\.)*+`?)
    | (?P<variable>\$(?:[A-Za-z_][A-Za-z0-9_]*+|[$0-9])) | (?P<open>\$\(\( | \$\( | \$\{) | (?P<quote>")
"""
_SINGLE_QUOTED = r"""| (?P<text>\$'(?:[^'\\]|\\.)*+'? | '[^']*+'?)"""
_IN_CODE = r"""
    | (?P<paren>\(\(?) | (?P<close>\)) | (?P<comment>(?<![^\s;&|(])\#[^\n]*) | (?P<newline>\n)
    | (?P<herestring><<<[ \t]*) | (?P<both_ways><>) | (?P<translated>\$(?="))
    | (?P<heredoc><<-?[ \t]*(?:'[^'\n]*+'|"[^"\n]*+"|\\.|[^\s;&|<>()'"\\])++)
    | (?P<drive>(?<![^\s])[A-Za-z]:\\(?=\s|\Z)) | (?P<pipe>\|)
    | (?P<test>(?<![^\s;&|(!])\[\[(?=\s)) | (?P<test_end>(?<![^\s)])\]\](?![^\s;&|)]))
    | (?P<subscript>(?<=\w)\[[^\]\[\s;&|()`]{0,80}+\](?=\+?=)) | (?P<square>(?<!\$)[\[\]])
    | (?P<hash>(?<![$)])\#) | (?P<comparison>(?<![^\s])=[=~]) | (?P<gap>[ \t]+|[;&<>{}$])
"""
_FLAGS = re.VERBOSE | re.DOTALL
_CODE = regex(_ANYWHERE + _SINGLE_QUOTED + _IN_CODE, _FLAGS)
_STRING = regex(_ANYWHERE + r"| (?P<gap>\$)", _FLAGS)
_BODY = "body"
_WEIGHT_IN_QUOTES = 0.1  # There, the parser has no syntax errors to recover from, which is what makes it slow.
_TOKENS_IN = {
    '"': _STRING,
    _BODY: _STRING,
    "${": regex(_ANYWHERE + r"| (?P<close>\})", _FLAGS),
    **dict.fromkeys(("((", "$(("), regex(_ANYWHERE + r"| (?P<paren>\() | (?P<close>\))", _FLAGS)),
}
_LINE_GOES_ON = regex(r"(?:\A|[|&;({)]|\b(?:do|then|else|in))\Z")
_BEFORE_COMMAND = regex(r"(?:\A|[\n|&;({)!]|\b(?:do|then|else|if|elif|while|until|time))[\s\\]*\Z")
_ESCAPE_IN_BACKTICKS = regex(r"\\([`$\\])")
_QUOTING = regex(r"""['"\\]""")


@frozen
class Heredoc:
    body: str
    expands: bool


def respell(text: str, heredocs: list[Heredoc], depth: int, *, is_body: bool = False) -> str:
    """Adds the lifted bodies to `heredocs`. With `is_body`, it turns one into the inside of a "quoted" string."""
    return _Respeller(text, heredocs, depth, is_body).run()


class _Respeller:
    def __init__(self, text: str, heredocs: list[Heredoc], depth: int, is_body: bool) -> None:
        self.text = text
        self.heredocs = heredocs
        self.depth = depth
        self.at = 0
        self.open = [_BODY if is_body else ""]
        self.awaited: list[tuple[int, str]] = []  # Heredocs whose bodies start on the next line.
        self.written: list[str] = []
        self.line_start = 0  # In `written`.
        self.piped = False
        self.in_test = False  # Inside `[[ … ]]`, where `==` compares.
        self.last_test_end = text.rfind("]]")

    def run(self) -> str:
        written, tokens = self.written, 0.0
        while token := _TOKENS_IN.get(self.open[-1], _CODE).search(self.text, self.at):
            tokens += _WEIGHT_IN_QUOTES if self.open[-1] in ('"', _BODY) else 1
            if tokens > MAX_TOKENS:
                raise too_large(f"more than {MAX_TOKENS:,} words and operators")
            written.append(self.text[self.at : token.start()])
            self.at = token.end()
            written.append(token[0] if token.lastgroup == "gap" else self._respelled(token))
        return "".join(written) + self.text[self.at :]

    def _respelled(self, token: re.Match[str]) -> str:
        text = token[0]
        match token.lastgroup:
            case "continuation" | "comment" | "translated":
                return ""
            case "escape" if text[1] in " \t" and self.open[-1] not in _TOKENS_IN:
                return f"'{text[1]}'"  # The grammar would take it for a blank between words.
            case "escape" if text[1].isalpha() and not self.text[token.start() - 1 : token.start()].strip():
                return text if self.open[-1] in _TOKENS_IN else text[1]  # `\rm` only avoids an alias.
            case "backticks" if len(text) > 1 and text.endswith("`"):
                return self._substitution(text[1:-1])
            case "variable":
                return f"${{{text[1:]}}}"
            case "quote" if self.open[-1] == _BODY:
                return '\\"'
            case "quote" if self.open[-1] == '"':
                self.open.pop()
            case "open" | "paren" | "quote":
                self._enter(text)
            case "close" if len(self.open) > 1:
                self.open.pop()
            case "pipe":
                self.piped = True
                if self.text.endswith("esac", 0, token.start()):
                    return " |"  # The grammar would take `esac|` for the start of a pattern.
            case "test" if self.at < self.last_test_end and self._starts_command():
                self.in_test = True
            case "test_end" if self.in_test:
                self.in_test = False
            case "test" | "test_end" | "square" if not self.in_test:
                return f"'{text}'"  # To bash it is a plain word, but the grammar would read on to a closing one.
            case "hash":
                return "'#'"  # Inside a word, the grammar may still take it for a comment.
            case "comparison" if not self.in_test:
                return f"'{text}'"  # The grammar would read on as a pattern, past the command's end.
            case "newline":
                return self._line_end()
            case "heredoc":
                self.awaited.append((len(self.heredocs), text))
                self.heredocs.append(Heredoc("", expands=False))
                return f"<{HEREDOC_MARK}{len(self.heredocs) - 1}"
            case "herestring":
                return f"<{HERESTRING_MARK}"
            case "both_ways":
                return ">"
            case "drive":
                return text[:2] + "/"
        return text

    def _starts_command(self) -> bool:
        return _BEFORE_COMMAND.search(self.text[max(0, self.at - 200) : self.at - 2]) is not None

    def _enter(self, bracket: str) -> None:
        if bracket.endswith("(("):
            self.open += ["(", bracket]
        else:
            self.open.append("((" if bracket == "(" and self.open[-1].endswith("((") else bracket)
        check_depth(self.depth + len(self.open) - 1)

    def _substitution(self, inside: str) -> str:
        script = respell(_ESCAPE_IN_BACKTICKS.sub(r"\1", inside), self.heredocs, self.depth + len(self.open)).strip()
        return f"$({' ' * script.startswith('(')}{script})" if script else ""

    def _line_end(self) -> str:
        tail = "".join(self.written[self.line_start :]).rstrip()[-6:]
        ends_pipeline = self.piped and not _LINE_GOES_ON.search(tail)
        self.piped = self.piped and (not tail or tail.endswith(("|", "&&")))
        self.line_start = len(self.written)
        for number, opener in self.awaited:
            self.heredocs[number] = self._lift(opener)
        self.awaited.clear()
        return " ;\n " if ends_pipeline else "\n "

    def _lift(self, opener: str) -> Heredoc:
        strips_tabs = opener.startswith("<<-")
        spelled = opener[3 if strips_tabs else 2 :].strip()
        delimiter = _QUOTING.sub("", spelled)
        indent = "\t*" if strips_tabs else ""
        closer = r"(?=\)|$)" if self.open[-1] == "$(" else "$"
        end = re.compile(f"^{indent}{re.escape(delimiter)}{closer}\n?", re.MULTILINE).search(self.text, self.at)
        body = self.text[self.at : end.start() if end else None]
        self.at = end.end() if end else len(self.text)
        if strips_tabs:
            body = "\n".join(line.lstrip("\t") for line in body.split("\n"))
        return Heredoc(body, expands=delimiter == spelled)
