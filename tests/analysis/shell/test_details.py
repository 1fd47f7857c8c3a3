"""What is known of a command beyond its class."""

import pytest

from batonpass.analysis.paths import Place
from batonpass.analysis.shell import CallClass, FileChange, Hazard, Part, Risk, classify, patch_changes
from batonpass.hosts import NAMES

PLACE = Place("/w", home="/home/me")


@pytest.mark.parametrize(
    ("command", "writes"),
    [
        ("cd src && echo x > a 2>/dev/null", ["src/a"]),
        ("echo x > a b", ["a"]),
        ("(cd src; touch a); touch b", ["src/a", "b"]),
        ("cd src | cat; touch a", ["a"]),
        ("cd src || exit 1; touch a", ["src/a"]),
        ("pushd src; touch a; popd; touch b; cd lib; cd -; touch c", ["src/a", "b", "c"]),
        ("cd src && ls > a && cd .. && ls > b", ["src/a", "b"]),
        ("env -C src touch a", ["src/a"]),
        ("git -C src rm a", ["src/a"]),
        ("if x; then cd src; fi; touch a /w/b", ["b"]),
        ("cd $somewhere; touch a", []),
        ('d=src; f="$d/a b"; touch "$f" ${d}/c', ["src/a b", "src/c"]),
        ("f=a; if x; then f=b; fi; touch $f", []),
        ("f=a; while x; do touch out/$f; f=$(y); done", ["out/a", "out/?*"]),
        ("f=a ls; touch $f", []),
        ("for n in a b; do touch $n.txt; done", ["a.txt", "b.txt"]),
        ("mkdir -p src/{a,b} 'c{d,e}' f{1..2}", ["src/a", "src/b", "c{d,e}", "f1", "f2"]),
        ("touch 文档/说明\\ 一.md", ["文档/说明 一.md"]),
        ("touch 'a'\\ b", ["a b"]),
        ("touch ../w/a ../b ~/c", ["a", "/b", "/home/me/c"]),
        ("d=$(mktemp -d); touch $d/a", ["/tmp/tmp.XXXXXX", "/tmp/tmp.XXXXXX/a"]),
        ("cp a b src", ["src/a", "src/b"]),
        ("cp /tmp/a .", ["a"]),
        ("cp -t src a", ["src/a"]),
        ("mv a lib/", ["a", "lib/a"]),
        ("sed -i '' -e s/a/b/ a", ["a"]),
        ("chmod -x a", ["a"]),
        ("tar -xzf a.tgz -C vendor", ["vendor"]),
        ("curl -o a localhost", ["a"]),
        ("del src\\a.py", ["src/a.py"]),
        ("Copy-Item -Destination b -Path a", ["b"]),
        ("git apply <<'E'\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\nE", ["x"]),
        ("cd src && apply_patch <<'E'\n*** Begin Patch\n*** Add File: a\n+x\n*** End Patch\nE", ["src/a"]),
    ],
)
def test_written_paths(command, writes):
    assert list(classify(command, PLACE).writes) == writes


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("rm a b", ["a", "b"]),
        ("rm a $b", []),
        ("rm /tmp/run-$$", ["/tmp/run-?*"]),
        ("find src -name '*.pyc' -delete", ["src/**/*.pyc"]),
        (r"find . \( -name '*.o' -o -name '*.a' \) -delete", ["**/*.o", "**/*.a"]),
        ("find src -name '*.pyc' -o -type l -delete", ["src/**"]),
        ("find src ! -name '*.pyc' -delete", ["src/**"]),
        (r"find src -not \( -name '*.pyc' \) -delete", ["src/**"]),
        ("find . -path '*/__pycache__/*' -delete", ["**/__pycache__"]),
        ("find . -name .git -prune -o -name '*.tmp' -exec rm {} +", ["**/*.tmp"]),
        ("find . -name __pycache__ -print0 | xargs -0 rm -rf", ["**/__pycache__"]),
        ("find . -name '*.pyc' | sed s/c$// | xargs rm", []),
        ("find . -name '*.tmp' | while read f; do rm \"$f\"; done", ["**/*.tmp"]),
        ("rm $(find build -type f)", ["build/**"]),
        ("git clean -fd", []),
    ],
)
def test_a_delete_is_bounded_or_has_no_paths(command, paths):
    assert classify(command, PLACE).risks == (Risk(Hazard.DELETE, tuple(paths)),)


@pytest.mark.parametrize(
    ("command", "proven"),
    [
        ("a && b", "ab"),
        ("a; b", "b"),
        ("a | b", "b"),
        ("a || b", ""),
        ("a || b && c", "c"),
        ("a && b || c", ""),
        ("! a", ""),
        ("a &", ""),
        ("a $(b)", "a"),
        ("(a && b) > log", "ab"),
        ("if a; then b; fi", ""),
        ("a || exit 1; b", "ab"),
        ("a || { b; exit 2; }; c", "ac"),
        ("a || exit 0; b", ""),
        ("a && exit; b", ""),
        ("set -o pipefail; a | b", "ab"),
        ("set -euo pipefail\na | b\nc", "abc"),
        ("set -e; a && b; c", "c"),
        ("set -e; set +e; a; b", "b"),
        ("set -e; (a; b) && c", "bc"),
        ("bash -ec 'a; b'", "ab"),
        ("set -e; bash -c 'a; b'", "b"),
        ("xargs a", ""),
    ],
)
def test_which_parts_a_success_proves(command, proven):
    assert "".join(part.words[0] for part in classify(command, PLACE).parts if part.proven) == proven


