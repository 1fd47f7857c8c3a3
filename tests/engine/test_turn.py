"""What a turn gathers, and how it is put into words and decisions."""

import pytest

from batonpass import BatonpassError, Decision, Finding, Verdict
from batonpass.engine.documents import Document, Publish, authored_key, document_key
from batonpass.engine.effects import Notify
from batonpass.engine.errors import needs
from batonpass.engine.store import Alarm
from batonpass.engine.text import Text, clip, digest, joined, listed, md5
from batonpass.engine.verdicts import Mode, Rule, merged, strictest
from support.parts import make_turn

YES = Text("yes", "是")


def test_the_clock_is_the_events_own():
    assert make_turn(at=86_400, utc_offset_minutes=480).clock.isoformat() == "1970-01-02T08:00:00+08:00"


def test_modes_default_to_enforce_and_an_unused_machines_rules_are_off():
    modes = {"warned": Mode.WARN, "off": Mode.OFF, "unused": Mode.ENFORCE}
    turn = make_turn([Rule(name, "") for name in ("usual", "warned", "off")], modes)
    assert [name for name in ("usual", *modes) if turn.follows(name)] == ["usual", "warned"]
    assert [name for name in ("usual", *modes) if turn.enforces(name)] == ["usual"]


def test_each_hears_only_what_is_meant_for_them():
    turn = make_turn()
    turn.tell_agent("a", "b")
    turn.tell_user("c")
    turn.tell_both("d")
    assert (turn.to_agent, turn.to_user, turn.durable) == (["a", "b", "d"], ["c", "d"], False)


def test_an_effect_is_performed_once():
    turn = make_turn()
    for text in "aba":
        turn.perform(Notify(text))
    assert turn.effects == [Notify("a"), Notify("b")]


def test_publishing_stores_the_revision_and_asks_for_the_file():
    turn = make_turn()
    assert turn.published("a.md") is None
    turn.publish("a.md", "text", read_back="seen")
    assert turn.published("a.md") == "text"
    assert turn.records.get(authored_key("a.md", md5(b"text")), bool)
    turn.publish("a.md", None)
    assert turn.published("a.md") is None
    assert turn.effects == [Publish("a.md", "seen"), Publish("a.md")]


def test_an_earlier_turns_revision_is_read_from_the_store():
    assert make_turn(stored={document_key("a.md"): Document("text")}).published("a.md") == "text"


@pytest.mark.parametrize("count", [1, 7, 8, 9, 70])
def test_due_alarms_are_taken_once_and_earliest_first(count):
    turn = make_turn(at=1000)
    due = [Alarm(f"line {number}", 1000 - 9 * number) for number in range(count)]
    for alarm in (Alarm("later", 1000.001), *due):
        turn.set_alarm(alarm.name, alarm.due)
    assert turn.alarms[1:] == due
    assert turn.take_due_alarms() == due[::-1]
    assert turn.take_due_alarms() == []
    turn.now += 1
    assert turn.take_due_alarms() == [Alarm("later", 1000.001)]


def test_one_names_alarms_are_found_behind_others_and_leave_them():
    turn = make_turn(at=1000)
    for name in "abcdefghij":
        turn.set_alarm(name, 1000)
    assert turn.take_due_alarms("j") == [Alarm("j", 1000)]
    assert len(turn.take_due_alarms()) == 9


def test_text_has_two_languages_and_falls_back_to_english():
    assert (YES["en"], YES["zh"], YES["auto"], Text("only")["zh"]) == ("yes", "是", "yes", "only")


def test_a_users_braces_stay_text():
    assert Text("{a}: {b}", "{b}：{a}").of(a=YES, b="{a.__class__}") == Text("yes: {a.__class__}", "{a.__class__}：是")


def test_texts_are_joined_and_listed():
    assert joined(["a", "", YES]) == Text("a\nyes", "a\n是")
    assert listed([]) == Text("none", "无")
    assert listed(["a", YES], 2) == Text("a; yes", "a；是")
    assert listed("abcde", 2).en == "a; b; … (+3)"
    assert listed(map(str, range(13))).en.endswith("; 11; … (+1)")


@pytest.mark.parametrize(("most", "clipped"), [(7, "abcdefg"), (6, "abc…fg"), (5, "ab…fg"), (2, "a…"), (1, "…")])
def test_clipping_keeps_both_ends(most, clipped):
    assert clip("abcdefg", most) == clipped


def test_digests_never_change_since_stored_keys_hold_them():
    assert md5(b"abc") == "900150983cd24fb0d6963f7d28e17f72"
    assert digest("a", "b") == "ffc151170352baa3" != digest("ab")
    assert digest("\ud800") == digest("?")


@pytest.mark.parametrize(
    ("found", "verdict"), [("", "allow"), ("warn note", "allow"), ("warn ask", "ask"), ("ask deny note", "deny")]
)
def test_the_strictest_verdict_wins(found, verdict):
    assert strictest(map(Verdict, found.split())) == verdict
    assert Decision(Verdict(verdict)).allowed is (verdict == "allow")


def test_an_outcome_adds_to_a_decision_and_never_changes_its_verdict():
    asked, noted = Finding("a", Verdict.ASK, "may I", "E1"), Finding("b", Verdict.NOTE, "see")
    first = Decision(Verdict.ASK, (asked,), "one", "uno", {"m": "old"}, {"kept": 1, "new": 1})
    later = Decision(Verdict.ALLOW, (noted,), "two", "dos", {"m": "new"}, {"new": 2})
    assert merged(first, later).as_dict() == {
        "verdict": "ask",
        "findings": [
            {"rule": "a", "verdict": "ask", "message": "may I", "code": "E1"},
            {"rule": "b", "verdict": "note", "message": "see"},
        ],
        "to_agent": "one\ntwo",
        "to_user": "uno\ndos",
        "states": {"m": "new"},
        "result": {"kept": 1, "new": 2},
        "question": None,
    }
    assert merged(first, Decision()) == first


def test_a_missing_extra_is_named_once():
    with pytest.raises(BatonpassError) as caught, needs("outer"), needs("inner"):
        import no_such_module  # noqa: F401
    assert str(caught.value) == (
        "No module named 'no_such_module'. It comes with batonpass[inner]. "
        'In a clone of batonpass, run: pip install ".[inner]"'
    )
    assert caught.value.name == "no_such_module"
