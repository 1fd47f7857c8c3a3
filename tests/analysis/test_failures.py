import pytest
from hypothesis import given
from hypothesis import strategies as st

from batonpass.analysis.failures import is_broken_search, signature_of


def python(error, function="read", line=3, before=""):
    return f'{before}Traceback (most recent call last):\n  File "a.py", line {line}, in {function}\n    go()\n{error}'


def pytest_run(failed, passed, seconds, message="assert 3 == 4"):
    tally = f"== {failed} failed, {passed} passed in {seconds}s =="
    return f"E       {message}\n\ntests/a.py:{passed}: AssertionError\n{tally}"


SAME = {
    "line number": (python("KeyError: 'id'"), python("KeyError: 'id'", line=90)),
    "earlier output": (python("KeyError: 'id'"), python("KeyError: 'id'", before="debug: no error so far\n")),
    "address": (python("TypeError: <Row at 0x7f3a2c10>"), python("TypeError: <Row at 0x55d0ffee>")),
    "temp name": (python("OSError: /tmp/tmpa1_x/out.csv"), python("OSError: /tmp/tmpzz9q/out.csv")),
    "windows temp": (r"error: C:\Users\a\AppData\Local\Temp\x1\f", r"error: C:\Users\a\AppData\Local\Temp\y7\f"),
    "time": ("2026-01-02T10:00:01Z ERROR no route", "2026-01-03T11:30:59Z ERROR no route"),
    "duration and passes": (pytest_run(2, 5, 0.31), pytest_run(2, 6, 12.5)),
    "compiler position": ("a.c:10:3: error: no member 'x'", "a.c:14:9: error: no member 'x'"),
    "typescript position": ("a.ts(3,1): error TS2304: no 'x'", "a.ts(8,4): error TS2304: no 'x'"),
    "node": ("TypeError: x is null\n    at f (a.js:1:2)", "TypeError: x is null\n    at f (a.js:7:9)\n    at g (b.js)"),
    "go": ("--- FAIL: TestRead (0.00s)\nFAIL\tpkg\t0.01s", "--- FAIL: TestRead (0.20s)\nFAIL\tpkg\t0.31s"),
    "colour and line ends": ("\x1b[31merror: no route\x1b[0m\r\n", "error: no route"),
    "request id": ("error 9b2f6a1e-0c1d-4e2f-8a3b-5c6d7e8f9a0b", "error 11111111-2222-4333-8444-555555555555"),
    "chinese": ("错误：第 3 行缺少字段，耗时 2 秒", "错误：第 18 行缺少字段，耗时 5 秒"),
    "chinese time": ("2026年1月2日 10时01分02秒 错误：超时", "2026年1月3日 11时30分59秒 错误：超时"),
    "address before 失败": ("错误：读取 0x7ffe12 失败", "错误：读取 0x7aaa99 失败"),
    "short address": ("OSError: <Row at 0x7f1>", "OSError: <Row at 0x5a2>"),
    "temp script": tuple(python("KeyError: 'id'").replace("a.py", f"/tmp/run_{name}.py") for name in ("a81", "7zq")),
    "folder": tuple(python("KeyError: 'id'").replace("a.py", f"{folder}/src/a.py") for folder in ("/one", "/two")),
    "outer frame": tuple(python('  File "b.py", line 1, in f\nKeyError: 1', name) for name in "fg"),
    "order": ("FAILED a.py::one\nFAILED a.py::two", "FAILED a.py::two\nFAILED a.py::one"),
    "ruler and blanks": ("=== error:  no route ---", "_ error: no route ="),
    "output after an exception": ("KeyError: 'id'\nbye", "KeyError: 'id'\nso long"),
    "output after a traceback": (python("Stop\nbye"), python("Stop\nso long")),
    "output after pytest's bare exception": ("a\nE   KeyError", "b\nE   KeyError"),
    "output after the message": ("OSError:\nfull\nbye", "OSError:\nfull\nso long"),
    "a frame far below": tuple("Error: no\n" + "text\n" * 6 + f"  at {name} (a.js)" for name in "fg"),
    "a frame above": ("at f (a.js)\nError: no", "at g (a.js)\nError: no"),
    "warnings": ("warning: unknown a\nerror: no", "warning: unknown b\nerror: no"),
    "quoted source": ("  3 | fail(a)\nerror: no", "  3 | fail(b)\nerror: no"),
    "long before the end": ("a\n" + "text\n" * 6, "b\n" + "text\n" * 6),
    "many errors ago": tuple(f"{name}Error: no\n" + "OSError: no\n" * 60 for name in "AB"),
}
DIFFERENT = {
    "chinese count": ("失败 5 个，通过 3 个\n错误：缺少字段\n", "失败 2 个，通过 6 个\n错误：缺少字段\n"),
    "error": (python("KeyError: 'id'"), python("KeyError: 'name'")),
    "top of the stack": (python("KeyError: 'id'"), python("KeyError: 'id'", function="write")),
    "node frame": ("TypeError: x is null\n    at f (a.js:1:2)", "TypeError: x is null\n    at g (b.js:1:2)"),
    "fewer failing": (pytest_run(4, 5, 1), pytest_run(2, 7, 1)),
    "unittest count": (python("OSError: x\nFAILED (errors=6)"), python("OSError: x\nFAILED (errors=2)")),
    "jest count": ("Error: no\nTests: 3 failed, 9 total", "Error: no\nTests: 1 failed, 9 total"),
    "junit count": (
        "Error: no\nTests run: 9, Failures: 3, Errors: 0",
        "Error: no\nTests run: 9, Failures: 1, Errors: 0",
    ),
    "value": (pytest_run(1, 5, 1), pytest_run(1, 5, 1, "assert 2 == 4")),
    "status": ("error: HTTP 404", "error: HTTP 500"),
    "behind a generic line": ("rows: 3 of 9\nmake: *** [all] Error 1", "rows: 8 of 9\nmake: *** [all] Error 1"),
    "file": (python("KeyError: 'id'"), python("KeyError: 'id'").replace("a.py", "b.py")),
    "exception with a plain name": (python("Stop: a\n" + "text\n" * 6), python("Stop: b\n" + "text\n" * 6)),
    "first of two tracebacks": tuple(python("OSError: x", before=python("KeyError: 1\n", name)) for name in "fg"),
    "indented exception": tuple(f"  KeyError: {name}\nfatal: no" for name in "ab"),
    "pytest frame": ("E   assert 0\na.py:3: AssertionError", "E   assert 0\nb.py:3: AssertionError"),
    "a frame a little below": tuple("Error: no\n" + "text\n" * 5 + f"  at {name} (a.js)" for name in "fg"),
    "message on the next line": ("first\nOSError:\nfull", "first\nOSError:\nlocked"),
    "statement above a bare exception": (python("AssertionError"), python("AssertionError").replace("go()", "no()")),
    "bare exception": (python("KeyError"), python("ValueError")),
    "failing test": ("Error: no\n  --- FAIL: TestA", "Error: no\n  --- FAIL: TestB"),
    "a number or none": ("error: no line 3", "error: no"),
    "near the end": ("a\n" + "text\n" * 5, "b\n" + "text\n" * 5),
    "spaces between words": ("error: no a b", "error: no ab"),
}


