"""How two writes to one file relate."""

import hashlib

import pytest

from batonpass.analysis.edits import describe_edit, puts_back, same_region, same_text


def edit(old, new, *lines):
    return {"new": new, "old": old, "lines": lines, "whole": False}


def whole(text):
    return {"new": text, "old": None, "lines": (), "whole": True}


def numbered(count):
    return "".join(f"line{number}\n" for number in range(count))


PAIRS = {
    "the same edit": (edit("a", "b"), edit("a", "b"), "region text"),
    "another try at the old text": (edit("}", "b"), edit("}", "c"), "region"),
    "a change to the new text": (edit("a", "}"), edit("}", "c"), "region"),
    "elsewhere": (edit("a", "b"), edit("c", "d"), ""),
    "the same text elsewhere": (edit("a", "b"), edit("c", "b"), ""),
    "the same text for a like line": (edit("x = a", "b"), edit("x = c", "b"), "text"),
    "the reverse": (edit("a", "b"), edit("b", "a"), "region back"),
    "the reverse, with context": (edit("a", "b"), edit("k\n  b", "k\n  a"), "region back"),
    "the old text in place of other text": (edit("a", "b"), edit("c", "a"), "back"),
    "the old text in place of a bracket": (edit("a", "b"), edit("}", "a"), ""),
    "a bracket is put back": (edit("}", ")"), edit(")", "}"), "region back"),
    "an insertion is taken out": (edit("k", "k\nb"), edit("b\nm", "m"), "region back"),
    "other lines are taken out": (edit("k", "k\nb"), edit("c\nm", "m"), ""),
    "an insertion is replaced": (edit("k", "k\nb"), edit("b\nm", "c\nm"), "region"),
    "only brackets, in two places": (edit("k", "k\n}"), edit("m\n}", "m"), ""),
    "a line that was removed before": (edit("a\nb", "c"), edit("a\nd", "e"), "region"),
    "shared context": (edit("k\na", "k\nb"), edit("k\nc", "k\nd"), ""),
    "a shared bracket": (edit("a\n});", "b"), edit("c\n});", "d"), ""),
    "a shared line of one letter": (edit("a\nX", "b"), edit("c\nX", "d"), "region"),
    "the line around the new words": (edit("a", "size b"), edit("f(size b, c)", "d"), "region"),
    "a part of the new line": (edit("a", "f(size b, c)"), edit("size b", "d"), "region"),
    "the same words, spaced anew": (edit("a", "f(b,c)"), edit("f(b, c)", "d"), "region"),
    "some of the same words": (edit("a", "f(b)"), edit("f(c)", "d"), ""),
    "just the same words": (edit("a", "b(c)"), edit("b.c", "d"), "region"),
    "a word of a longer text": (edit("a", "b c\nd"), edit("b", "e"), ""),
    "a word of the longest phrase": (edit("a", "b " + "c" * 158), edit("b", "e"), "region"),
    "a word of a longer line": (edit("a", "b " + "c" * 159), edit("b", "e"), ""),
    "the last line that is compared": (edit("a", numbered(65)), edit("line63\nk", "e"), "region"),
    "a line after it": (edit("a", numbered(65)), edit("line64\nk", "e"), ""),
    "a line after many blank ones": (edit("a", "\n" * 255 + "b\nc"), edit("b\nk", "e"), "region"),
    "a line after too many": (edit("a", "\n" * 256 + "b\nc"), edit("b\nk", "e"), ""),
    "the lines just above": (edit(None, "a\nb\n", 5, 9), edit(None, "c", 2, 4), ""),
    "down to its first line": (edit(None, "a\nb\n", 5, 9), edit(None, "c", 2, 3, 5), "region"),
    "from its last line": (edit(None, "a\nb\n", 5, 9), edit(None, "c", 6, 8), "region"),
    "the lines just below": (edit(None, "a\nb\n", 5, 9), edit(None, "c", 7), ""),
    "a last line of blanks": (edit(None, "\na\n \n", 5), edit(None, "c", 7), "region"),
    "lines against text": (edit(None, "a", 5), edit("b", "c"), ""),
    "text against lines": (edit("b", "c"), edit(None, "a", 5), ""),
    "an edit that does not say where": (edit("a", "b"), edit(None, "c"), "region"),
    "an edit after a whole file": (whole("b"), edit("a", "b"), "region"),
    "the same file": (whole("a"), whole("a"), "region text"),
    "another file": (whole("a"), whole("b"), "region"),
    "a file that is the old text": (edit("}", "b"), whole("}"), "region back"),
    "a file with the old line": (edit("a", "b"), whole("k\na"), "region back"),
    "a file of just the old line": (edit("a", "b"), whole("a\n"), "region back"),
    "a file with both lines": (edit("a", "b"), whole("a\nb"), "region"),
    "a file with neither": (edit("a", "b"), whole("k"), "region"),
    "text that is no Unicode": (edit("a", "\ud800b"), edit("\ud800b", "a"), "region back"),
}


@pytest.mark.parametrize("case", PAIRS)
def test_how_a_later_write_relates_to_an_earlier_one(case):
    *writes, expected = PAIRS[case]
    earlier, later = (describe_edit(**write) for write in writes)
    relations = {"region": same_region, "text": same_text, "back": puts_back}
    assert [name for name, holds in relations.items() if holds(earlier, later)] == expected.split()


def test_a_write_that_is_not_described_may_be_anywhere():
    described = describe_edit(**edit("a", "b"))
    assert same_region(None, described) and same_region(described, None)


def test_the_digest_of_a_whole_text_is_that_of_its_file():
    assert describe_edit(**whole("中\n")).new == hashlib.md5("中\n".encode()).hexdigest()
