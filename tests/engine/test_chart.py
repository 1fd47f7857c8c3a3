"""Charts, and the dispatcher's two passes, on a door that knows no protocol."""

from enum import StrEnum
from functools import partial

import pytest
from attrs import evolve, frozen

from batonpass.engine import dispatch
from batonpass.engine.chart import Chart, branch, choice, ever, gate, row, step, whenever
from batonpass.engine.dispatch import Dispatcher
from batonpass.engine.events import Signal
from batonpass.engine.machine import Machine, stateless
from batonpass.engine.text import Text
from batonpass.engine.turn import Move, RawFinding
from batonpass.engine.verdicts import Mode, Rule, Verdict
from support.parts import Asked, make_turn


class State(StrEnum):
    SHUT = "shut"
    OPEN = "open"
    LOCKED = "locked"


class Other(StrEnum):
    SHUT = "shut"


SHUT, OPEN, LOCKED = State


@frozen
class Door:
    state: State = SHUT
    pushes: int = 0


class Push:
    pass


class Shove(Push):
    pass


class Creak(Signal):
    pass


PLAIN, BINDING = Rule("plain", "A plain rule."), Rule("binding", "A binding rule.", binding=True)
WHY = Text("why")


def never(*_):
    return False


def explained(*_):
    return WHY


def counted(door, *_):
    return evolve(door, pushes=door.pushes + 1)


class Never:
    pass


def chart_of(*table):
    """Two rows that no test takes make every state reachable."""
    return Chart(State, *table, row(SHUT, Never, to=OPEN), row(OPEN, Never, to=LOCKED))


def door(*table, key=lambda *_: "door", name="door"):
    return Machine(name, chart_of(*table), Door(), key)


def moved(*machines, event=None, **options):
    turn = make_turn(rules=(PLAIN, BINDING), **options)
    Dispatcher(machines).move(turn, event or Push())
    return turn


def judged(*table, **options):
    turn = make_turn(rules=(PLAIN, BINDING), **options)
    return Dispatcher([door(*table)]).judge(turn, Shove()), turn


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (row(SHUT, Push, to=OPEN), row(SHUT, Push, to=LOCKED)),
        (row(SHUT, Push), row(SHUT, Push, when=ever)),
        (row(SHUT, Push), row(SHUT, Push, because="plain")),
        (row((OPEN, SHUT), Push, when=ever), row((LOCKED, SHUT), Push, when=ever)),
        (row(SHUT, Push, because="plain"), row(SHUT, Push, because="plain")),
        (row(SHUT, Push), row(SHUT, Push, when=partial(never))),
    ],
)
def test_a_row_that_could_never_be_taken_is_rejected(first, second):
    with pytest.raises(ValueError, match="hidden by an earlier one in shut"):
        Chart(State, first, second)


def test_rows_that_differ_in_state_event_guard_or_rule_are_no_duplicates():
    rows = (
        *(row(SHUT, Push, when=never), row(SHUT, Push, when=ever), row(SHUT, Push, because="plain")),
        *(row(SHUT, Push), row(OPEN, Push), row(SHUT, Creak)),
    )
    assert chart_of(*rows).transitions[:-2] == rows


@pytest.mark.parametrize(
    ("entry", "named"),
    [
        (row("shutt", Push), "'shutt'"),
        (row(SHUT, Push, to="opne"), "'opne'"),
        (row((SHUT, "open"), Push), "'open'"),
        (row(Other.SHUT, Push), "<Other.SHUT: 'shut'>"),
        (gate("plain", "lockd", Push, denies=ever), "'lockd'"),
    ],
)
def test_a_misspelt_or_foreign_state_is_rejected(entry, named):
    with pytest.raises(ValueError, match=f"^{named} is not a state of State$"):
        Chart(State, entry)


def test_a_row_needs_a_state():
    with pytest.raises(ValueError, match=r"^a row or a gate needs at least one state$"):
        row((), Push)


@pytest.mark.parametrize("guards", [{}, {"denies": ever, "warns": ever}])
def test_a_gate_has_one_verdict(guards):
    with pytest.raises(ValueError, match="gate of plain needs exactly one"):
        gate("plain", SHUT, Push, **guards)


def test_a_row_is_named_for_what_it_does():
    assert row((SHUT, OPEN), Push, to=LOCKED, when=never).name == "shut|open: Push [never] -> locked"
    assert row(SHUT, Push).name == "shut: Push -> (stays)"


