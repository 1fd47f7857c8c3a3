"""The status report: gathered as plain data, and put into words."""

from datetime import datetime
from typing import Any

from batonpass.engine.text import Text, clip, joined, listed
from batonpass.machines import coupling
from batonpass.machines.facts import GitBaseline
from batonpass.machines.records import Line, Notice, Session
from batonpass.machines.session import leases, lines
from batonpass.machines.turn import Turn

SESSIONS_SHOWN = 50
NOTICES_SHOWN = 10

HEADING = Text("Workspace {workspace} · batonpass is {switch}{head}", "工作区 {workspace} · batonpass：{switch}{head}")
NO_LINES = Text("No lines of work.", "没有工作线。")
LINE = Text("Line “{line}”: {states}", "工作线“{line}”：{states}")
DETAILS = {
    "goal": Text("goal", "目标"),
    "holder": Text("session", "会话"),
    "batches": Text("batches", "批次"),
    "package": Text("package", "接续包"),
    "next": Text("next", "下一步"),
    "baton_due": Text("new session due", "新会话启动时间"),
    "resume": Text("to resume, say", "接续口令"),
}
LOCKS = Text("Locks: {locks}", "锁：{locks}")
WAITING = Text("Session {id} waits for an answer: {question}", "会话 {id} 在等回复：{question}")
NOTICE = Text("Notice ({at}): {text}", "通知（{at}）：{text}")


def status_of(turn: Turn) -> dict[str, Any]:
    baseline = turn.facts[GitBaseline()]
    report: dict[str, Any] = {
        "workspace": turn.place.root,
        "switch": turn.workspace_state.power.value,
        "language": turn.language,
        "head": baseline.head if baseline else "",
        "lines": [_line(turn, line) for line in lines.all_lines(turn)],
        "leases": [
            {"line": lease.line, "session": lease.session, "domains": list(lease.domains)}
            for lease in leases.live_leases(turn)
        ],
        "sessions": [] if turn.session.id else _sessions(turn),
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


def _line(turn: Turn, line: Line) -> dict[str, Any]:
    resume = "" if line.finished else lines.resume_phrase(line.name)[turn.language]
    return {"line": line.name, "holder": line.holder, "goal": line.goal, "states": {}, "resume": resume}


def _sessions(turn: Turn) -> list[dict[str, Any]]:
    """The most recently active first."""
    everyone = [session for _, session in turn.records.scan("session/", Session) if not session.ended]
    own, described = turn.session, []
    for session in sorted(everyone, key=lambda session: -session.last_at)[:SESSIONS_SHOWN]:
        turn.session = session
        described.append(
            {
                "id": session.id,
                "line": session.line,
                "states": {
                    machine.name: machine.chart.shown(turn.value_of(machine).state) for machine in turn.book.shown
                },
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
    head = f" · HEAD {report['head'][:7]}" if report["head"] else ""
    parts: list[Text | str] = [HEADING.of(workspace=report["workspace"], switch=report["switch"], head=head)]
    for line in report["lines"]:
        marathon_first = sorted(line["states"].items(), key=lambda entry: entry[0] != "marathon")
        states = ", ".join(f"{machine} {state}" for machine, state in marathon_first)
        parts.append(LINE.of(line=line["line"], states=states))
        parts += [
            joined(["  ", label, ": ", clip(" ".join(line[name].split()), 200)], "")
            for name, label in DETAILS.items()
            if line.get(name)
        ]
    if not report["lines"]:
        parts.append(NO_LINES)
    locks = [leases.Lease(**lease, taken_at=0).describe() for lease in report["leases"]]
    parts.append(LOCKS.of(locks=listed(locks)))
    parts += [WAITING.of(**session) for session in report["sessions"] if session["question"]]
    parts += [NOTICE.of(**notice) for notice in report["inbox"]]
    parts.append(report.get("ledger", {}).get("readout", ""))
    return joined(parts)
