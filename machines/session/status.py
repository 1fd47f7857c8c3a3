"""The status report: gathered as plain data, and put into words."""

from datetime import datetime
from typing import Any

from batonpass.engine.text import Text, clip, joined, listed
from batonpass.formats.policy import Language
from batonpass.machines import coupling
from batonpass.machines.facts import GitBaseline
from batonpass.machines.records import Line, Notice, Session
from batonpass.machines.session import leases, lines
from batonpass.machines.turn import Turn

SESSIONS_SHOWN = 50
NOTICES_SHOWN = 10

HEADING = Text("Workspace {workspace} · batonpass is {switch}{head}", "工作区 {workspace} · batonpass {switch}{head}")
SWITCH = {"on": Text("on", "已开启"), "observe": Text("only observing", "只观察，不拦截"), "off": Text("off", "已关闭")}
COMMIT = Text(" · commit {head}", " · 提交 {head}")
NO_LINES = Text("No work is under way or saved.", "没有进行中或已保存的工作。")
LINE = Text("“{line}”: {states}", "“{line}”：{states}")
OPEN, FINISHED = Text("open", "未结束"), Text("finished", "已完成")
# A state that is left out has nothing to tell.
STATES = {
    "marathon": {
        "exploring": Text("being planned", "正在规划"),
        "planned": Text("the plan waits for your yes", "方案等你确认"),
        "running": Text("under way", "进行中"),
        "compacted": Text("under way", "进行中"),
        "handed_off": Text("waits to go on in a new session", "等待在新会话里继续"),
        "resuming": Text("about to go on, once that is confirmed", "确认后即可继续"),
        "verifying": Text("at the final checks", "正在做最后的验收"),
        "paused": Text("on hold", "已暂停"),
        "stopped": Text("ended early", "已终止"),
        "done": FINISHED,
    },
    "handoff": {
        "closing": Text("to be saved for a new session", "即将保存，留给新会话"),
        "frozen": Text("saved for a new session", "已保存，可在新会话里继续"),
        "registered": Text("a new session will start by itself", "会自动开新会话"),
        "notified": Text("a new session will start by itself", "会自动开新会话"),
        "launched": Text("moved to a new session", "已转到新会话"),
        "stale": Text("the handoff notes are out of date", "接续包已过期"),
    },
    "reset": {
        "signalled": Text("a fresh context would help", "建议清空上下文"),
        "saved": Text("what was tried is saved", "已保存试过的做法"),
        "restoring": Text("reading back what was tried", "正在读回试过的做法"),
        "guarded": Text("avoiding what has failed", "正在避开失败过的做法"),
        "blocked": Text("stuck on a failure that keeps coming", "卡在反复出现的失败上"),
        "asking": Text("stuck, and waiting for your advice", "卡住了，等你给方向"),
    },
}
DETAIL = Text("  {label}: {value}", "  {label}：{value}")
DETAILS = {
    "goal": Text("goal", "目标"),
    "holder": Text("session", "会话"),
    "batches": Text("batches done", "已完成批次"),
    "package": Text("handoff notes", "接续包"),
    "next": Text("goes on with", "接着做"),
    "baton_due": Text("new session due", "新会话启动时间"),
}
RESUME = Text("  to resume, say: {phrase}", "  想继续就说：{phrase}")
LOCKS = Text("Locks: {locks}", "锁：{locks}")
WAITING = Text("Session {id} waits for an answer: {question}", "会话 {id} 在等回复：{question}")
NOTICE = Text("Notice ({at}): {text}", "通知（{at}）：{text}")
LEDGER = Text(
    "Open in the ledger: {total} (to do: {task}, waiting for someone: {waiting}, problems: {issue})",
    "台账里未完成 {total} 项（待办 {task}，等别人 {waiting}，问题 {issue}）",
)
BAD_LEDGER = Text("The ledger is unreadable: {error}", "台账不可读：{error}")


