"""From an event as it was sent to one that the machines can decide on."""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any, cast

from attrs import asdict

from batonpass.analysis import conditions
from batonpass.analysis.commands import MAX_LABEL_CHARS
from batonpass.analysis.failures import READ_CHARS, signature_of
from batonpass.analysis.intent import Control, Intent, promises_savings, read_message, task_in
from batonpass.analysis.secrets import excerpt, mask_data
from batonpass.engine.errors import InputError
from batonpass.engine.events import Envelope, Event
from batonpass.engine.inputs import key_text, nearest, read_fields, structure
from batonpass.engine.machine import Protocol
from batonpass.engine.text import clip, digest
from batonpass.engine.values import evolve
from batonpass.formats import wire
from batonpass.formats.prompt import is_resume, read_prompt
from batonpass.formats.shown import card_in
from batonpass.machines import events, topics
from batonpass.machines.coupling import SharedHandoffSettings
from batonpass.machines.registry import is_built_in
from batonpass.machines.rulebook import Rulebook
from batonpass.runtime.arguments import as_input, stored_copy
from batonpass.runtime.tools import Classifier

Moment = tuple[float, int]  # Seconds since 1970, and the minutes by which the local time is ahead of UTC.
KeyOf = Callable[[str, str, str], str]  # From a session, an agent and a call's id to the key of that call.

MAX_ID_CHARS = 512
MAX_ARGUMENT_CHARS = 200_000
MAX_ARGUMENT_DEPTH = 8
MAX_TOKENS = 10**10
# Longer texts are not refused: their middle is left out.
USER_CHARS = 20_000
AGENT_CHARS = 1_000

_TYPES = wire.IN_SESSION | wire.IN_WORKSPACE
_YEARS = range(1971, 3000)


def parse_event(
    data: object, book: Rulebook, classifier: Classifier, now: Callable[[], Moment], key_of: KeyOf = lambda *_: ""
) -> Envelope:
    if not isinstance(data, (dict, Mapping)):
        raise InputError("an event must be a JSON object")
    kind = _pick(data, "type", _TYPES)
    common = read_fields(data, wire.Common)
    in_session = data["type"] in wire.IN_SESSION
    if in_session and not common.session.strip():
        raise InputError("session is missing or blank")
    at, utc_offset_minutes = _moment(common.at) if common.at else now()
    return Envelope(
        _event(read_fields(data, kind), data, common, book, classifier, key_of),
        at,
        _checked_id(common.session, "session") if in_session else "",
        common.agent and _checked_id(common.agent, "agent"),
        common.id and _checked_id(common.id, "id"),
        utc_offset_minutes,
    )


