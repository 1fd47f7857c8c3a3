"""A journal entry as one short step, for the timeline in the terminal and for `status --watch`."""

from collections.abc import Mapping
from typing import Any

from attrs import frozen

from batonpass.engine.text import Text, clip
from batonpass.formats import cards
from batonpass.harness.reports.story import Tone

MAX_CHARS = 160
_KINDS = {
    "session_end": Text("The session ended", "会话结束"),
    "compact": Text("The context was compacted", "上下文已压缩"),
    "stop": Text("The agent ended its turn", "AI 结束了这一轮"),
    "launch_failed": Text("A new session could not be started", "新会话没能启动"),
}
_ACTIONS = {
    "marathon_plan": Text("The agent showed a plan", "AI 给出了方案"),
    "marathon_batch_done": Text("A batch was closed", "完成了一个批次"),
    "marathon_finish": Text("The final checks were accepted", "验收通过"),
    "handoff_write": Text("The work was saved for a new session", "工作已保存，留给新会话"),
    "handoff_accept": Text("The new session took the work over", "新会话已接手"),
    "progress_write": Text("The agent saved what it has tried", "AI 保存了试过的做法"),
    "ask_user": Text("The agent asked you a question", "AI 向你提问"),
}
_REFUSED = {
    "stop": Text("The agent wanted to stop, and was told to go on", "AI 想停下，已让它继续"),
    "marathon_plan": Text("A plan was sent back", "方案被退回"),
    "marathon_batch_done": Text("A batch could not be closed yet", "批次还不能结束"),
    "marathon_finish": Text("The work could not be finished yet", "还不能收尾"),
}
BEGAN = Text("Session {id} began", "会话 {id} 开始")
REOPENED = Text("Session {id} was opened again", "会话 {id} 重新打开")
MESSAGE = Text("Message: {words}", "消息：{words}")
AGENT = Text("The agent says: {words}", "AI 说：{words}")
FAILED = Text("That failed{error}", "失败了{error}")
HELD = {"deny": Text("Refused: {call}", "已拒绝：{call}"), "ask": Text("Needs your yes: {call}", "等你同意：{call}")}


@frozen
class Step:
    at: str  # As in the journal.
    text: str
    tone: Tone = Tone.PLAIN
    routine: bool = False
    rules: tuple[str, ...] = ()  # Those that held it up, or warned.


def step_of(entry: Mapping[str, Any], language: str) -> Step | None:
    """None for bookkeeping."""
    kind, verdict, summary = entry["type"], entry["verdict"], clip(" ".join(entry["summary"].split()), MAX_CHARS)
    name = summary if kind == "action" else kind
    rules = tuple(dict.fromkeys(found["rule"] for found in entry["findings"] if found["verdict"] != "note"))
    text, tone, routine = _KINDS.get(kind) or _ACTIONS.get(name), Tone.PLAIN, kind == "stop"
    if verdict in HELD:
        text = HELD[verdict].of(call=summary) if kind == "tool_call" else _REFUSED.get(name)
        tone, routine = Tone.HELD, False
    elif kind == "tool_call":
        text, tone, routine = Text(summary), Tone.FAINT, True
    elif kind == "tool_result" and summary.startswith("failed"):
        text, tone, routine = FAILED.of(error=summary.removeprefix("failed").rstrip(":")), Tone.BAD, True
    elif kind == "session_start" and summary != "compact":
        text = (REOPENED if summary == "resume" else BEGAN).of(id=entry["session"])
    elif kind == "client_ended" and entry["to_user"]:
        text, tone = Text(entry["to_user"]), Tone.HELD
    elif kind == "agent_message" and summary:
        text, routine = AGENT.of(words=cards.quoted(summary)), True
    elif kind == "user_message" and summary and not summary.startswith("baton "):
        text = MESSAGE.of(words=cards.quoted(summary))
    return Step(entry["at"], text[language], tone, routine and not rules, rules) if text else None
