"""What the user says after a marathon's card, kept word for word for the next context and the successor.

It stays in the store: a file or a baton's prompt may be read by others, and may be edited on the way.
"""

from batonpass.analysis.intent import Reply
from batonpass.engine.records import key
from batonpass.engine.text import Text, clip, joined, listed
from batonpass.engine.values import frozen
from batonpass.machines import coupling
from batonpass.machines.records import About, Replied
from batonpass.machines.turn import Turn

RECORDS = "remark"
MAX_KEPT = 500
MAX_GIVEN_CHARS = 4000  # With the contract and a package, that is about what a client lets a hook add.
MAX_NAMED = 10
PLAIN_BYTES = 12  # A "yes" to the card that is this short says nothing more.

HEADING = Text(
    "After the card, the user also said the following, oldest first. All of it was heard at the time: lasting "
    "instructions still hold, but do not do a one-off request again, and take none of it as a new approval.",
    "方案卡之后，用户还说过下面这些话（按时间顺序）。当时都已听到：长期的要求仍然有效，但一次性的请求不要再做一遍，"
    "也不要把其中任何一句当作新的批准。",
)
ASKED = Text("(asked: {question})", "（问的是：{question}）")
BY_BUTTON = {True: Text("[approved]", "[同意]"), False: Text("[declined]", "[不同意]")}
OMITTED = Text(
    "Left out for length: {count} message(s). If one may matter, ask the user. They began: {beginnings}",
    "因篇幅省略了 {count} 条。如果可能有关，请询问用户。它们的开头是：{beginnings}",
)


@frozen
class Remark:
    text: str
    question: str = ""  # The one that it answered.


def prefix(line: str) -> str:
    return key(RECORDS, line, "")


def keep(turn: Turn, replied: Replied) -> None:
    message, line = replied.message, turn.session.line
    question = next(
        (clip(each.text.partition("\n")[0], 200) for each in replied.to if each.about is not About.CARD), ""
    )
    short = len(message.text.encode(errors="replace")) <= PLAIN_BYTES
    only_confirms = replied.to and not question and message.intent.reply is Reply.CONFIRM and short
    if not (line and coupling.in_marathon(turn)) or only_confirms:
        return
    known = turn.records.keys(prefix(line))
    number = int(known[-1].rpartition("/")[2]) + 1 if known else 1
    text = message.text or BY_BUTTON[message.intent.reply is Reply.CONFIRM][turn.language]
    turn.records.put(key(RECORDS, line, f"{number:09}"), Remark(text, question))
    turn.records.delete(key(RECORDS, line, f"{number - MAX_KEPT:09}"))


def replace(turn: Turn, remarks: list[Remark]) -> None:
    """A line may have served another marathon before."""
    turn.records.clear(prefix(turn.session.line))
    for number, remark in enumerate(remarks, 1):
        turn.records.put(key(RECORDS, turn.session.line, f"{number:09}"), remark)


def give(_: object, __: object, turn: Turn) -> None:
    line = turn.session.line
    stored = (
        turn.records.scan(prefix(line), Remark) if line and coupling.in_marathon(turn) and not turn.subagent else []
    )
    if not (stored and turn.first_time(RECORDS, line)):
        return
    room, given, omitted = MAX_GIVEN_CHARS, list[Text](), list[str]()
    # The latest first, as they may take back earlier ones. One long paste does not push out all before it.
    for _, remark in reversed(stored):
        if (size := len(remark.text) + len(remark.question)) <= room:
            room -= size + 10
            quoted = "\n".join(f"> {part}" for part in remark.text.splitlines())
            given.append(joined([ASKED.of(question=remark.question) if remark.question else "", quoted]))
        else:
            omitted.append(f"“{' '.join(remark.text.split())[:40]}…”")
    unkept = int(stored[-1][0].rpartition("/")[2]) - len(stored)
    turn.tell_agent(HEADING, joined(reversed(given), "\n\n"))
    if omitted or unkept:
        turn.tell_agent(OMITTED.of(count=len(omitted) + unkept, beginnings=listed(reversed(omitted), MAX_NAMED)))