def _event(
    sent: object, data: Mapping[str, Any], common: wire.Common, book: Rulebook, classifier: Classifier, key_of: KeyOf
) -> Event:
    match sent:
        case wire.ToolCall(call):
            _checked_id(call, "call")
            what: object = read_fields(data, _pick(data, "kind", wire.CALL_KINDS))
            classified = classifier.classify(sent, what, by_subagent=bool(common.agent))
            return _with_conditions(_with_arguments(classified, sent, what, book), what, book)
        case wire.ToolResult(call, ok, output, exit_code, interrupted, status_known):
            # A nonzero status fails, whatever `ok` says.
            ok = (ok or not status_known) and not exit_code
            sealed = "" if ok or not output else key_of(common.session, common.agent, _checked_id(call, "call"))
            signature = None if ok else signature_of(clip(output, READ_CHARS), sealed)
            return events.Result(_checked_id(call, "call"), ok, exit_code, interrupted, signature, status_known)
        case wire.AgentMessage(text):
            return _agent_message(text, book)
        case wire.Usage(tokens, window):
            if not (0 <= tokens <= MAX_TOKENS and 0 <= (window or 0) <= MAX_TOKENS):
                raise InputError(f"context_tokens and window must be between 0 and {MAX_TOKENS:,}")
            return events.Usage(tokens, window or None)
        case wire.UserMessage(text, wire.Origin.HUMAN, asked, picked) if asked and not common.agent:
            return _answer_to_another(clip(text.strip(), USER_CHARS), asked, picked)
        case wire.UserMessage(text, origin):
            return events.HostMessage() if common.agent else _user_message(clip(text, READ_CHARS), origin, book)
        case wire.Answer(question, approve):
            return events.HostMessage() if common.agent else events.Answer(_checked_id(question, "question"), approve)
        case wire.PlanProposed(plan):
            return events.PlanProposed(card_in(clip(plan, READ_CHARS)))
        case wire.PlanAnswered(approve, plan, text, origin):
            by_human = origin is wire.Origin.HUMAN and not common.agent
            said = _user_message(clip(text, READ_CHARS), origin, book) if by_human and text.strip() else None
            remark = said if isinstance(said, events.UserMessage) else None
            return events.PlanAnswered(approve, card_in(clip(plan, READ_CHARS)), by_human, remark)
        case wire.Action(name, arguments):
            return _action(name, arguments, book)
        case wire.Stop(text, interrupted, background):
            return events.Stop(_agent_message(text, book) if text else None, interrupted, background)
        case wire.SessionStart(source, previous):
            return events.SessionStart(source, _checked_id(previous, "previous"))
        case wire.LaunchFailed(baton, error, cause, resets):
            return events.LaunchFailed(_checked_id(baton, "baton"), _excerpt(error, AGENT_CHARS), cause, _reset(resets))
        case wire.ClientEnded(cause, error, resets, client, attended):
            error, client = _excerpt(error, AGENT_CHARS), _checked_id(client, "client")
            return events.ClientEnded(cause, error, _reset(resets), client, attended)
        case wire.Switch(mode):
            return events.Switch(mode)
        case wire.Unlock(line):
            return events.Unlock(_checked_id(line, "line"))
        case wire.Tick(line, launcher, attended, client, resume, leaving):
            line, client = _checked_id(line, "line"), _checked_id(client, "client")
            launcher, resume = _excerpt(launcher, AGENT_CHARS), _checked_id(resume, "resume")
            return events.Tick(line, launcher, attended and bool(line), client, resume, leaving)
        case wire.Compact():
            return events.Compacting()
        case wire.SessionEnd():
            return events.SessionEnd()
    raise TypeError(sent)


def _with_arguments(call: events.Call, sent: wire.ToolCall, what: object, book: Rulebook) -> events.Call:
    """No built-in protocol reads them, so without another they would only fill the store."""
    if _all_built_in(book.protocols):
        return call
    if not isinstance(what, wire.Other):
        return evolve(call, own_name=_excerpt(sent.tool, MAX_ID_CHARS), abridged=len(call.label) >= MAX_LABEL_CHARS)
    arguments, abridged = stored_copy(what.input)
    return evolve(call, own_name=_excerpt(what.name, MAX_ID_CHARS), arguments=arguments, abridged=abridged)


@lru_cache(maxsize=8)
def _all_built_in(protocols: tuple[Protocol, ...]) -> bool:
    return all(map(is_built_in, protocols))


def _with_conditions(call: events.Call, what: object, book: Rulebook) -> events.Call:
    """The policy's expressions are evaluated here, where the input is still whole."""
    if not book.conditions:
        return call
    wanted = sorted({each for topic in topics.of_call(call) for each in book.conditions.get(topic, ())})
    if not wanted:
        return call
    given = as_input(what.input) if isinstance(what, wire.Other) else asdict(cast(Any, what))
    if call.tool not in ("other", "shell", "search"):
        given |= {"path": call.counterpart((*call.writes, *call.reads)[0])}
    return evolve(call, conditions=tuple((digest(each), conditions.holds(each, given)) for each in wanted))


def _user_message(text: str, origin: wire.Origin, book: Rulebook) -> Event:
    if prompt := read_prompt(text):
        return events.BatonPrompt(*prompt)
    if origin is wire.Origin.HOST or is_resume(text):
        return events.HostMessage()
    task = task_in(text)
    own = text.strip() if task is None else task or "/marathon"  # The command's own text is not the user's.
    return events.UserMessage(clip(own, USER_CHARS), read_message(text), _jargon(own, book))