@pytest.mark.parametrize("case", SAME)
def test_same(case):
    first, second = map(signature_of, SAME[case])
    assert first.key and first.key == second.key


@pytest.mark.parametrize("case", DIFFERENT)
def test_different(case):
    first, second = map(signature_of, DIFFERENT[case])
    assert first.key != second.key


@pytest.mark.parametrize("output", ["", " \n", "Exit code 1", "Error: Process exited with code 2"])
def test_an_exit_status_alone_is_no_output(output):
    assert not signature_of(output).key


@pytest.mark.parametrize(
    ("output", "summary"),
    [
        (python("KeyError: 'id'\ncleaning up"), "KeyError: 'id'"),
        (pytest_run(2, 5, 1), "assert 3 == 4 (2 failed)"),
        ("KeyError: a\nOSError: b\n  TypeError: c  ", "TypeError: c"),
        ("OSError:\nthe disk is full", "OSError:"),
        (python("AssertionError"), "AssertionError"),
        ("OSError: 3 errors", "OSError: 3 errors"),
        ("error: no\n3 failed\n2 failed\n1 failed, 4 passed, 2 errors", "error: no (1 failed, 2 errors)"),
        ("2 failed, 1 passed", "2 failed, 1 passed"),
        ("cannot open a\nFatal: b\nerror: c", "Fatal: b"),
        ("cannot open a\ncannot open b\ndone", "cannot open a"),
        ("Build failed\ncannot open a", "cannot open a"),
        ("one\ntwo\nthree", "three"),
        ("\x1b[31mno\x1b[0m", "no"),
    ],
)
def test_the_summary_names_the_error(output, summary):
    assert signature_of(output).summary == summary


def test_the_summary_hides_secrets():
    assert "hunter2" not in signature_of("error: cannot reach postgres://me:hunter2@db/app").summary


def test_a_search_that_finds_nothing_is_not_broken():
    assert is_broken_search(signature_of("Directory lib not found"))
    assert not any(is_broken_search(signature_of(text)) for text in ("", "No files found", "No matches in path x"))
    assert not is_broken_search(signature_of("No such file matches")) and not is_broken_search(None)


@given(st.text(alphabet='E Error:\n"File,line1at(.)x', max_size=200) | st.text(max_size=200))
def test_any_output_has_a_short_summary_of_one_line(output):
    summary = signature_of(output).summary
    assert len(summary) <= 200 and "\n" not in summary
