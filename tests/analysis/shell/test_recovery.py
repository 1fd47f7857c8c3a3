"""Where the grammar stumbles, the commands that follow are still found. They are only parsed here, never run."""

from itertools import product

import pytest

from batonpass.analysis.paths import Place
from batonpass.analysis.shell import CallClass, classify

PLACE = Place("/w", home="/home/me")
STUMBLES = ["A=1 2>/dev/null", "A=1 <i", "A=1 a@b", "export a@b src/a.py", "local 50%", "A=1 a#b", "echo ==", "ls =~ a"]
JOINTS = [" && ", "||", " || ", " | ", "; ", "\n"]
ENDINGS = ["", "\necho $Y", "; echo $(ls)", "; echo {}"]
SURROUNDINGS = ["%s", "(%s)", "{ %s; }", 'echo "$(%s)"', "if a; then %s; fi"]


@pytest.mark.parametrize("stumble", STUMBLES)
@pytest.mark.parametrize(
    ("command", "kind"), [("rm -rf src", CallClass.RISKY), ("git push -f origin main", CallClass.FORBIDDEN)]
)
def test_a_command_after_a_stumble_keeps_its_class(stumble, command, kind):
    texts = [
        around % (stumble + joint + command + end) for around, joint, end in product(SURROUNDINGS, JOINTS, ENDINGS)
    ]
    assert [text for text in texts if classify(text, PLACE).kind is not kind] == []


@pytest.mark.parametrize("stumble", STUMBLES)
@pytest.mark.parametrize("data", ["echo 'a; rm -rf src'", "ls # a; rm -rf src", "cat <<E\nrm -rf src\nE"])
def test_data_after_a_stumble_stays_data(stumble, data):
    assert classify(f"{stumble}; {data}\necho $Y", PLACE).kind < CallClass.RISKY


@pytest.mark.parametrize("text", ["[ $a == b ]", "[[ $a =~ ^b#c ]]", "echo $# ${#a} $((16#f == 15)) a#b"])
def test_comparisons_and_hashes_still_parse(text):
    assert classify(text, PLACE).kind is CallClass.READ


def test_a_case_may_end_right_before_a_bar():
    assert classify("case a in a) ls;; esac|cat", PLACE).kind is CallClass.READ
    assert classify("case a in a) ls;; esac||git push -f origin main; echo $Y", PLACE).kind is CallClass.FORBIDDEN
