"""Keeps an agent from dropping a team's rules. An edit that shows in a call asks; any other is seen afterwards."""

from batonpass.analysis.checks.formatters import formatted_endings
from batonpass.analysis.paths import HOOK_FILES, is_glob, is_hook_settings
from batonpass.analysis.servers import never_ends
from batonpass.analysis.shell.model import Hazard
from batonpass.engine.chart import Chart, branch, choice, gate, row
from batonpass.engine.text import Text, joined, listed
from batonpass.engine.values import evolve
from batonpass.formats.policy import POLICY_FILE
from batonpass.formats.quoting import printable
from batonpass.machines import coupling
from batonpass.machines.coupling import PolicyChanged
from batonpass.machines.events import Call, Result
from batonpass.machines.records import PolicySeen, PolicyState, own_key
from batonpass.machines.session.calls import pending_calls
from batonpass.machines.topics import may_be_folder
from batonpass.machines.turn import Turn

RULE = "engine.policy"
_FILES = (POLICY_FILE, *HOOK_FILES)
INTACT, WEAKENED = ANY = tuple(PolicyState)

EDITS = Text(
    "This changes the rules that the agent works under ({paths}). Next: leave them, unless the user asked for this.",
    "这会改动 AI 须遵守的规则（{paths}）。下一步：除非是用户要求的，否则不要改。",
)
LOST_DURING = Text(
    "While `{call}` ran, these rules of the policy were removed or changed: {rules}.",
    "`{call}` 运行期间，策略里的这些规则被删除或改动了：{rules}。",
)
YES_ACCEPTS = Text("A yes accepts the policy as it is now.", "确认即表示接受现在的策略。")
WORKFLOW_CHANGED = Text(
    "The workflow “{workflow}” has changed. This task is in its state “{state}”.",
    "工作流“{workflow}”有改动。这个任务现在处于“{state}”状态。",
)
CHANGED = Text("These rules of the policy have changed: {rules}.", "策略里的这些规则有改动：{rules}。")
REMOVED = Text("The policy no longer has these rules: {rules}.", "策略里已经没有这些规则：{rules}。")


def _edited(call: Call, turn: Turn) -> list[str]:
    """The workspace's root is not enough: `git restore .` seldom changes them."""
    code = [path for risk in call.command.risks if risk.hazard is Hazard.GUARD for path in risk.paths]
    place = turn.place
    named = (path for path in map(place.fold, call.command.writes) if path == POLICY_FILE or is_hook_settings(path))
    wide = [path for path in call.command.writes if path != "." and (is_glob(path) or may_be_folder(path, call))]
    reached = (
        file for file in _FILES for path in wide if place.covers(path, file) and not _is_formatted(path, call, turn)
    )
    return list(dict.fromkeys((*code, *named, *reached)))


def _is_formatted(path: str, call: Call, turn: Turn) -> bool:
    return formatted_endings(call.command, path, turn.place) is not None


def edits_the_rules(_: PolicySeen, call: Call, turn: Turn) -> Text | None:
    if not (turn.book.own_digest and call.changes) or coupling.judges_risks(turn):
        return None  # A marathon asks about this among its risks.
    paths = _edited(call, turn)
    return EDITS.of(paths=listed(paths)) if paths else None


def works_on(seen: PolicySeen, call: Call, _: Turn) -> Text | None:
    return None if call.reads_only else joined([_what_happened(seen), YES_ACCEPTS], " ")


def _what_happened(seen: PolicySeen) -> Text:
    return LOST_DURING.of(call=printable(seen.during), rules=listed(map(printable, seen.lost)))


def _accepted(turn: Turn) -> dict[str, str]:
    return turn.records.get(own_key(turn.session.id, "rules"), dict[str, str]) or {}


def compare(seen: PolicySeen, _: PolicyChanged, turn: Turn) -> PolicySeen:
    lost = tuple(name for name, digest in _accepted(turn).items() if turn.book.own_rules.get(name) != digest)
    # An edit that showed in its call has had its yes.
    ending = pending_calls(turn) if isinstance(turn.envelope.event, Result) else ()
    running = [call for call in ending if not (call.reads_only or never_ends(call.command))]
    unseen = [] if any(_edited(call, turn) for call in running) else [call for call in running if _may_hide(call)]
    during = seen.during or "".join(call.label for call in unseen[:1])
    return evolve(seen, digest=turn.book.own_digest, lost=lost, during=during)


def _may_hide(call: Call) -> bool:
    return bool(call.command.runs or call.command.bulk or call.command.risks)


def lost_during_a_call(seen: PolicySeen, _: PolicyChanged, __: Turn) -> bool:
    return bool(seen.lost and seen.during)


def tell_user(seen: PolicySeen, _: PolicyChanged, turn: Turn) -> None:
    turn.notify(_what_happened(seen), always=True)


def accept(seen: PolicySeen, event: object, turn: Turn) -> PolicySeen:
    lost = seen.lost if isinstance(event, PolicyChanged) else ()
    if gone := [name for name in lost if name not in turn.book.own_rules]:
        turn.notify(REMOVED.of(rules=listed(map(printable, gone))))
    if changed := [name for name in lost if name not in gone and not name.startswith("workflow.")]:
        turn.notify(CHANGED.of(rules=listed(map(printable, changed))))
    for name in (name for name in turn.book.starts if f"workflow.{name}" in lost):
        turn.tell_user(WORKFLOW_CHANGED.of(workflow=name, state=turn.states()[name]))
    turn.records.put(own_key(turn.session.id, "rules"), turn.book.own_rules)
    return PolicySeen(digest=seen.digest)


def user_said_yes(_: PolicySeen, call: Call, turn: Turn) -> bool:
    return not call.reads_only and (turn.approved or not turn.enforces(RULE) or turn.observing)


CHART: Chart[PolicySeen] = Chart(
    PolicyState,
    gate(RULE, ANY, Call, asks=edits_the_rules),
    gate(RULE, WEAKENED, Call, asks=works_on),
    row(
        ANY,
        PolicyChanged,
        then=compare,
        to=choice(
            branch(lost_during_a_call, WEAKENED, then=tell_user, because=RULE), otherwise=branch(to=INTACT, then=accept)
        ),
    ),
    row(WEAKENED, Call, when=user_said_yes, to=INTACT, then=accept),
)
