"""The files that a patch changes."""

import pytest

from batonpass.analysis.shell import patch_changes

PATCHES = {
    "indented, after other text": ("cd a\n*** Begin Patch\n  *** Add File: a\n  *** Add File: b", "add a, add b"),
    "without its first line": ("\n  *** Delete File: a", "delete a"),
    "after a byte order mark": ("\ufeff*** Add File: a", "add a"),
    "a move of the last file": (
        "*** Add File: a\n*** Add File: b\n*** Update File: c\n*** Move to: d",
        "add a, add b, update c d",
    ),
    "a move of nothing": ("*** Move to: a", ""),
    "context in the last file": (
        "*** Add File: a\n*** Add File: b\n*** Update File: c\n *** Add File: d",
        "add a, add b, update c",
    ),
    "one file twice": ("*** Update File: a\n*** Update File: a", "update a"),
    "a plain diff": ("--- x.orig\t2024\tUTC\n+++ x \t2025\tUTC", "update x"),
    "git's prefixes": ("--- a/a/x\n+++ b/a/x\n--- a/y\n+++ /dev/null", "update a/x, delete y"),
    "other folders": ("--- /dev/null\n+++ src/x", "add src/x"),
    "half a header": ("--- a\nb\n+++ c", ""),
    "a header as the last line of a hunk": ("@@ -1,3 +1,3 @@\n a\n\n--- b\n+++ c", ""),
    "a header in a hunk of one line": ("@@ -1 +1 @@\n--- b\n+++ c", ""),
    "a header after added lines": ("@@ -1,1 +1,3 @@\n+a\n--- b\n+++ c", ""),
    "a header after a hunk": ("@@ -1,3 +1,9 @@\n a\n\n-b\n--- c\n+++ c", "update c"),
    "a header after a hunk of one line": ("@@ -1 +1 @@\n-a\n+b\n--- c\n+++ c", "update c"),
    "a header after a miscounted hunk": ("@@ -1,9 +1,9 @@\n-a\n--- c\n+++ c\n@@ -1 +1 @@", "update c"),
    "git's header ends a hunk": ("@@ -1,9 +1,9 @@\ndiff --git a/c b/c\n--- a/c\n+++ b/c", "update c"),
    "an empty file with a space": ("diff --git a/x y b/x y\ndeleted file mode 100644", "delete x y"),
    "a mode": ("diff --git a/x b/x\nold mode 100644\nnew mode 100755", "update x"),
    "a rename has no prefixes": ("rename from a/x\nrename to b/y", "update a/x b/y"),
    "half a rename": ("rename from x\ny\nrename to z", ""),
    "a copy": ("copy from a/x\ncopy to b/y", "add b/y"),
    "escapes in a name": ('--- /dev/null\n+++ "b/X\\\\\\"\\303\\251\\377\ud800X"', 'add X\\"é\ufffd?X'),
    "a name that ends in a quote": ('--- /dev/null\n+++ "b/\\"x\\""', 'add "x"'),
    "a tab in a name": ('--- /dev/null\n+++ "b/x\\ty"', "add x\ty"),
    "Windows line ends": ("@@ -1,1 +1,1 @@\r\n\r\n--- c\r\n+++ c\r\n", "update c"),
}


def changes(text, strip=None):
    return ", ".join(
        f"{each.action} {each.path} {each.moved_to}".removesuffix(" ") for each in patch_changes(text, strip)
    )


@pytest.mark.parametrize("case", PATCHES)
def test_changes(case):
    text, expected = PATCHES[case]
    assert changes(text) == expected


def test_leading_folders_are_stripped_from_every_kind_of_header():
    text = "--- a/b/x\n+++ /dev/null\ndiff --git a/b/y b/b/y\nnew file mode 100644"
    assert changes(text, 2) == "delete x, add y"