def _answer_to_another(typed: str, asked: str, picked: str) -> events.UserMessage:
    """Only what holds the agent back is read from it. It is `bare`, for a part of its text is the agent's."""
    read = read_message(typed)
    halts = read.stop_word or read.control in (Control.PAUSE, Control.TERMINATE)
    intent = Intent(
        control=Control.PAUSE if halts else None,
        circling=read.circling,
        complains=read.complains,
        consent=False if read.consent is False else None,
        bare=True,
        language=read.language,
        scope=read.scope,
        constraints=read.constraints,
        acceptance=read.acceptance,
    )
    answer = "\n".join(filter(None, (clip(picked, 400), typed)))
    return events.UserMessage(f"{answer} (in answer to the agent's question “{clip(asked, 400)}”)", intent)


def _agent_message(text: str, book: Rulebook) -> events.AgentMessage:
    text = clip(text, USER_CHARS)
    return events.AgentMessage(_excerpt(text, AGENT_CHARS), promises_savings(text), _jargon(text, book))


def _jargon(text: str, book: Rulebook) -> tuple[str, ...]:
    folded = text.casefold()
    return tuple(word for word in book.settings[SharedHandoffSettings].jargon if word and word.casefold() in folded)


def _excerpt(text: str, most: int) -> str:
    return excerpt(clip(text, most * 4), most)


def _action(name: str, arguments: Any, book: Rulebook) -> Event:
    action: type[events.Action] | None = book.actions.get(name)
    if action is None:
        return events.BadAction(_excerpt(name, 60), "engine.action", f"no such action{nearest(name, book.actions)}")
    try:
        given = _bounded(arguments, [MAX_ARGUMENT_CHARS], MAX_ARGUMENT_DEPTH)
        try:
            return structure(given, action)
        except InputError:
            structure(mask_data(given), action)  # Fails too, and what its error quotes is masked.
            raise
    except InputError as error:
        return events.BadAction(name, action.rule, str(error) if isinstance(arguments, Mapping) else f"args {error}")


def _bounded(value: Any, budget: list[int], depth: int) -> Any:
    budget[0] -= len(value) if isinstance(value, str) else 1
    if budget[0] < 0 or depth < 0:
        raise InputError(f"past the limit of {MAX_ARGUMENT_CHARS:,} characters or {MAX_ARGUMENT_DEPTH} levels")
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, Mapping):
        return {
            _bounded(key_text(name), budget, depth): _bounded(item, budget, depth - 1) for name, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_bounded(item, budget, depth - 1) for item in value]
    return value


def _pick(data: Mapping[str, Any], field: str, known: Mapping[str, type]) -> type:
    name = data.get(field)
    if not isinstance(name, str):
        raise InputError(f"{field} is missing" if name is None else f"{field} must be a text")
    if name not in known:
        # An unknown kind is seldom a typo: it is the name of the caller's own tool.
        hint = f": use one of {', '.join(known)}" if field == "kind" else nearest(name, known)
        raise InputError(f'unknown {field} "{clip(name, 40)}"{hint}')
    return known[name]


def _checked_id(text: str, field: str) -> str:
    if len(text) > MAX_ID_CHARS:
        raise InputError(f"{field} is longer than the limit of {MAX_ID_CHARS} characters")
    return text


def _reset(text: str) -> float:
    return _moment(text, "resets_at")[0] if text else 0


def _moment(text: str, field: str = "at") -> Moment:
    try:
        at = datetime.fromisoformat(text.strip().upper().replace(":59:60", ":59:59"))  # Python has no leap second.
    except ValueError:
        at = None
    if at is None or (offset := at.utcoffset()) is None or at.year not in _YEARS:
        raise InputError(f"{field} must be an RFC 3339 time such as 2026-09-16T10:00:00Z, not {clip(text, 40)!r}")
    return at.timestamp(), int(offset.total_seconds() / 60)
