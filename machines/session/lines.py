"""Sessions coming onto lines and leaving them. A line has one holder, and a session one line."""

import re
from itertools import chain, count

from batonpass.analysis.intent import fold
from batonpass.analysis.paths import safe_name
from batonpass.analysis.secrets import MASK, mask_secrets
from batonpass.engine.records import key
from batonpass.engine.text import Text, digest, listed
from batonpass.engine.values import evolve
from batonpass.machines import coupling
from batonpass.machines.coupling import MARATHON_RECORDS, Joined, NoSuchLine, ResetState, SetAside, TookUpTask
from batonpass.machines.events import UserMessage
from batonpass.machines.records import POSITIONS, Dialogue, Line, Session, line_key, own_key, session_key
from batonpass.machines.session import remarks
from batonpass.machines.turn import Turn

MAX_NAME_CHARS = 48
_FILLER = frozenset(
    """a an the and or of to for in on at with from into by so that it its all every each our my this new please
    add fix make update write create implement change move finish support handle refactor improve build get""".split()  # noqa: SIM905
)
_FILLER_ZH = "请|帮我|把|将|给|为|的|并且?|和|做完|完成|实现|修复|增加|添加|新增|一下|一个|所有|全部|这个"

BAD_NAME = Text(
    "A line's name is one line of 1 to {most} characters, without “·”, quotes or spaces at its ends. "
    "Next: choose such a name.",
    "线名应为一行、1 到 {most} 个字符，不含“·”和引号，首尾没有空格。下一步：换一个这样的名字。",
).of(most=MAX_NAME_CHARS)
HELD = Text(
    "The line “{line}” is held by {holder}. Next: use another name, or ask the user to say “{phrase}”.",
    "工作线“{line}”由{holder}持有。下一步：换一个线名，或请用户说“{phrase}”。",
)
NOTHING_TO_RESUME = Text(
    "There is nothing to resume under “{line}”. These phrases would work: {phrases}",
    "“{line}”没有可以接续的内容。可用的说法有：{phrases}",
)
BY_SESSION = Text("session {session}", "会话 {session} ")
BY_BATON = Text("a waiting baton", "一个待启动的自动接续")
RESUME_PHRASE = Text("resume line {line}", "接续 {line}")


def name_fault(name: str) -> Text | None:
    plain = name == name.strip() and name.isprintable() and not set(name) & set('·"“”`「」')
    return None if plain and 0 < len(name) <= MAX_NAME_CHARS else BAD_NAME


def name_from(goal: str) -> str:
    """A word or two that a person would type: "invoice-rounding", or "文献去重"."""
    text = mask_secrets(goal).replace(MASK, " ").lower()
    if chinese := [
        run for found in re.findall(r"[\u4e00-\u9fff]+", text) for run in re.split(_FILLER_ZH, found) if run[1:]
    ]:
        return max(chinese, key=lambda run: min(len(run), 4))[:4]
    words = [word for word in re.findall(r"[^\W_]+", text) if word not in _FILLER and 1 < len(word) <= 12]
    return "-".join(words[:2]) or "main"


def free_name(goal: str, turn: Turn) -> str:
    """Short names repeat, and another line's work must not be replaced."""
    name = name_from(goal)
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    return next(each for each in names if (line := turn.line_named(each)) is None or line.finished)


def file_stem(line: str) -> str:
    """Different for different lines, even on a file system that ignores case."""
    safe = safe_name(line)
    return safe if safe == line.lower() else f"{safe}-{digest(line)[:4]}"


def resume_phrase(line: str) -> Text:
    # A name that could be taken for a sentence goes in quotes.
    plain = all(character.isalnum() or character in "_-./" for character in line) and len(line) <= 24
    return RESUME_PHRASE.of(line=line if plain else f'"{line}"')


def all_lines(turn: Turn) -> list[Line]:
    return [line for _, line in turn.records.scan("line/", Line)]


def find_line(turn: Turn, typed: str) -> Line | None:
    return turn.line_named(typed) or next((line for line in all_lines(turn) if fold(line.name) == fold(typed)), None)


def report_unknown(turn: Turn, typed: str) -> None:
    """Where the context reset is in use, it has the last word on a line."""
    if coupling.uses(turn, ResetState):
        turn.signal(NoSuchLine(typed))
    else:
        list_resumable(turn, typed)


def list_resumable(turn: Turn, typed: str) -> None:
    """Say which lines can be resumed. In a workspace that has none, the phrase was probably meant otherwise."""
    if phrases := [resume_phrase(line.name) for line in all_lines(turn) if not line.finished]:
        turn.tell_both(NOTHING_TO_RESUME.of(line=typed, phrases=listed(phrases)))


