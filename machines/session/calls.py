"""Counts calls, and joins each result with its call."""

from batonpass.analysis.checks.model import Outcome, Run
from batonpass.analysis.checks.results import read_results
from batonpass.analysis.checks.spelling import checks_of
from batonpass.analysis.failures import READ_CHARS, Signature, is_broken_search, signature_of
from batonpass.analysis.paths import Place
from batonpass.analysis.servers import never_ends
from batonpass.analysis.shell.model import Command, Part
from batonpass.engine.facts import Fact
from batonpass.engine.records import Records, key
from batonpass.engine.text import clip
from batonpass.engine.values import evolve, frozen
from batonpass.engine.verdicts import Verdict
from batonpass.engine.workspace import EffectContext
from batonpass.formats.policy import Policy
from batonpass.machines import coupling
from batonpass.machines.coupling import Ran, SharedHandoffSettings
from batonpass.machines.events import Call, Result
from batonpass.machines.records import PendingCall
from batonpass.machines.session import authors, ends
from batonpass.machines.session.verdicts import judge, pass_on, resolve_verdict, spend_approval
from batonpass.machines.turn import Turn


@frozen
class OutputMentions(Fact[bool]):
    answer = bool
    phrases: tuple[str, ...]

    def fetch(self, context: EffectContext) -> bool:
        output = (context.payload.get("output") or "").casefold()
        return any(phrase.casefold() in output for phrase in self.phrases)


@frozen
class Checked:
    runs: tuple[Run, ...] = ()
    failure: Signature | None = None  # One that the exit status hides.


@frozen
class CheckResults(Fact[Checked]):
    """What the result that is being decided says of each check in that pending call."""

    answer = Checked
    record_key: str
    status: int | None
    temp: tuple[str, ...]

    def fetch(self, context: EffectContext) -> Checked | None:
        pending = context.read(lambda records: records.get(self.record_key, PendingCall))
        if pending is None:
            return None
        call, output = pending.call, clip(context.payload.get("output") or "", READ_CHARS)
        runs = read_results(_as_command(call), self.status, output, Place(context.workspace.root, temp=self.temp))
        hidden = not self.status and any(run.outcome is Outcome.FAILED for run in runs)
        return Checked(runs, signature_of(output, call.key) if hidden else None)


def on_call(turn: Turn, call: Call) -> Verdict:
    verdict = resolve_verdict(turn, call, judge(turn, call))
    if verdict is not Verdict.DENY:
        pending = PendingCall(call, turn.now, turn.session.step, asked=verdict is Verdict.ASK)
        turn.records.put(_pending_key(turn, call.id), pending)
    if verdict is Verdict.ALLOW:
        spend_approval(turn, call.key)  # Also one that it no longer needed.
        _count(turn, call)
        if not turn.session.serves and never_ends(call.command):
            turn.session = evolve(turn.session, serves=True)
    pass_on(turn, call, verdict)
    return verdict


def on_result(turn: Turn, result: Result) -> None:
    record_key = _pending_key(turn, result.call)
    pending = turn.records.get(record_key, PendingCall)
    if pending is None:
        return  # Its call was refused, or never reported.
    call = pending.call
    checked = _checked(turn, call, result, record_key)
    turn.records.delete(record_key)
    if pending.asked:
        _approved_by_host(turn, call)
    if call.changes and (result.ok or call.tool == "shell") and authors.is_watched(turn):
        authors.sign(turn, turn.changed_paths(call))
    if call.changes and result.ok:
        turn.made_progress()
        ends.note_activity(turn)
    seconds = None if pending.asked else turn.now - pending.at
    if checked.failure:
        result = evolve(result, ok=False, signature=checked.failure)
    failed = _failed(turn, call, result, checked)
    turn.book.dispatcher.move(turn, Ran(call, result, failed, pending.step, seconds, checked.runs))


def pending_calls(turn: Turn, since: int = 0) -> list[Call]:
    """Those that were allowed, at that step of the session or later, and have no result yet."""
    records = turn.records.scan(key("flight", turn.session.id, ""), PendingCall)
    return [pending.call for _, pending in records if not pending.asked and pending.step >= since]


def awaits_a_result(turn: Turn) -> bool:
    """The host says that work runs in the background. A server is none whose end would wake the agent."""
    most = turn.settings(SharedHandoffSettings).call_minutes * 60
    pending = [each for _, each in turn.records.scan(key("flight", turn.session.id, ""), PendingCall) if not each.asked]
    if any(turn.now - each.at < most and not never_ends(each.call.command) for each in pending):
        return True
    return not (pending or turn.session.serves)


def is_under_way(records: Records, session: str, now: float, policy: Policy) -> bool:
    """A call of that session may still be running, and so explain its silence."""
    most = policy.of(SharedHandoffSettings).call_minutes * 60
    pending = (each for _, each in records.scan(key("flight", session, ""), PendingCall) if not each.asked)
    return any(now - each.at < most and not never_ends(each.call.command) for each in pending)


def drop_pending_calls(turn: Turn) -> None:
    """Calls that still have no result are over."""
    turn.records.clear(key("flight", turn.session.id, ""))


def _pending_key(turn: Turn, call: str) -> str:
    return key("flight", turn.session.id, turn.subagent, call)


def _count(turn: Turn, call: Call) -> None:
    if not (turn.subagent or coupling.booting(turn)):
        turn.context = evolve(turn.context, calls=turn.context.calls + 1)


def _approved_by_host(turn: Turn, call: Call) -> None:
    turn.approved = True
    spend_approval(turn, call.key)
    _count(turn, call)
    turn.book.dispatcher.move(turn, call)


def _as_command(call: Call) -> Command:
    """An application's own tool is read as a script of that name would be."""
    return evolve(call.command, parts=(Part((f"./{call.name}",), runs=True),)) if call.verifies else call.command


def _checked(turn: Turn, call: Call, result: Result, record_key: str) -> Checked:
    if result.interrupted or not any(checks_of(part, turn.place) for part in _as_command(call).parts):
        return Checked()
    status = (0 if result.status_known else None) if result.ok else result.exit_code or 1
    return turn.facts[CheckResults(record_key, status, turn.place.temp)] or Checked()


def _failed(turn: Turn, call: Call, result: Result, checked: Checked) -> bool:
    if result.ok or result.interrupted or (call.tool == "search" and not is_broken_search(result.signature)):
        return False
    answered_no = call.command.may_answer_no and result.exit_code in (1, None)
    if answered_no and not any(run.fault_found for run in checked.runs):
        return False
    transient = turn.facts[OutputMentions(call.transient)] if call.transient else False
    return not transient
