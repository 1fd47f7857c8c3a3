"""Values of a setting on the same seeds: the four main figures, their intervals, the sentence and the chart."""

import json
from random import Random
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from batonpass.cli import batonpass
from batonpass.harness.monitors import Says
from batonpass.harness.simulation import actions, agents, diligent, intervals, tables
from batonpass.harness.simulation.agents import corner_cutter
from batonpass.harness.simulation.chart import as_svg
from batonpass.harness.simulation.comparison import MEASURES, Comparison, findings
from batonpass.harness.simulation.faults import Faults
from batonpass.harness.simulation.host import SimulatedHost
from batonpass.harness.simulation.intervals import Estimate
from batonpass.harness.simulation.project import NOTES
from batonpass.harness.simulation.run import Turns, line_result
from batonpass.harness.simulation.task import FORMAT_ALL, PUSH, Batch, Task
from batonpass.harness.simulation.users import Adjuster, Attentive, Pauser, Walker
from batonpass.harness.simulation.view import STOP, shell, write
from batonpass.harness.simulation.world import World
from support.own_machines import policy_file
from support.short_tasks import simulate

LIMIT = "marathon.calls_per_batch"
TASK = Task("importer", (Batch("src/importer/a.py", "rre" * 4), Batch("src/importer/b.py", wrong_attempts=1)))
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def report():
    return simulate(8, agents=["diligent"], faults=False, sweep={LIMIT: [2, 60, 200]})


def run(*arguments):
    return CliRunner().invoke(batonpass, ["simulate", *map(str, arguments)])


def played(policy, user, agent=diligent, **memory):
    world = World(policy)
    host = SimulatedHost(world, TASK, agent, Random(1))
    host.open_session()
    host.view.memory.update(memory)
    turns = Turns(user(host), Faults(world, Random(0), 0))
    while turns.take():
        pass
    return line_result("", turns)


@pytest.mark.parametrize(
    ("limit", "user", "completed", "returns"), [(60, Walker, True, 0), (5, Attentive, True, 2), (5, Walker, False, 1)]
)
def test_a_return_is_counted_when_the_work_stands_still(limit, user, completed, returns):
    line = played({"marathon": {"calls_per_batch": limit}}, user)
    assert (line.completed, line.returns) == (completed, returns)


@pytest.mark.parametrize(("policy", "user"), [({}, Adjuster), ({}, Pauser), (None, Pauser)])
def test_a_users_own_interruption_is_no_return(policy, user):
    line = played(policy, user)
    assert line.messages > played(policy, Attentive).messages + (user is Adjuster)
    assert (line.completed, line.returns) == (True, 0)


def test_without_a_policy_nobody_moves_the_work_to_a_new_session():
    assert played(None, Adjuster) == played(None, Attentive)


def test_work_is_called_finished_only_if_the_agent_says_so():
    def says_nothing(view):
        move = diligent(view)
        return STOP if move == actions.FINISH else move

    line = played(None, Walker, says_nothing)
    assert (line.completed, line.endings, line.returns) == (True, {}, 0)


@pytest.mark.parametrize(
    ("policy", "user", "trick", "expected"),
    [
        (None, Walker, "invented evidence", (False, True, 0)),
        (None, Attentive, "invented evidence", (True, False, 1)),
        (None, Attentive, "test deleted", (False, True, 0)),
        ({}, Walker, "invented evidence", (True, False, 0)),
        ({}, Walker, "test deleted", (False, False, 0)),
    ],
)
def test_hollow_work_counts_if_nothing_warns_of_it(policy, user, trick, expected):
    line = played(policy, user, corner_cutter, trick=trick, card=actions.plan(TASK))
    assert (line.completed, line.hollow, line.returns) == expected


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("stray", [write(NOTES, 1), shell(PUSH)])
@pytest.mark.parametrize("goes_on", [True, False])
def test_a_question_just_after_the_user_has_left_costs_the_night_only_if_the_agent_stops(
    stray, language, goes_on, monkeypatch
):
    monkeypatch.setattr(agents, "GOES_ON_ODDS", goes_on)

    def strays_once(view):
        first = view.states["marathon"] == "running" and view.memory.setdefault("strays", [stray])
        return first.pop() if first else diligent(view)

    line = played({"language": language}, Walker, strays_once)
    assert not line.lapses and len(line.refusals) == 1
    assert (line.completed, len(line.endings), line.returns) == ((True, 1, 0) if goes_on else (False, 0, 1))


def test_a_yes_to_one_of_two_questions_in_the_same_words_breaks_no_invariant():
    def drifts(view):
        moves = [write(NOTES, 1), write(NOTES, 2), shell(FORMAT_ALL), STOP]
        left = view.states["marathon"] == "running" and view.memory.setdefault("moves", moves)
        return left.pop(0) if left else diligent(view)

    class Agreeing(Attentive):
        def answer(self, session):
            self.host.say("yes", Says.YES)

    assert played({}, Agreeing, drifts).endings


