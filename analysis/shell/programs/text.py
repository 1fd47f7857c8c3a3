"""sed and awk, whose little languages can write files and run commands."""

import re

from batonpass.analysis.shell.call import Invocation, read_options, table
from batonpass.analysis.shell.quoting import literal
from batonpass.analysis.shell.unknown import filled, is_known
from batonpass.engine.patterns import regex

_BRACKETS = r"\[\^?\]?(?:\[:\w+:\]|[^\]\n]){0,200}+\]"
_SED_COMMAND = regex(
    rf"""
      [\s;{{}}!,$~+\dIM]+ | /(?:\\.|{_BRACKETS}|[^/\\])*+/ | \\(?P<edge>.)(?:\\.|(?!(?P=edge)).)*+(?P=edge)
    | [aic](?:\\.|[^\n])*+ | [\#rR][^\n]* | [:btT][^\n;]* | [=dDFgGhHlnNpPqQxz]
    | [sy](?P<cut>[^\n\\])(?:\\.|{_BRACKETS}|(?!(?P=cut)).)*+(?P=cut)(?:\\.|(?!(?P=cut)).)*+(?P=cut)[gpiImM\d]*
    | [wW][ \t]*(?P<file>[^\n]+)
    """,
    re.VERBOSE | re.DOTALL,
)
_AWK_DATA = regex(r'"(?:\\.|[^"\\\n])*+"?|(?:^|(?<=[(,~!&|{};\n]))[ \t]*+/(?:\\.|[^/\\\n])*+/?|#[^\n]*')
_AWK_TOKEN = regex(
    r'\bprintf?\b|\bsystem\b|@\w|(?:\|\||&&|[,\\])\s*|>=|>>?[ \t]*(?:"(\d+)"(?=[ \t]*(?:[;})\n]|$)))?|[|();{}\n]'
)


def _sed(call: Invocation) -> None:
    options = read_options(call.args, "-e -f -l --expression --file", glued="-i -I")
    suffixes = [value for name, value in options.given if name in ("-i", "-I") or name.startswith("--i")]
    scripts, files = options.values("-e --expression"), options.operands
    if options.has("-f --file"):
        call.effects.run()
    elif not scripts:
        if suffixes and files and files[0][:1] in ("", "."):  # BSD's `-i ''` and `-i .bak`; no script starts so.
            files = files[1:]
        scripts, files = files[:1], files[1:]
    _judge_sed_script(call, "\n".join(scripts))
    files = [literal(file) for file in files]
    if suffixes:
        call.effects.edit(files, call.cwd, follow=options.has("--follow-symlinks"))
        if not any(files):
            call.effects.run()
    else:
        call.effects.read(files, call.cwd)


def _judge_sed_script(call: Invocation, script: str) -> None:
    # A variable in a script is nearly always a line number or part of a pattern.
    text, at = filled(script, "1"), 0
    while command := _SED_COMMAND.match(text, at):
        if command["file"] and is_known(script):
            call.effects.write([command["file"]], call.cwd)
        elif command["file"]:
            call.effects.write_somewhere()
        at = command.end()
    if at < len(text) or (text != script and not filled(script, "").strip()):  # `e`, or nothing that is understood
        call.effects.run()


def _awk(call: Invocation) -> None:
    options = read_options(call.args, "-F -v -f -e -i -l -E --file --source --include", in_order=True)
    scripts, files = options.values("-e --source"), options.operands
    if not scripts and not options.has("-f --file -E"):
        scripts, files = files[:1], files[1:]
    files = [file for file in files if "=" not in file]
    call.effects.read(files, call.cwd)
    if "inplace" in options.values("-i --include"):
        call.effects.edit(files, call.cwd, follow=False)
    elif options.has("-f --file -E -i --include -l --load -o -p -d --exec --profile --pretty-print --dump-variables"):
        call.effects.run()
    for script in scripts:
        if not is_known(script) and not filled(script, "").strip():
            call.effects.run()
        _judge_awk_program(call, script)


def _judge_awk_program(call: Invocation, program: str) -> None:
    data: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        data.append(found[0].strip('"'))
        return f'"{len(data) - 1}"'

    code = _AWK_DATA.sub(set_aside, program)
    depth, printing_at = 0, None  # Only in a `print`, and outside its brackets, is ">" a redirection.
    for token in _AWK_TOKEN.finditer(code):
        text = token[0]
        depth += (text == "(") - (text == ")")
        if text.startswith("print"):
            printing_at = depth
        elif text in (";", "{", "}", "\n"):
            printing_at = None
        elif text in ("system", "|") or text.startswith("@"):
            call.effects.run()
        elif text.startswith(">") and text != ">=" and printing_at == depth:
            if token[1]:
                call.effects.write([data[int(token[1])]], call.cwd, append=text.startswith(">>"))
            else:
                call.effects.write_somewhere()


PROGRAMS = table({"sed gsed": _sed, "awk gawk mawk nawk": _awk})
