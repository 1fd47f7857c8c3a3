"""The parts of a contract that the user spelled out: "范围：…", "Constraints: …". Values stay as typed."""

import re
from collections.abc import Iterator
from itertools import filterfalse, takewhile, zip_longest

from batonpass.analysis.intent.text import HAN, any_of, fold, without_code_blocks
from batonpass.engine.values import frozen

_BULLET = r"[ \t]*(?:[-*+] |[•·]|\d{1,2}[.)] |\d{1,2}、)[ \t]*"
_LABEL = r"""(?imx)
    (?: ^ | (?<=[,，;；。.!！(（|]) | (?<=[ \t])(?=[^\x00-\x7f]|(?-i:[A-Z])) )
    [ \t]{0,8} (?:[-*+•\#]{1,4}[ ]|\d[.)、][ ]?)? [*【]{0,2}
    (?: (?P<scope> (?:修改|改动|可改)?[范範][围圍] | (?<!of[ ])scope )
      | (?P<constraints> [约約]束(?:条件|條件)? | constraints? )
      | (?P<acceptance> [验驗]收(?:标准|標準|条件|條件)? | acceptance(?:[ ]criteria)? )
      | (?P<other> 目标|目標|优先级|優先級|停止条件|goal|priority|stop[ ]condition ) )
    [*】]{0,2} [ \t]? [:：] \*{0,2}"""
_VALUE = r"[ \t]*[:：]?[ \t]*([^\n]{1,400})"
_NEW_SCOPE = (
    r"(?i)(?:[范範][围圍](?:[换換改][成为為到]|(?:缩小|限定|限制)[到为在])"
    rf"|\b(?:change|set|limit|narrow|restrict|switch) (?:the )?scope to\b){_VALUE}"
)
_ADDED_SCOPE = rf"(?i)[范範][围圍][里再]?(?:加上|增加|加入){_VALUE}|\badd ([^\n]{{1,200}}?) to (?:the )?scope\b"
_NOT_ASKED = r"(?i)(?:不要|不用|[别別]|为什么|n['’]t|not|never|did you) ?把?$"
_USUAL = "src|lib|app|apps|api|docs?|tests?|scripts|packages|examples|config"
_PLACEHOLDER = r"[<‹＜〈⟨][^<‹＜〈⟨>›＞〉⟩]*+[>›＞〉⟩]"
# A blank that was filled in between its brackets: it holds a file name or a usual folder, and is no example.
_FILLED = rf"(?ai)[<‹＜〈⟨](?![^>›＞〉⟩]*(?:e\.g|such as|如))(?=[^>›＞〉⟩]*(?:\w\.[a-z]{{1,5}}\b|\b(?:{_USUAL})/))"
_NOTE = r"[\[(（【][^\[(（【\])）】]*+[\])）】]"
_NOTHING = {"", "无", "無", "没有", "none", "n/a", "-", "...", "......"}  # Folded, so "…" is among them.

_PATH_ENDS = r"。|(?<![ .])\.(?:\s|$)|[!！?？](?:\s|$)| \(|（|" + any_of("""
    不要|不[动改含碰包]|别[动改碰]|除了|然后|其[他它余]|再确认
    |(?<= )(?:but|except|not|don'?t|do not|then|excluding|nothing)(?= )""")
_PATH_GAP = r",(?![^{}]*})|[，、;；|]| (?:and|&|\+) |(?<=[ -~])(?:和|与|以及|及)|(?:和|与|以及|及)(?=[ -~])"
_AROUND_A_PATH = (
    r"(?i)^(?:(?:只能?|仅限?)(?:修改|改|动)?|(?:only|just|the|and|under|everything (?:in|under)) )+"
    r"|(?:(?<=[ -~])(?:目录|目錄|文件夹|文件)[下里内]?(?:的所有文件|的文件)?|(?<=[ -~])[下里内]|吧"
    r"| (?:only|folders?|director(?:y|ies)|dir|please))+$"
)
_A_REMARK = r"(?i)^[^/\\.]*(?:[我你请把了]|做完|谢谢|即可|就[行好]|\b(?:i|me|you|it|thanks|please)\b)[^/\\.]*$"
_EVERYTHING = (
    r"(?i)(?:整个|全)(?:项目|仓库|工作区)|全部|(?:whole|entire) (?:project|repo|repository|workspace)|everything"
)
_QUOTED = r"[`\"“「']([^`\"“”「」']+)[`\"”」']"
_LONGEST_LINE = 2000