def test_the_first_row_that_holds_is_taken_and_no_other():
    rows = row(SHUT, Push, to=LOCKED, when=never), row(SHUT, Push, to=OPEN, when=ever, then=counted), row(SHUT, Push)
    turn = moved(door(*rows, row(OPEN, Push, to=LOCKED)))
    assert turn.records.get("door", Door) == Door(OPEN, 1)
    assert (turn.taken, turn.moves) == ([rows[1].branch], [Move("door", "shut", "open", "Push")])


@pytest.mark.parametrize(("guard", "state"), [(ever, LOCKED), (never, OPEN)])
def test_the_rows_of_an_events_own_class_come_before_those_of_its_base(guard, state):
    turn = moved(door(row(SHUT, Push, to=OPEN), row(SHUT, Shove, to=LOCKED, when=guard)), event=Shove())
    assert turn.records.get("door", Door).state is state


@pytest.mark.parametrize(
    "machine",
    [
        door(row(OPEN, Push, to=SHUT)),
        door(row(SHUT, Shove, to=OPEN)),
        door(row(SHUT, Push, to=OPEN, when=never)),
        door(row(SHUT, Push, to=OPEN), key=lambda *_: None),
    ],
)
def test_an_event_without_a_row_is_ignored(machine):
    turn = moved(machine)
    assert (turn.records.changes, turn.taken, turn.moves) == ({}, [], [])


def test_a_row_that_stays_is_no_move_and_stores_only_a_change():
    turn = moved(door(row(SHUT, Push, then=counted)), stored={"door": Door(SHUT, 4)})
    assert (turn.moves, turn.records.get("door", Door)) == ([], Door(SHUT, 5))
    assert moved(door(row(SHUT, Push, then=lambda *_: None))).records.changes == {}


def test_a_value_that_is_blank_again_leaves_no_row():
    assert moved(door(row(OPEN, Push, to=SHUT)), stored={"door": Door(OPEN)}).records.changes == {"door": None}


def test_a_step_sees_the_new_state_and_may_move_the_values_home():
    def relocate(door, _, turn):
        turn.result["home"] = f"now {door.state}"

    turn = moved(door(row(SHUT, Push, to=OPEN, then=relocate), key=lambda turn, _: turn.result.get("home", "door")))
    assert list(turn.records.changes) == ["now open"]


def test_signals_wait_until_the_event_has_been_to_every_machine_and_skip_their_sender():
    def speaker(name):
        def on_push(_, __, turn):
            turn.tell_user(f"{name} pushed")
            turn.signal(Creak())

        creaked = row(SHUT, Creak, then=lambda _, __, turn: turn.tell_user(f"{name} creaked"))
        return door(row(SHUT, Push, then=on_push), creaked, key=stateless, name=name)

    assert moved(speaker("a"), speaker("b")).to_user == ["a pushed", "b pushed", "b creaked", "a creaked"]


def test_machines_that_signal_for_ever_are_stopped(monkeypatch):
    monkeypatch.setattr(dispatch, "MAX_SIGNALS", 5)
    echo = row(SHUT, Creak, then=lambda _, __, turn: turn.signal(Creak()))
    with pytest.raises(RuntimeError, match="keep signalling Creak"):
        moved(door(echo), door(echo, name="other"), event=Creak())


@pytest.mark.parametrize(
    ("rule", "mode", "guard", "state", "reports"),
    [
        (PLAIN, Mode.ENFORCE, None, LOCKED, []),
        (PLAIN, Mode.ENFORCE, explained, LOCKED, [RawFinding(PLAIN, Verdict.NOTE, WHY)]),
        (PLAIN, Mode.WARN, ever, LOCKED, []),
        (BINDING, Mode.ENFORCE, ever, LOCKED, []),
        (BINDING, Mode.WARN, explained, OPEN, [RawFinding(BINDING, Verdict.WARN, WHY)]),
        (BINDING, Mode.WARN, ever, OPEN, [RawFinding(BINDING, Verdict.WARN, Text(BINDING.summary))]),
    ],
)
def test_a_rules_row_follows_its_mode(rule, mode, guard, state, reports):
    machine = door(row(SHUT, Push, to=LOCKED, when=guard, because=rule.name), row(SHUT, Push, to=OPEN))
    turn = moved(machine, modes={rule.name: mode})
    assert turn.moves == [Move("door", "shut", state, "Push", rule.name if state is LOCKED else "")]
    assert (turn.reports, turn.exercised) == (reports, [rule.name])