def held_by_another(turn: Turn, name: str) -> Text | None:
    line = turn.line_named(name)
    if line is None or line.finished or line.holder == turn.session.id:
        return None
    if line.baton_waits:
        holder = BY_BATON
    elif line.holder and not turn.session_named(line.holder).ended:
        holder = BY_SESSION.of(session=line.holder)
    else:
        return None
    return HELD.of(line=name, holder=holder, phrase=resume_phrase(name))


def join(turn: Turn, name: str) -> None:
    """Bring the session's own task onto a line."""
    if turn.session.line != name:
        _release(turn)
        earlier = turn.line_named(name) or Line(name)
        _supersede(turn, earlier)
        turn.records.put(line_key(name), Line(name, baton_waits=earlier.baton_waits))
        turn.records.rename(own_key(turn.session.id, "lineless", MARATHON_RECORDS), key(MARATHON_RECORDS, name))
        turn.records.clear(own_key(turn.session.id, "lineless", ""))
        turn.session = evolve(turn.session, line=name, lost="")
        turn.signal(Joined())
    session = turn.session
    turn.update_line(
        lambda old: evolve(
            old, holder=session.id, task=turn.task, language=session.language, consent=session.consent, finished=False
        )
    )


def take_up(turn: Turn, name: str) -> None:
    """Take over a line with its task, its goal and the consent given on it."""
    earlier = turn.line_named(name) or Line(name)
    session = turn.session
    unanswered = turn.session_named(earlier.holder).dialogue.unanswered if earlier.holder != session.id else ()
    inherits_task = earlier.task != turn.task
    turn.session = evolve(
        turn.session,
        dialogue=evolve(
            session.dialogue, parked=(*session.dialogue.parked, *(each for each in unanswered if each.was_parked))
        ),
        task=earlier.task or session.task,
        language=session.language or earlier.language,
        consent=earlier.consent if session.consent is None else session.consent,
    )
    if isinstance(turn.envelope.event, UserMessage):
        # Only a parked question comes along. The user has gone on without the others, and can no longer answer them.
        for question in unanswered:
            if not question.was_parked:
                turn.drop_notices(name, question.topic)
    join(turn, name)
    turn.update_line(
        lambda old: evolve(old, goal=earlier.goal, domains=earlier.domains, batch_calls=earlier.batch_calls)
    )
    if inherits_task:
        turn.signal(TookUpTask(name))


def finish(turn: Turn) -> None:
    """The line's work is over; the session stays on it only so that its last state shows."""
    turn.update_line(lambda old: evolve(old, finished=True, goal="", domains=(), batch_calls=0))
    turn.records.delete(key("lease", turn.session.line))
    turn.heard = evolve(turn.heard, request="", latest="")


def leave_finished(turn: Turn) -> None:
    """New work does not begin on a finished line, which any session may take."""
    if (line := turn.line) and line.finished:
        _release(turn)
        turn.session = evolve(turn.session, line="")


def leave(turn: Turn) -> None:
    """Free the session of its line and task. What belongs to the line stays, to be resumed."""
    turn.inform(SetAside())
    _release(turn)
    turn.records.clear(own_key(turn.session.id, "lineless", ""))
    turn.heard = evolve(turn.heard, request="", latest="")
    turn.session = _freed(turn, turn.session)
    turn.session = evolve(turn.session, baton="", unattended=False, undecided=())


def carry_positions(turn: Turn, source: str, target: str) -> None:
    """Its files are as the session left them, so a new task disarms no gate and gives no counted call back."""
    ours, theirs = turn.positions_of(source), turn.positions_of(target)
    both = {name: evolve(each, used=max(each.used, ours[name].used)) for name, each in theirs.items() if name in ours}
    if ours:
        turn.records.put(key(POSITIONS, target), ours | theirs | both)


def _release(turn: Turn) -> None:
    if line := turn.line:
        turn.records.delete(key("lease", line.name))
        if line.goal or line.domains:
            turn.update_line(lambda old: evolve(old, holder=""))
        else:
            turn.records.clear(remarks.prefix(line.name))
            turn.records.delete(line_key(line.name))  # Nothing on it can be resumed.


def _supersede(turn: Turn, line: Line) -> None:
    if line.holder:
        holder = _freed(turn, turn.session_named(line.holder))
        turn.records.put(session_key(holder.id), evolve(holder, lost="" if line.finished else line.name))
        turn.records.delete(key("lease", line.name))


def _freed(turn: Turn, session: Session) -> Session:
    fresh_task = f"{session.id}~{digest(session.task)[:6]}"
    return evolve(session, line="", lost="", task=fresh_task, dialogue=Dialogue())