@frozen
class Labelled:
    scope: tuple[str, ...]
    scope_added: tuple[str, ...]
    constraints: tuple[str, ...]
    acceptance: tuple[str, ...]


def read_labels(text: str) -> Labelled:
    text = without_code_blocks(text).replace("\r\n", "\n").lstrip("\ufeff")
    values: dict[str | None, list[str]] = {"scope": [], "constraints": [], "acceptance": [], "other": []}
    labels = list(re.finditer(_LABEL, text))
    for label, following in zip_longest(labels, labels[1:]):
        section = text[label.end() : following.start() if following else None]
        values[label.lastgroup] += map(_unbracketed, _lines(section))
    return Labelled(
        scope=_paths(values["scope"]) or _paths(_asked_for(_NEW_SCOPE, text)),
        scope_added=_paths(_asked_for(_ADDED_SCOPE, text)),
        constraints=_items(values["constraints"]),
        acceptance=_items(values["acceptance"]),
    )


def _asked_for(change: str, text: str) -> list[str]:
    """The values of a change that is worded as a sentence."""
    return [
        re.split(r"[,，;；、] ?(?:[约約]束|[验驗]收)", found[found.lastindex or 0])[0]
        for found in re.finditer(change, text)
        if not re.search(_NOT_ASKED, text[max(0, found.start() - 12) : found.start()])
    ]


def _lines(section: str) -> list[str]:
    """The value on the label's own line or, if that is blank, the list or the line below it."""
    first, *below = section.split("\n")
    if first.strip():
        return [first]
    below = [line for line in below if line.strip()]
    bullets = takewhile(lambda line: re.match(_BULLET, line), below)
    return [re.sub(_BULLET, "", line, count=1) for line in bullets] or below[:1]


def _unbracketed(line: str) -> str:
    value = line.strip()
    return value[1:-1] if re.fullmatch(_PLACEHOLDER, value) and re.match(_FILLED, value) else line


def _is_unfilled(value: str) -> bool:
    """It is a template's blank, such as "<files> [optional]". Among other words, "<div>" is the user's own."""
    rest, blanks = re.subn(_PLACEHOLDER, "", value)
    return blanks > 0 and not re.search(r"\w", re.sub(_NOTE, "", rest))


def _without_placeholders(paths: str) -> str:
    """Within a path, as in "src/<module>", one stands for any name."""
    within = rf"(?a)([/\\][\w.-]*){_PLACEHOLDER}|{_PLACEHOLDER}(?=[/\\]|\.\w)"
    return re.sub(_PLACEHOLDER, "", re.sub(within, r"\1*", paths))


def _items(lines: list[str]) -> tuple[str, ...]:
    # A half-width semicolon may be part of a command.
    parts = (part.strip(" \t,，;。|") for line in filterfalse(_is_unfilled, lines) for part in line.split("；"))
    items = (re.sub(r"(?<=[\w`])\.$", "", part) for part in filterfalse(_is_unfilled, parts))
    return tuple(dict.fromkeys(item for item in items if fold(item) not in _NOTHING))


def _paths(lines: list[str]) -> tuple[str, ...]:
    filled = (_without_placeholders(line[:_LONGEST_LINE]) for line in filterfalse(_is_unfilled, lines))
    paths = (path for line in filled for path in _paths_in(line))
    return tuple(dict.fromkeys(path for path in paths if fold(path) not in _NOTHING))


def _paths_in(line: str) -> Iterator[str]:
    for position, part in enumerate(re.split(_PATH_GAP, re.split(_PATH_ENDS, f" {line}")[0])):
        item = re.sub(_AROUND_A_PATH, "", part.strip()).strip(" \t）")
        if position and re.search(_A_REMARK, item):
            return
        if quoted := re.findall(_QUOTED, item):
            yield from quoted
        elif re.fullmatch(_EVERYTHING, item):
            yield "."
        elif _is_a_list(item):
            yield from item.split()
        else:
            yield item


def _is_a_list(item: str) -> bool:
    """Tells "src tests" and "src/a.py src/b.py" from "My Documents/notes" and "login module code"."""
    return all(re.search(rf"[/\\*]|\.[^\W{HAN}]|^(?:{_USUAL})$", word) for word in item.split())