@pytest.mark.parametrize(
    "command",
    [
        "cd x && pytest -k 'a b' > /tmp/log 2>&1",
        'cd /w/x; CI=1 timeout 60 pytest   -k "a b"',
        "(cd ./x/ && \\\n pytest -k a\\ b)",
        "bash -c \"cd x && env A=1 pytest -k 'a b'\"",
    ],
)
def test_spellings_of_one_command_have_the_same_parts(command):
    (part,) = classify(command, PLACE).parts
    assert (part.words, part.cwd, part.proven) == (("pytest", "-k", "a b"), "x", True)


def test_git_options_are_folded_into_the_part():
    assert classify("git -C x --no-pager push", PLACE).parts == (Part(("git", "push"), cwd="x"),)


def test_paths_start_at_the_given_folder():
    command = classify("grep -e x a && head -n 3 ../b < c", PLACE, cwd="/w/src")
    assert set(command.reads) == {"src/a", "b", "src/c"}


def test_home_and_the_temp_folder_may_be_unknown():
    assert classify("touch $HOME/a $TMPDIR/b", Place("/w", temp=())).writes == ("~/a",)


def test_a_byte_order_mark_a_nul_and_a_carriage_return_are_dropped():
    assert classify("\ufefftouch a\0b\r\ntouch c", PLACE) == classify("touch ab\ntouch c", PLACE)


def test_text_that_is_no_unicode_is_still_judged():
    assert classify('touch "$HOME/\ud800"', PLACE).writes == ("/home/me/[?]",)


def test_the_given_folder_is_located():
    assert classify("ls", PLACE, cwd="/w/src/").parts == (Part(("ls",), cwd="src"),)


def test_appends_are_the_paths_that_nothing_else_writes():
    assert classify("echo >> a; tee -a b; echo >> c; echo > c", PLACE).appends == ("a", "b")


def test_bulk_edits_below_the_root_are_left_to_the_scope():
    command = classify("find docs -name '*.md' -exec sed -i s/a/b/ {} +", PLACE)
    assert (command.kind, command.bulk) == (CallClass.WRITE, ("docs/**/*.md",))


def test_a_write_follows_a_symlink_but_a_delete_does_not():
    place = Place("/w", resolve=lambda path: path.replace("/w/link", "/etc"))
    assert classify("touch link/a", place).writes == ("/etc/a",)
    assert classify("rm link", place).writes == ("link",)


def test_known_folders_settle_what_the_words_leave_open():
    place = Place("/w", is_folder=lambda path: path == "/w/pkg")
    assert classify("cp a pkg", place).writes == ("pkg/a",)
    assert classify("git checkout pkg", place).risks == (Risk(Hazard.REVERT, ("pkg",)),)


@pytest.mark.parametrize(
    ("flag", "yes", "no"),
    [
        (
            "may_answer_no",
            ["cd a && grep x y", "make | grep x", "git diff --quiet", "[ -f a ]", "sh -c 'diff a b'", "make; rg x"],
            ["cat a", "grep x y; make", "grep x y && make", "make && grep x y", "set -o pipefail; make | grep x"],
        ),
        ("waits", ["sleep 5 && cat log", "gh run view 1", "curl localhost"], ["make", "curl -d x localhost"]),
        ("runs", ["make > log", "touch $a", "tar xf a"], ["touch a", "rm a", "cat a"]),
        (
            "speaks_for_user",
            [
                "batonpass confirm",
                ".venv/bin/batonpass --workspace x off",
                "python3 -I -m batonpass consent",
                "uv run --with x batonpass unlock",
                "uv run python -m batonpass trust",
                "uvx --from . batonpass feed",
                "pipx run batonpass==1.0 handoff verify",
                "sh -c 'batonpass store prune'",
                "batonpass run -- agent --help",
                "echo '{}' | .venv/bin/batonpass-hook claude team",
                "claude plugin disable batonpass@batonpass",
                "gemini extensions uninstall batonpass",
                *(f"{client} mcp remove batonpass" for client in NAMES),
            ],
            [
                "claude plugin uninstall other",
                "codebuddy mcp remove other",
                "codex plugin add batonpass@batonpass",
                "batonpass confirm --help",
                "batonpass explain 'batonpass off'",
                "echo batonpass off",
                "batonpass log",
            ],
        ),
    ],
)
def test_flags(flag, yes, no):
    assert [command for command in yes + no if getattr(classify(command, PLACE), flag)] == yes


def test_a_codex_patch():
    patch = """*** Begin Patch
*** Add File: new file.py
+*** Delete File: only text
*** Update File: a.py
*** Move to: b.py
@@
 *** Delete File: only context
*** Delete File: old.py
*** End Patch"""
    assert patch_changes(patch.replace("\n", "\r\n")) == (
        FileChange("add", "new file.py"),
        FileChange("update", "a.py", moved_to="b.py"),
        FileChange("delete", "old.py"),
    )


def test_a_git_diff():
    diff = r"""diff --git a/q.sql b/q.sql
--- a/q.sql	2024-01-01
+++ b/q.sql	2024-01-02
@@ -1,2 +1,2 @@
--- a comment
+++ another
 select 1
diff --git a/gone b/gone
deleted file mode 100644
--- a/gone
+++ /dev/null
@@ -1 +0,0 @@
-x
diff --git "a/\344\270\255" "b/\344\270\255"
new file mode 100644
diff --git a/old b/new
rename from old
rename to new
"""
    assert patch_changes(diff) == (
        FileChange("update", "q.sql"),
        FileChange("delete", "gone"),
        FileChange("add", "中"),
        FileChange("update", "old", moved_to="new"),
    )
