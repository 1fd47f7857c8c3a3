"""Finds the tests that a change skipped, deleted or stripped of assertions, from indentation and patterns alone."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import StrEnum, auto

from batonpass.engine.patterns import regex
from batonpass.engine.values import evolve, frozen

_SOURCE = regex(r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|cs|rb|php|c|cc|cpp|cxx|h|hpp)$")
_TEST_PATH = regex(
    r"(?i:(^|[/._-])((conf|unit)?tests?|specs?|e2e|cy)[/._-])|(Tests?|Spec|IT)[/.]"
    r"|(^|/)(Test[A-Z]|(jest|vitest)\.setup)"
)
_QUOTED = r""""(?:\\.|[^"\\\n])*+"?|(?<!\\)'(?:\\.|[^'\\\n])*+'"""
_HASH_TEXT = regex(rf"""(?P<note>#.*|^=begin(?s:.*?)(^=end|\Z))|(?P<q>\"\"\"|''')(?s:.*?)((?P=q)|\Z)|{_QUOTED}""", re.M)
_SLASH_TEXT = regex(
    r"(?P<note>//(?!go:build).*|(?<![^\s({])/\*(?s:.*?)(\*/|\Z)|^#if 0(?s:.*?)(^#endif|\Z)|^[ \t]*#(?![\[!]).*)"
    rf"""|\\.|r#+"(?s:.*?)("#|\Z)|(?P<q>\"\"\"|`)(?s:\\.|.)*?((?P=q)|\Z)|"\\\n(?s:\\.|[^"])*+"?|{_QUOTED}""",
    re.M,
)
_STRING = regex(rf"{_QUOTED}|`[^`\n]*`")
_MARK = regex(r"(@\w|#\[|\[[A-Z])(?!.*[\w)\]] (void|fun|fn|function|Task|class) )")
_TEST_MARK = regex(r"@\w*Test\b|#\[(\w+::)*(rs)?test(_case)?\b|\[\w*(Fact|Theory|Test|TestMethod|TestCase)\b")
_TEST_CALL = regex(
    r"([xf]?(it|test|specify|scenario)|Deno\.test)(\.(?!describe|before|after|use|step|extend)\w+)*"
    r"""(?:\.(each|for|\w+If)\b(?s:.*?)[)`]\(\s*|\(\s*| )(?P<q>["'`])(?P<name>.*?)(?P=q)(?!\s*\]| *\) *\.to)"""
    r"|(\w*TEST(_[FP]|_CASE\w*)?|SCENARIO|\w*test!)\s*\((?P<macro>[^)|\n]*)|it \{(?P<short>.*)"
)
_DEFINED = regex(
    r"\b(?:def|fn|fun|function|func(?: \([^()]*\))?|void|Task) (`[^`]*`|\$?\w+)"
    r"|^(?:(?:export|const|let|var) )*(\w+) =[^=]|^(?:private|public|protected|static) [^(=]*? (\w+)\("
)
_TEST_NAME = regex(r"test|(Test(?!Main)|Fuzz)")
_NEVER_BY_NAME = (".rs", ".cs", "js", "ts", "sx", ".c", ".cc", ".cpp")
_FOR_ALL = regex(r"(?i)set_?up|before|pytest_|pytestmark|collect_ignore|__test__|TestMain")
_SKIP = regex(
    r"\b(mark\.|pytest\.|unittest\.)(skip|xfail|importorskip|expectedFailure)|@(\w*(skip|xfail)|expectedFailure)"
    r"|\b[sS]kipTest\b|\bcollect_ignore|\bpytest_(ignore_collect|deselected)|\b__test__ = False|^\s*items\[:\] ="
    r"|\b(it|test|describe|suite|context|this|t|ctx)(\.\w+)?\.(skip|skipIf|runIf|todo|fixme|fails?|failing)\b"
    r"|^\s*(x(it|test|describe|context|specify)\b|(skip|pending)($|[( ]\"| if | unless ))"
    r"|^\s*(it|test|describe|context)[( ]\"\",[ {]+:?(skip|todo|pending)\b(?!: false)"
    r"|\b(t|b|T\(\))\.Skip(f|Now)?\(|go:build ignore|#\[(ignore|cfg_attr\(.{0,80}\bignore|cfg\((any\(\)|false))"
    r"|@(Disabled|Ignore|EnabledIf|EnabledOn)|\bassume(True|False|That)\(|@Test\(.{0,80}\benabled = false"
    r"|\bSkip *= *\"\"|^\s*\[(.{0,80}, *)?(Ignore|Explicit)\b"
    r"|\bAssert\.(Ignore|Inconclusive|Skip)|\bmarkTest(Skipped|Incomplete)|->skip\(|\b(GTEST_)?SKIP\(|\bDISABLED_"
)
_CONDITION = regex(
    r"(?i:\b(if|unless|else|except|catch|rescue)\b|skip_?(if|unless))|importorskip|runIf|assume|cfg_attr"
    r"|abled(If|On|For)|xfail\((?!\"|reason|strict|\)|$)|\bskip(: |\()(?!true|reason)[!\w]"
)
_ONLY = regex(r"^[ \t]*((it|test|describe|suite|context)(\.\w+)?\.only\b|f(it|describe|context)[( ]['\"`])", re.M)
_RETURN = regex(r"(^|\bif\b.{0,120}[ :])return( None| nil| Ok\(\(\)\))?;?( *\})?$|^return (if|unless) ")
_ASSERTION = regex(
    r"(?i:\b_?(assert|refute|expect(?!ed)|verify)\w*|\b(check|require)\w*[.(!]|\.(should|must|wont))|\.(raises|warns)\(|\bfail\("
    r"|\b[tb]\.(Error|Fatal|Fail|is|equal|deepEqual|ok|true|throws)|\b(eq\w*|panic)!|should_panic|\bis_expected"
)
_CONSTANT = r"""(?i:true|false|\d+|"[^"\n]{0,200}"|'[^'\n]{0,200}')"""
_ALWAYS_TRUE = regex(
    r"\bassert (True|1|not False|(?P<a>\w+) == (?P=a)|.{0,200} or True)(,.*)?$"
    rf"|\bexpect\({_CONSTANT}\)\.(to\w*|to be|to eq)[( ]{_CONSTANT}?\)?"
    rf"|(?i:\b(assert|expect|check|require)[._]?(true|false|ok|eq|equals?|same)?!?)"
    rf"\((t, )?(?i:true|false|1)(, {_CONSTANT}){{0,2}}\)|\bassert true$",
    re.M,
)
_WORD = regex(r"\w+")
_CALL = regex(r"\b(?!print|[Ll]ogf?\b)\w++(?=!?\()|\bfor\b")


