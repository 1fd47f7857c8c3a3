import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batonpass.analysis import paths
from batonpass.analysis.paths import Place

POSIX = Place("/tmp/work", home="/home/me")
WINDOWS = Place("C:/Work", home="C:/Users/me", temp=("C:/Temp",))
seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("place", "path", "cwd", "located"),
    [
        (POSIX, "a/../b/", ".", "b"),
        (POSIX, "..", "src", "."),
        (POSIX, "a", "/tmp/work/src", "src/a"),
        (POSIX, "../workshop", ".", "/tmp/workshop"),
        (POSIX, "//tmp/work/a", ".", "a"),
        (POSIX, "~/a", "src", "/home/me/a"),
        (POSIX, "~$draft.docx", ".", "~$draft.docx"),
        (Place("/w"), "~/a/../b", ".", "~/b"),
        (WINDOWS, "c:\\work\\Src\\a", ".", "Src/a"),
        (WINDOWS, "/c/Work/a", ".", "a"),
        (WINDOWS, "/mnt/c/Work/a", ".", "a"),
        (WINDOWS, "a", "/cygdrive/c/work/src", "src/a"),
        (WINDOWS, "/tmp/a", ".", "C:/Temp/a"),
        (WINDOWS, "c:a", "src", "src/a"),
        (WINDOWS, "src.\\a.py. ", ".", "src/a.py"),
        (WINDOWS, "a.py::$DATA", ".", "a.py"),
        (WINDOWS, "\\\\.\\c:\\Work\\a", ".", "a"),
        (Place("//host/share/work"), "\\\\?\\UNC\\host\\share\\work\\a", ".", "a"),
        (POSIX, "a.", ".", "a."),
        (WINDOWS, "..\\..\\..", ".", "C:/"),
        (WINDOWS, "d:\\a", ".", "D:/a"),
        (WINDOWS, "d:X", ".", "d:X"),
        (WINDOWS, "d:/X/../Xa", ".", "D:/Xa"),
        (WINDOWS, "\\\\?\\C:\\Work\\a", ".", "a"),
        (WINDOWS, "a", "src\\b", "src/b/a"),
        (POSIX, "/c/a", ".", "/c/a"),
        (POSIX, "/TMP/work/a", ".", "/TMP/work/a"),
        (POSIX, "~", ".", "/home/me"),
        (POSIX, "//X/a", ".", "/X/a"),
        (Place("/w"), "~/a/..", ".", "~"),
        (Place("/w"), "~/../a", ".", "~/../a"),
        (Place("/w"), "~/X", ".", "~/X"),
        (Place("/"), "/a", ".", "a"),
        (Place("/wX"), "/wX/a", ".", "a"),
        (Place("//server/share"), "//server/share/a", ".", "a"),
        (Place("//server/share"), "//other/a", ".", "//other/a"),
    ],
)
def test_locate(place, path, cwd, located):
    assert place.locate(path, cwd) == located


def test_symlinks_are_followed_before_dots():
    place = Place("/w", resolve=lambda path: path.replace("/w/link", "/else/where"))
    assert place.locate("link/../a") == "/else/a"


@pytest.mark.parametrize(
    ("path", "located"),
    [("link", "link"), ("link/a", "/else/a"), ("link/", "/else"), ("link/.", "/else"), ("a/..", "."), ("~", "~")],
)
def test_without_following_only_the_last_name_stays_a_link(path, located):
    place = Place("/w", resolve=lambda path: path.replace("/w/link", "/else"))
    assert place.locate(path, follow=False) == located


def test_the_workspace_and_the_temp_folder_may_be_symlinks():
    place = Place("/tmp/w", resolve=lambda path: path if path.startswith("/private") else "/private" + path)
    assert place.locate("a") == place.locate("/private/tmp/w/a") == "a"
    assert place.is_temp("/tmp/a") and place.is_temp("/private/tmp/a")


def test_only_real_paths_are_resolved():
    place = Place("C:/w", resolve=lambda path: path.replace("/", "\\").upper())
    assert [place.locate(path) for path in ("a/b", "~/a", "a\0")] == ["A/B", "~/a", "a\0"]


def test_the_settings_in_a_workspace_are_global_only_if_it_is_the_home():
    assert Place("/home/me", home="/home/me").is_global_config(".bashrc")
    assert not Place("/home/me/.config/tool", home="/home/me").is_global_config("a")
    assert not Place("/etc/tool").is_global_config("a")
    assert Place("/w").is_global_config("~/.bashrc")


def test_what_is_vital():
    vital, other = [".", "/", "/srv", "~", "/home", "C:/", "/mnt/c"], ["a", "home", "/srv/x", "~/a", "/mnt/data"]
    assert list(filter(Place("/srv/w").is_vital, vital + other)) == vital


