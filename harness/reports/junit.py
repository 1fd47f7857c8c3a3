"""JUnit XML, from its suites."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from batonpass.formats.terminal import visible

_TOTALS = {"tests": ".//testcase", "failures": ".//failure", "errors": ".//error", "skipped": ".//skipped"}


def suite(name: str) -> Element:
    return Element("testsuite", name=visible(name))


def add_case(suite: Element, name: str) -> Element:
    return SubElement(suite, "testcase", classname=suite.attrib["name"], name=name)


def document(name: str, suites: Iterable[Element]) -> str:
    root = Element("testsuites", name=name)
    root.extend(list(suites))
    for element in (root, *root):
        element.attrib |= {total: str(len(element.findall(query))) for total, query in _TOTALS.items()}
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, encoding="unicode")