@pytest.mark.parametrize(
    ("rule", "mode", "guard"),
    [("plain", Mode.OFF, ever), ("unused", Mode.ENFORCE, ever), ("plain", Mode.ENFORCE, never)],
)
def test_a_rules_row_is_passed_over_when_it_is_off_or_does_not_hold(rule, mode, guard):
    turn = moved(door(row(SHUT, Push, to=LOCKED, when=guard, because=rule)), modes={rule: mode})
    assert (turn.moves, turn.reports, turn.exercised) == ([], [], [])


@pytest.mark.parametrize(
    ("options", "mode", "verdicts"),
    [
        ({"denies": ever}, Mode.ENFORCE, ["deny"]),
        ({"asks": ever}, Mode.ENFORCE, ["ask"]),
        ({"warns": ever}, Mode.ENFORCE, ["warn"]),
        ({"denies": ever}, Mode.WARN, ["warn"]),
        ({"denies": ever}, Mode.OFF, []),
        ({"denies": never}, Mode.ENFORCE, []),
        ({"denies": ever, "always": True}, Mode.OFF, ["deny"]),
    ],
)
def test_a_gate_follows_its_mode_and_changes_nothing(options, mode, verdicts):
    reports, turn = judged(gate("plain", SHUT, Push, **options), row(SHUT, Push, to=OPEN), modes={"plain": mode})
    assert [(report.verdict, report.always) for report in reports] == [(v, "always" in options) for v in verdicts]
    assert turn.records.changes == {}


def test_every_gate_of_the_state_and_event_speaks_with_the_best_words_it_has():
    reports, _ = judged(
        gate("unused", OPEN, Push, denies=ever),
        gate("plain", OPEN, Push, denies=explained, saying=Text("unheard")),
        gate("plain", (SHUT, OPEN), Shove, denies=ever, saying=Text("said")),
        gate("plain", SHUT, Push, denies=ever),
        gate("plain", OPEN, Creak, denies=ever),
        gate("binding", OPEN, Push, denies=ever),
        stored={"door": Door(OPEN)},
    )
    assert [report.text.en for report in reports] == ["why", "said", BINDING.summary]


def test_a_gate_that_lacked_an_answer_is_not_counted_as_exercised():
    _, turn = judged(
        gate("plain", SHUT, Push, denies=lambda _, __, turn: turn.facts[Asked("unknown")]),
        gate("binding", SHUT, Push, denies=lambda _, __, turn: turn.facts[Asked("known")]),
        facts={Asked("unknown"): None, Asked("known"): False},
    )
    assert (turn.uncheckable, turn.exercised) == (["plain"], ["binding"])


def test_a_misspelt_state_is_found_in_any_place_of_the_table():
    with pytest.raises(ValueError, match=r"^'opne' is not a state"):
        Chart(State, row(SHUT, Push, to="opne"), row(OPEN, Push))


def test_a_machines_row_may_depend_on_the_event():
    machine = door(
        gate("plain", OPEN, Push, denies=ever), row(OPEN, Push, to=LOCKED), key=lambda _, event: type(event).__name__
    )
    turn, dispatcher = make_turn(rules=(PLAIN,), stored={"Shove": Door(OPEN)}), Dispatcher([machine])
    assert [len(dispatcher.judge(turn, event)) for event in (Push(), Shove())] == [0, 1]
    dispatcher.move(turn, Shove())
    assert turn.records.scan("", Door) == [("Shove", Door(LOCKED))]


def test_a_value_stays_at_home_if_its_step_leaves_it_no_other():
    def leave(_, __, turn):
        turn.result["home"] = None

    turn = moved(door(row(SHUT, Push, to=OPEN, then=leave), key=lambda turn, _: turn.result.get("home", "door")))
    assert list(turn.records.changes) == ["door"]


def pushed_twice(door, *_):
    return door.pushes >= 2


@pytest.mark.parametrize(("pushes", "state"), [(0, OPEN), (1, LOCKED)])
def test_a_choice_is_made_after_the_rows_steps(pushes, state):
    machine = door(row(SHUT, Push, then=counted, to=choice((pushed_twice, LOCKED), otherwise=OPEN)))
    turn = moved(machine, stored={"door": Door(SHUT, pushes)})
    assert turn.records.get("door", Door) == Door(state, pushes + 1)
    assert turn.moves == [Move("door", "shut", state, "Push")]