def test_the_workspace_is_not_temp_even_inside_the_temp_folder():
    assert [path for path in ("/tmp/a", "a", ".", "/tmp", "/tmp/*", "/tmpfs") if POSIX.is_temp(path)] == ["/tmp/a"]


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        (".", ["a", ".", "**/*.py"], ["/a", "~/a", "C:/a"]),
        ("./src/", ["src", "src/a/b", "src/*.py"], ["src2", "a/src", "*", "/src"]),
        ("src/*.py", ["src/a.py", "src/test_*.py"], ["src/a/b.py", "src/*", "src/**/*.py"]),
        ("src/**/*.{ts,tsx}", ["src/a.ts", "src/a/b.tsx"], ["src/a.js", "src"]),
        ("*.md", ["a.md", "docs/a.md"], ["a.py"]),
        ("app/[id]", ["app/[id]/page.tsx"], ["app/other"]),
        ("src\\app", ["src/app/a"], ["src"]),
        ("C:\\a", ["C:/a/b"], ["a", "C:/b"]),
        ("{a,b}/{c,d}", ["a/c", "b/d/e", "{a,b}/c"], ["a/e", "{a,e}/c"]),
        ("a/**/b", ["a/b", "a/c/d/b", "a/**/b"], ["b", "a/c"]),
        ("a/**/a", ["a/a"], ["a"]),
        ("a/*", ["a/b", "a/**"], ["a"]),
        ("a/**b", ["a/b"], ["a/c"]),
        ("a/*.*", ["a/b.c"], ["a/**"]),
        ("a/?", ["a/b"], ["a/*", "a/bc"]),
        ("a/?*", ["a/b"], ["a/**"]),
        ("a/[b*]", ["a/b"], ["a/*"]),
    ],
)
def test_covers(pattern, inside, outside):
    assert [path for path in inside + outside if paths.covers(pattern, path)] == inside


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("src", "src/a", True),
        (".", "docs", True),
        ("src/*.py", "src/test_*", True),
        ("**/*.pyc", "docs", True),
        ("src/*.py", "docs", False),
        ("src/*.py", "src/*.md", False),
        ("**/*.pyc", ".claude/settings.json", False),
        (".", "/etc", False),
        ("*.md", "docs/a.md", True),
        ("a/*/c", "a/b", True),
        ("a/*/c", "*/b/d", False),
        ("a/**/c/d", "a/b/*/*/e", True),
        ("a/**/b.py", "**/c/b.py", True),
        ("a/**/b.py", "**/c.py", False),
        ("a/b.py", "*/*/c", True),
        ("**/*.py", "a.md/b/c", True),
        ("a/b/c.md", "a/**/*.py", False),
        ("a/bc*", "a/b*d", True),
        ("a/b*", "a/c*", False),
        ("a/b*cd", "a/*d*d", True),
        ("a/b*c*d", "a/b*e*d", True),
        ("a/b*c*d", "a/b*c*e", False),
        ("a/b", "*/b*c", False),
        ("*/b*c*d", "a/b*e*d", True),
        ("*/b*c*de", "a/b*f*e", True),
        ("*/b*c*d", "a/b*c*e", False),
        ("*/b?", "a/bcd", False),
        ("a/**/d/e", "*/b/c/d", True),
    ],
)
def test_overlap(a, b, expected):
    assert paths.overlap(a, b) == paths.overlap(b, a) == expected


@pytest.mark.parametrize(
    ("check", "yes", "no"),
    [
        (paths.is_disposable, ["build", "web/dist/a.js", "**/*.pyc", "a.tmp"], ["src/build/a.py", "*", "/srv/build"]),
        (paths.is_disposable, ["a/b/c.tmp", "src/node_modules/a"], ["a.tmp/b", "src/a/build", "/a/node_modules"]),
        (paths.is_cache, ["a/__pycache__/b.pyc", ".mypy_cache", "a/.cache/b"], ["build", "cache.py"]),
        (paths.is_config_or_database, [".env", "a/b.yaml", "app.sqlite3"], ["a.py", "data.json"]),
        (paths.is_code_or_config, ["a.py", "Makefile", "uv.lock"], ["notes.md", "a.log"]),
        (paths.is_hook_settings, [".claude/settings.local.json", "/h/.codex/config.toml"], [".claude/notes.md"]),
        (POSIX.is_global_config, ["/home/me/.bashrc", "/etc/hosts"], [".bashrc", "etc/a", "/home/me/notes"]),
    ],
)
def test_kinds_of_file(check, yes, no):
    assert list(filter(check, yes + no)) == yes


def test_a_lockfile_follows_the_manifest_beside_it():
    assert paths.manifests_of("web/yarn.lock") == ("web/package.json",)
    assert paths.manifests_of("web/a.lock") == ()


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("整理 a/b", "整理_a_b"),
        ("..", "_"),
        ("nul.txt", "_nul.txt"),
        (" .X\0X. ", "X_X"),
        ("e\u0301", "é"),
        ("a" * 81, "a" * 80),
        ("中" * 80, "中" * 66),
        ("a" + " " * 318 + "bc", "a_b"),
        ("nul." + "a" * 74 + ".b", "_nul." + "a" * 74),
        ("nul.X", "_nul.X"),
    ],
    ids=range(10),
)
def test_safe_name(text, name):
    assert paths.safe_name(text) == name


@seeded
@given(st.text(), st.integers(1, 100))
def test_any_text_gives_one_usable_name(text, limit):
    name = paths.safe_name(text, limit)
    assert 0 < len(name) <= limit and len(name.encode()) < 255
    assert name.isprintable() and not name.endswith((".", " ")) and not set(name) & set('<>:"/\\|?*')


def test_a_name_that_is_not_followed_is_still_spelled_as_on_disk():
    on_disk = {"/w/A.PY": "/w/a.py", "/w/link": "/w/a.py"}
    place = Place("/w", resolve=lambda path: on_disk.get(path, path), ignores_case=True)
    assert [place.locate(name, follow=False) for name in ("A.PY", "link")] == ["a.py", "link"]