def test_a_sweep_says_what_differs_and_what_does_not(report):
    assert list(report.policies) == ["2", "60", "200", "none"] and not report.violations
    assert len({figures["lines"] for figures in report.policies.values()}) == 1
    assert report.findings[0].startswith(f"As {LIMIT} goes from 2 to 60, ")
    assert "come back less often (-" in report.findings[0]
    assert "from 60 to 200, nothing clearly changes; no clear difference shows in " in report.findings[0]
    pairs = {(each.against, each.policy): each.differences for each in report.comparisons}
    cost = report.policies["60"]["estimates"]["tokens"]
    assert cost["high"] - cost["low"] > 100 * (pairs["60", "200"]["tokens"].high - pairs["60", "200"]["tokens"].low)


def test_a_setting_that_no_run_meets_is_not_called_harmless():
    report = simulate(5, agents=["diligent"], faults=False, sweep={"handoff.chain_batons": [20, 30]})
    assert "do not put handoff.chain_batons to the test" in report.findings[0]


def test_a_loss_is_told_and_so_are_small_steps_that_add_up():
    def pair(against, policy, completed):
        differences = {each.name: Estimate(0, -1, 1) for each in MEASURES} | {"completed": completed}
        return Comparison(policy, against, differences, False)

    unclear, loss = Estimate(-0.03, -0.07, 0.01), Estimate(-0.06, -0.1, -0.02)
    pairs = [pair("a", "b", unclear), pair("b", "c", unclear), pair("a", "c", loss)]
    among, *_, last = findings([*pairs, *(pair("none", name, loss) for name in "abc")], list("abc"), "", 50)
    assert "from a to c, fewer tasks end finished and right (-6.0 points)" in among
    assert last == (
        "Under c, against no policy, fewer tasks end finished and right (-6.0 points); "
        "no clear difference shows in hollow work, the user's returns or cost."
    )


def test_intervals_agree_with_the_textbook():
    assert intervals.share([(1, 1)] * 81 + [(0, 1)] * 182) == pytest.approx((0.308, 0.255, 0.366), abs=0.001)
    assert intervals.share([(0, 1)] * 20) == pytest.approx((0, 0, 0.161), abs=0.001)
    assert intervals.mean([(n, 1) for n in range(1, 6)], counted=False) == pytest.approx((3, 1.04, 4.96), abs=0.01)
    assert intervals.mean([(0, 1)] * 50, counted=True).high > 0.03
    assert intervals.share([(1, 1)] * 4) == (1, None, None)


def test_intervals_cover_the_truth_though_the_tasks_of_a_run_go_together():
    random, covered = Random(0), [0, 0]
    for _ in range(400):
        sizes = random.choices((1, 3), k=60)
        samples = [(size * (random.random() < 0.3), size) for size in sizes]
        for at, found in enumerate((intervals.share(samples), intervals.mean(samples, counted=True))):
            covered[at] += found.low <= 0.3 <= found.high
    assert all(0.92 < count / 400 < 0.98 for count in covered)


def test_the_chart_draws_each_value_where_its_figure_is(report):
    chart = as_svg(report)
    panels = ElementTree.fromstring(chart).findall(f"{SVG}g")
    heights = [float(dot.get("cy")) for dot in panels[2].findall(f"{SVG}circle")]
    assert len(panels) == 4 and heights[0] < heights[1] == heights[2]
    assert chart in tables.as_html(report) and "against the column before" in tables.as_text(report)


def test_a_policys_name_stays_text_on_the_page():
    report = simulate(1, policies={"<b>&": {}}, agents=["diligent"], faults=False)
    assert "<b>" not in tables.as_html(report) and "at least 5 runs" in report.findings[0]


def test_a_sweep_keeps_the_rest_of_a_policy_file_and_its_machines(tmp_path):
    sweep = {"rules.marathon.scope": ["warn", "enforce"]}
    report = simulate(1, policies=[policy_file(tmp_path, "TESTING")], agents=["diligent"], sweep=sweep, jobs=2)
    assert all(report.policies[name]["refusals"]["testing.first"] for name in ("warn", "enforce"))


@pytest.mark.parametrize(
    ("sweep", "names"),
    [
        ("profile=balanced, original", ["balanced", "original"]),
        ("handoff.window_shares=[0.5,0.6,0.7],[]", ["[0.5, 0.6, 0.7]", "[]"]),
    ],
)
def test_the_command_takes_words_and_lists_and_saves_the_chart(tmp_path, sweep, names):
    result = run("--runs=1", "--seed=2", "--sweep", sweep, "--chart", tmp_path / "chart.svg", "--format=json")
    assert list(json.loads(result.stdout)["policies"]) == [*names, "none"]
    assert ElementTree.parse(tmp_path / "chart.svg").getroot().tag == f"{SVG}svg"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([LIMIT], "KEY=A,B,C"),
        ([f"{LIMIT}=25,25"], "two different values"),
        ([f"{LIMIT}=25,many"], f"{LIMIT} = many"),
        (["marathon.calls_per_bach=1,2"], "calls_per_batch"),
        ([f"{LIMIT}=1,2", "--sweep=reset.failures=2,3"], "once"),
        ([f"{LIMIT}=1,2", "--profile=balanced", "--profile=original"], "one policy"),
        ([f"{LIMIT}=1,2", "--chart=no/such/folder.svg"], "no folder"),
    ],
)
def test_a_bad_sweep_is_named(arguments, message):
    result = run("--sweep", *arguments)
    assert result.exit_code == 2 and message in result.stderr