@pytest.mark.parametrize(("mode", "value"), [(Mode.ENFORCE, Door(LOCKED, 2)), (Mode.OFF, None), (Mode.WARN, None)])
def test_a_branch_has_its_own_steps_rule_and_choice_and_else_the_machine_stays(mode, value):
    inner = choice((never, OPEN), otherwise=branch(to=LOCKED, then=counted))
    machine = door(row(SHUT, Push, to=choice(branch(ever, inner, then=counted, because="binding"))))
    turn = moved(machine, modes={"binding": mode})
    assert turn.records.get("door", Door) == value
    assert [move.because for move in turn.moves] == ["binding"] * bool(value)


@pytest.mark.parametrize(("mode", "pushes"), [(Mode.ENFORCE, 2), (Mode.OFF, 1)])
def test_a_step_that_is_left_out_does_not_stop_its_row(mode, pushes):
    steps = (step(counted, when=never), step(counted, because="plain"), counted)
    turn = moved(door(row(SHUT, Push, to=OPEN, then=steps)), modes={"plain": mode})
    assert turn.records.get("door", Door) == Door(OPEN, pushes)


@pytest.mark.parametrize(("pushes", "event", "state"), [(0, Push, SHUT), (1, Push, LOCKED), (5, Creak, SHUT)])
def test_a_row_without_an_event_is_tried_after_each_transition(pushes, event, state):
    machine = door(row(SHUT, Push, then=counted), whenever(SHUT, pushed_twice, to=LOCKED))
    assert moved(machine, event=event(), stored={"door": Door(SHUT, pushes)}).records.get("door", Door).state is state


def test_a_move_is_recorded_under_the_names_that_are_shown():
    chart = Chart(State, row(SHUT, Push, to=OPEN), row(OPEN, Push, to=LOCKED), shown_as={LOCKED: SHUT})
    turn = moved(Machine("door", chart, Door(), lambda *_: "door"), stored={"door": Door(OPEN)})
    assert (turn.moves, turn.records.get("door", Door).state) == ([Move("door", "open", "shut", "Push")], LOCKED)


def test_an_unreachable_state_is_rejected():
    with pytest.raises(ValueError, match="no row leads from shut to locked in State"):
        Chart(State, row(SHUT, Push, to=OPEN), gate("plain", LOCKED, Push, denies=ever))
    one_way = Chart(State, row(SHUT, Push, to=choice((ever, OPEN), otherwise=LOCKED)))
    with pytest.raises(ValueError, match="no row leads from open to shut, locked in State"):
        Machine("door", one_way, Door(OPEN), stateless)


async def waits(value, event, turn):
    return True


@pytest.mark.parametrize("guard", [lambda value, event: True, lambda a, b, c, d: True, True, waits])
@pytest.mark.parametrize(
    "build",
    [
        lambda guard: row(SHUT, Push, when=guard),
        lambda guard: row(SHUT, Push, then=(counted, guard)),
        lambda guard: gate("plain", SHUT, Push, denies=guard),
        lambda guard: choice((guard, OPEN)),
    ],
)
def test_a_guard_or_step_of_the_wrong_shape_is_rejected(build, guard):
    with pytest.raises(ValueError, match=r"must take \(value, event, turn\)|is async"):
        build(guard)


@pytest.mark.parametrize(
    ("build", "error"),
    [
        (lambda: chart_of([gate("plain", SHUT, Push, denies=ever)]), "not a list"),
        (lambda: chart_of(row(SHUT, "Push")), "is a class"),
        (lambda: row(SHUT, Push, when=False), "must take"),
        (lambda: row(SHUT, Push, when=lambda *_: (yield False)), "would always hold"),
    ],
)
def test_what_would_be_passed_over_or_always_hold_is_rejected(build, error):
    with pytest.raises(ValueError, match=error):
        build()


def test_a_choice_that_hides_a_branch_is_rejected():
    with pytest.raises(ValueError, match="give it as otherwise"):
        choice(branch(to=OPEN), otherwise=LOCKED)
    with pytest.raises(ValueError, match="takes neither a guard nor a rule"):
        choice(otherwise=branch(ever, LOCKED))