def status_of(turn: Turn) -> dict[str, Any]:
    everyone = [] if turn.session.id else [session for _, session in turn.records.scan("session/", Session)]
    everyone.sort(key=lambda session: -session.last_at)
    baseline = turn.facts[GitBaseline()]
    report: dict[str, Any] = {
        "workspace": turn.place.root,
        "switch": turn.workspace_state.power.value,
        "language": turn.language,
        "user_language": _user_language(turn, everyone),
        "head": baseline.head if baseline else "",
        "lines": [_line(turn, line) for line in lines.all_lines(turn)],
        "leases": [
            {"line": lease.line, "session": lease.session, "domains": list(lease.domains)}
            for lease in leases.live_leases(turn)
        ],
        "sessions": _sessions(turn, everyone),
        "inbox": [
            {"at": moment(turn, notice.at), "line": notice.line, "text": notice.whole}
            for _, notice in turn.records.scan("inbox/", Notice)[-NOTICES_SHOWN:]
        ],
    }
    for protocol in turn.book.protocols:
        if protocol.status:
            protocol.status(turn, report)
    return report


def moment(turn: Turn, at: float) -> str:
    return datetime.fromtimestamp(at, turn.clock.tzinfo).isoformat(timespec="seconds")


def clock_time(turn: Turn, at: float) -> str:
    """For people."""
    return f"{datetime.fromtimestamp(at, turn.clock.tzinfo):%Y-%m-%d %H:%M}"


def _line(turn: Turn, line: Line) -> dict[str, Any]:
    resume = "" if line.finished else lines.resume_phrase(line.name)[turn.language]
    return {"line": line.name, "holder": line.holder, "goal": line.goal, "states": {}, "resume": resume}


def _user_language(turn: Turn, latest_first: list[Session]) -> str:
    """Empty if nobody has set one or spoken yet."""
    if turn.policy.language is not Language.AUTO:
        return turn.language
    speakers: list[Session | Line] = [turn.session, *latest_first, *lines.all_lines(turn)]
    return next((each.language for each in speakers if each.language), "")


def _sessions(turn: Turn, latest_first: list[Session]) -> list[dict[str, Any]]:
    own, described = turn.session, []
    for session in [session for session in latest_first if not session.ended][:SESSIONS_SHOWN]:
        turn.session = session
        described.append(
            {
                "id": session.id,
                "line": session.line,
                "states": turn.states(),
                "question": "".join(each.text for each in session.dialogue.unanswered[-1:]),
                "questions": [{"id": each.id, "text": each.text} for each in session.dialogue.unanswered],
                "last_at": moment(turn, session.last_at),
                "unattended": session.unattended,
                "guarded": coupling.in_marathon(turn) or bool(session.baton),
            }
        )
    turn.session = own
    return described


def describe(report: dict[str, Any]) -> Text:
    head = COMMIT.of(head=report["head"][:7]) if report["head"] else ""
    parts: list[Text | str] = [HEADING.of(workspace=report["workspace"], switch=SWITCH[report["switch"]], head=head)]
    for line in report["lines"]:
        parts.append(LINE.of(line=line["line"], states=_standing(line)))
        parts += [
            DETAIL.of(label=label, value=clip(" ".join(line[name].split()), 200))
            for name, label in DETAILS.items()
            if line.get(name)
        ]
        parts.append(RESUME.of(phrase=lines.resume_phrase(line["line"])) if line["resume"] else "")
    if not report["lines"]:
        parts.append(NO_LINES)
    locks = [leases.Lease(**lease, taken_at=0).describe() for lease in report["leases"]]
    parts.append(LOCKS.of(locks=listed(locks)))
    parts += [WAITING.of(**session) for session in report["sessions"] if session["question"]]
    parts += [NOTICE.of(**notice) for notice in report["inbox"]]
    if (ledger := report.get("ledger", {})).get("readout"):
        parts.append((BAD_LEDGER if ledger["error"] else LEDGER).of(**ledger))
    return joined(parts)


def _standing(line: dict[str, Any]) -> Text:
    """The states of a user's own machines keep the names that they gave them."""
    states = line["states"]
    words = [known[states[machine]] for machine, known in STATES.items() if states.get(machine) in known]
    own = [f"{machine} {state}" for machine, state in states.items() if machine not in STATES]
    return listed([*words, *own] or [OPEN if line["resume"] else FINISHED])