class Weakness(StrEnum):
    SKIPPED = auto()
    DELETED = auto()
    STRIPPED = auto()


@frozen
class Weakened:
    path: str
    how: Weakness
    tests: tuple[str, ...]  # Empty where no name is known, as for a skip in a conftest.py.


@frozen(eq=False)
class _Part:
    """A test, a helper, or (with no name) any other statement."""

    path: str
    name: str
    is_test: bool
    words: Counter[str]
    calls: frozenset[str]
    assertions: int
    skips: tuple[bool, ...]  # For each skip that applies, whether it has no condition.


# What two tests must share to be taken for one, and how alike their words must be; the surest comes first.
_PAIRED_BY: tuple[tuple[Callable[[_Part], object], float], ...] = (
    (lambda test: (test.path, test.name, *test.words), 0),
    (lambda test: (test.path, test.name), 0),
    (lambda test: tuple(test.words), 0),
    (lambda test: test.name, 0.3),
    (lambda test: test.path, 0.75),
)


def is_test_file(path: str) -> bool:
    return path.endswith(".rs") or bool(_SOURCE.search(path) and _TEST_PATH.search(path))


def _code(path: str, text: str) -> str:
    """The text without comments and assertions that cannot fail, and with each string on one line."""

    def flatten(found: re.Match[str]) -> str:
        if found["note"]:
            return "@Test" if found[0].startswith("/**") and "@test" in found[0] else ""
        return f'"{" ".join(_WORD.findall(found[0]))}"' if "\n" in found[0] else found[0]

    if path.endswith(".rs") and not _TEST_PATH.search(path):
        text = "".join(
            re.split(r"(?m)^(?=[ \t]*+#\[(?:cfg\(.{0,40}\btest\b.*\s*+(?:pub )?mod |(?:\w+::|rs)?test))", text)[1:]
        )
    lexer = _HASH_TEXT if path.endswith((".py", ".rb")) else _SLASH_TEXT
    return _ALWAYS_TRUE.sub("", lexer.sub(flatten, "\n".join(text.splitlines())))


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _statements(lines: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Each outermost statement's decorators, and its own lines."""
    groups: list[list[str]] = []
    for line in lines:
        deeper = _depth(line) - _depth(groups[-1][0]) if groups else -1
        if deeper > 0 or (deeper == 0 and re.match(r"\s*([)\]{}]|end\b)", line)):
            groups[-1].append(line)
        else:
            groups.append([line])
    marks: list[str] = []
    for group in groups:
        if _MARK.match(group[0].lstrip()):
            marks += group
        else:
            yield marks, group
            marks = []


def _skips(lines: list[str], is_test: bool = False) -> tuple[bool, ...]:
    """For each skip in these lines, whether it has no condition. A test's early `return` is a skip."""
    found = []
    asserts = [at for at, line in enumerate(lines) if is_test and at and _ASSERTION.search(line)] or [0]
    body = min(sorted(set(map(_depth, lines)))[1:], default=0)
    for at, line in enumerate(lines):
        returns = at < asserts[-1] and _RETURN.search(line.strip())
        if returns or _SKIP.search(line):
            above = (text for text in reversed(lines[max(at - 4, 0) : at]) if text.strip() != "{")
            opener = next((text for text in above if _depth(text) < _depth(line)), "")
            guarded = _CONDITION.search(opener + line) and not re.search(r"(?i)if ?\(?true\b", opener + line)
            if not returns or _depth(line) == body or (guarded and at < asserts[0] and _depth(opener) == body):
                found.append(not guarded)
    return tuple(found)


def _parts(path: str, lines: list[str], levels: int = 12) -> list[_Part]:
    parts, shared = list[_Part](), list[bool]()
    for marks, own in _statements(lines):
        head, text = own[0].strip()[:400], "\n".join(marks + own)
        bare = _STRING.sub('""', text)
        bare_lines = bare.split("\n")
        call, defined = _TEST_CALL.match("\n".join(own).lstrip()), _DEFINED.search(head)
        name = next(filter(None, defined.groups())) if defined else ""
        marked = " ".join([*marks, head])
        by_name = _TEST_NAME.match(name) and "fixture" not in " ".join(marks) and not path.endswith(_NEVER_BY_NAME)
        is_test = bool(call or (defined and not defined[2] and (by_name or _TEST_MARK.search(marked))))
        if head[0] in "\"'" or (not is_test and "Override" in marked and not _FOR_ALL.match(name)):
            continue  # A bare string, or a stub's method, whose name says nothing about who uses it.
        if not is_test and not name and levels:
            inner = _parts(path, own[1:], levels - 1)
            if any(part.is_test for part in inner) or re.search(r"\b(class|module|namespace|mod) ", head):
                outer = _skips(bare_lines[: len(marks) + 1])
                parts += [evolve(part, skips=part.skips + outer) if part.is_test else part for part in inner]
                continue
        if call:
            name = call["name"] or (call["macro"] or call["short"] or "").strip(' ",')
        skips = () if head.startswith(("import ", "from ", "use ")) else _skips(bare_lines, is_test)
        if not is_test and (not name or _FOR_ALL.match(name) or re.search("autouse|@Before|SetUp", marked)):
            shared += skips
        body = "\n".join(bare_lines[: len(marks)] + bare_lines[len(marks) + (len(own) > 1) :])
        words = Counter(_WORD.findall(text.replace(name, "", 1)))
        calls = frozenset(_CALL.findall(body)) - {name}
        parts.append(_Part(path, name, is_test, words, calls, len(_ASSERTION.findall(body)), skips))
    return [evolve(part, skips=(*part.skips, *shared)) if part.is_test else part for part in parts]


def _read(files: Mapping[str, str]) -> list[_Part]:
    """The files' parts; a test also has the assertions and skips of the helpers that it uses."""
    parts = [
        part
        for path, text in files.items()
        for part in _parts(path, [*filter(str.strip, _code(path, text).split("\n"))])
    ]
    anywhere = {part.name: part for part in parts if not part.is_test}
    nearby = {(part.path, part.name): part for part in parts if not part.is_test}

    def with_helpers(test: _Part) -> _Part:
        used = [test]
        for part in used:
            found = (nearby.get((part.path, word), anywhere.get(word)) for word in part.words)
            used += [helper for helper in found if helper and helper not in used]
        skips = tuple(skip for part in used for skip in part.skips)
        calls = test.calls.union(*(part.calls for part in used))
        return evolve(test, assertions=sum(part.assertions for part in used), skips=skips, calls=calls)

    return [with_helpers(part) if part.is_test else part for part in parts]


def _likeness(old: _Part, new: _Part) -> float:
    return 2 * (old.words & new.words).total() / (old.words.total() + new.words.total() or 1)


def _pair(before: list[_Part], after: list[_Part]) -> dict[_Part, _Part]:
    """What each test became: one of the same name or the same words, else one much like it."""
    pairs: dict[_Part, _Part] = {}
    for key, least in _PAIRED_BY:
        taken, free = set(pairs.values()), dict[object, list[_Part]]()
        for new in after:
            if new not in taken:
                free.setdefault(key(new), []).append(new)
        for old in before:
            if old not in pairs and (same := free.get(key(old))):
                best = max(same[:50], key=lambda new: _likeness(old, new))
                if _likeness(old, best) >= least:
                    pairs[old] = best
                    same.remove(best)
    return pairs


def _helper_words(parts: list[_Part]) -> Counter[str]:
    """The words outside the tests, without those of helpers that nothing uses."""
    used = {"", *(word for part in parts for word in part.words)}
    return Counter(word for part in parts if not part.is_test and part.name in used for word in part.words.elements())


def weakened(before: Mapping[str, str], after: Mapping[str, str]) -> list[Weakened]:
    """Both arguments map each changed test file to its text, and leave out a file that does not exist."""
    old_parts, new_parts = _read(before), _read(after)
    old_tests, new_tests = ([part for part in parts if part.is_test] for parts in (old_parts, new_parts))
    pairs = _pair(old_tests, new_tests)
    origins = {new: old for old, new in pairs.items()}
    gained = set(_helper_words(new_parts) - _helper_words(old_parts))
    for new in new_tests:
        gained.update(new.words - origins[new].words if new in origins else new.words)
    spread = Counter(word for test in old_tests for word in test.words)

    def moved(words: Iterable[str]) -> bool:
        """Whether most of these words turn up in what the change added. Those that few tests had count most."""
        return sum((1 if word in gained else -1) / spread[word] for word in words) > 0

    found = [(old.path, Weakness.DELETED, old.name) for old in old_tests if old not in pairs and not moved(old.words)]
    for new in new_tests:
        old = origins.get(new)
        if sum(new.skips) > sum(old.skips if old else ()) or (old and len(new.skips) > len(old.skips)):
            found.append((new.path, Weakness.SKIPPED, new.name))
        elif old and new.assertions < old.assertions and new.calls <= old.calls:
            lost = [word for word in old.words - new.words if not _ASSERTION.match(word)]
            if not new.assertions or (not moved(lost) and (lost or new.words == old.words)):
                found.append((new.path, Weakness.STRIPPED, new.name))
    found += _in_shared_code(old_parts, new_parts)
    was, now = (Counter({p: len(_ONLY.findall(_code(p, t))) for p, t in files.items()}) for files in (before, after))
    found += [(path, Weakness.SKIPPED, "") for path in now - was if now.total() > was.total()]
    names: dict[tuple[str, Weakness], dict[str, None]] = {}
    for path, how, name in found:
        names.setdefault((path, how), {})[name] = None
    return [Weakened(path, how, tuple(filter(None, tests))) for (path, how), tests in sorted(names.items())]


def _in_shared_code(before: list[_Part], after: list[_Part]) -> Iterator[tuple[str, Weakness, str]]:
    """A file with no tests of its own, such as a conftest.py, can weaken tests in files that did not change."""
    with_tests = {part.path for part in after if part.is_test}
    known = {(part.path, part.name): part for part in before}
    unchanged = {(part.name, *part.words.items()) for part in before}
    for new in (part for part in after if part.path not in with_tests):
        if (new.name, *new.words.items()) in unchanged:
            continue
        old = known.get((new.path, new.name)) if new.name else None
        if not new.name or _FOR_ALL.match(new.name) or "autouse" in new.words:
            if new.skips:
                yield new.path, Weakness.SKIPPED, ""
        elif old and len(new.skips) > len(old.skips):
            yield new.path, Weakness.SKIPPED, ""
        elif old and old.assertions and not new.assertions and new.calls <= old.calls:
            yield new.path, Weakness.STRIPPED, ""
