"""Offers a line's package to the session that comes for it, by baton or by hand."""

from batonpass.analysis import commands
from batonpass.analysis.intent import Control, fold
from batonpass.analysis.secrets import excerpt
from batonpass.analysis.shell.model import CallClass
from batonpass.engine.documents import Contents, Found
from batonpass.engine.errors import InputError
from batonpass.engine.records import key
from batonpass.engine.text import Text, joined, md5
from batonpass.engine.values import evolve
from batonpass.formats.package import Package, locate_packages, parse_package, render_package
from batonpass.formats.package_blocks import find_blocks
from batonpass.formats.quoting import printable
from batonpass.machines import coupling
from batonpass.machines.coupling import ChangeWork, MarathonState, NoPackage, Offered, ResumeWanted, Taken
from batonpass.machines.events import BatonPrompt, UserMessage
from batonpass.machines.facts import Documents, as_filed, locate
from batonpass.machines.handoff import batons, messages
from batonpass.machines.handoff.package import folder_of, was_unasked, write_entry
from batonpass.machines.handoff.state import Handoff
from batonpass.machines.records import About, Line, line_key
from batonpass.machines.session import lines
from batonpass.machines.turn import Turn

# By baton


def is_news(_: Handoff, prompt: BatonPrompt, turn: Turn) -> bool:
    """A host may send a session its own prompt twice."""
    return not turn.subagent and (not prompt.baton or prompt.baton != turn.session.baton)


def finds_package_edited(handoff: Handoff, prompt: BatonPrompt, turn: Turn) -> bool:
    return _is_live(handoff, prompt) and is_news(handoff, prompt, turn) and _edit_of(handoff, turn) is not None


def offer_edited(handoff: Handoff, prompt: BatonPrompt, turn: Turn) -> Handoff:
    offer(handoff, prompt, turn)
    return batons.withdraw(handoff, messages.WHY_EDITED, turn)


def offer(handoff: Handoff, prompt: BatonPrompt, turn: Turn) -> None:
    offered = Offered(
        prompt.line, handoff.package, handoff.path, prompt.baton or "unknown", _fault(handoff, prompt, turn)
    )
    turn.signal(offered if offered.fault else ChangeWork(offered, line=prompt.line))


def _is_live(handoff: Handoff, prompt: BatonPrompt) -> bool:
    return handoff.baton is not None and handoff.baton.id == prompt.baton and handoff.baton.attempts > 0


def _fault(handoff: Handoff, prompt: BatonPrompt, turn: Turn) -> Text | None:
    if not _is_live(handoff, prompt):
        taken = handoff.last_taken is not None and handoff.last_taken.id == prompt.baton
        return messages.BATON_TAKEN if taken else messages.NO_SUCH_BATON
    if prompt.md5.lower() != handoff.md5:
        return messages.WRONG_MD5 if prompt.md5 else messages.NO_MD5
    return _edit_of(handoff, turn)


def _edit_of(handoff: Handoff, turn: Turn) -> Text | None:
    found = turn.facts[Contents(handoff.path)]
    if found is None or found.digest == handoff.md5:
        return None
    return messages.ONLY_LINE_ENDS if md5(found.text.encode()) == handoff.md5 else messages.PACKAGE_CHANGED


# By hand


def asks_to_resume(_: object, message: UserMessage, __: Turn) -> bool:
    return message.intent.control is Control.RESUME_LINE


def look_for_line(_: object, message: UserMessage, turn: Turn) -> None:
    typed = message.intent.target
    if known := lines.find_line(turn, typed):
        names = [known.name]
    else:
        stored = [line.name for line in lines.all_lines(turn) if not line.finished]
        names = [name for name in dict.fromkeys([*stored, *_brought(turn)]) if fold(typed) in ("", fold(name))]
    if len(names) > 1:
        options = (f"{number}. {name} {_goal_of(name, turn)}".strip() for number, name in enumerate(names, 1))
        question = messages.WHICH.of(options=joined(options))
        turn.ask(About.WHICH_LINE, question, options=tuple(names))
        turn.tell_agent(question)
    else:
        turn.signal(ResumeWanted(names[0] if names else typed))


def _goal_of(name: str, turn: Turn) -> str:
    line = turn.line_named(name)
    return f"({printable(excerpt(line.goal, 60))})" if line and line.goal else ""


def _brought(turn: Turn) -> dict[str, str]:
    """The lines, with their files, of packages that were written by hand or on another machine."""
    paths: dict[str, str] = {}
    for path, found in (turn.facts[Documents(folder_of(turn), "*.md")] or {}).items():
        try:
            if not found.ours and (found.error or find_blocks(found.text, path)):
                paths |= {package.line: path for package, _ in locate_packages(_text(found), path)}
        except InputError as error:
            turn.tell_both(messages.UNREADABLE.of(error=error))
    return {line: path for line, path in paths.items() if not lines.name_fault(line)}


def _text(found: Found) -> str:
    if found.error:
        raise InputError(found.error)
    return found.text


def read_back(handoff: Handoff, wanted: ResumeWanted, turn: Turn) -> Handoff | None:
    """Freeze the package as it now is on disk."""
    path = handoff.path or _brought(turn).get(wanted.line)
    if not path or handoff.outdated:
        if coupling.uses(turn, MarathonState):
            turn.signal(NoPackage(wanted.line))
        else:
            lines.report_unknown(turn, wanted.line)
        return None
    found = turn.facts[Contents(path)] or Found()
    try:
        handoff = _refrozen(evolve(handoff, line=wanted.line, path=path), found, turn)
    except InputError as error:
        turn.tell_both(messages.UNREADABLE.of(error=error))
        if not (wanted.vouched and handoff.package):
            return None
    package = handoff.package
    unsafe = package is not None and commands.named(package.check.command, turn.place).kind >= CallClass.WRITE
    fault = messages.UNSAFE_CHECK if unsafe and not wanted.vouched else None
    turn.signal(ChangeWork(Offered(wanted.line, package, path, fault=fault, vouched=wanted.vouched), line=wanted.line))
    return handoff


def _refrozen(handoff: Handoff, found: Found, turn: Turn) -> Handoff:
    if handoff.package and not (found.digest or found.error):
        filed = as_filed(handoff.package, handoff.path, turn)
        text = turn.published(handoff.path) or render_package(filed, turn.language)
        turn.publish(handoff.path, text, unasked=was_unasked(handoff.path, turn))
        return evolve(handoff, md5=md5(text.encode()))
    if found.digest == handoff.md5 and not found.error:
        return handoff
    package = parse_package(_text(found), handoff.path, handoff.line)
    if handoff.package and package.check == as_filed(handoff.package.check, handoff.path, turn):
        package = evolve(package, check=handoff.package.check)  # The file may mask it, and the edit left it alone.
    _adopt(package, turn)
    handoff = evolve(handoff, package=package, md5=found.digest)
    if turn.follows("handoff.freeze"):
        write_entry(handoff, turn)
    return handoff


def _adopt(package: Package, turn: Turn) -> None:
    line = turn.line_named(package.line) or Line(package.line)
    domains = locate(turn, package.domains) or line.domains or (".",)
    turn.records.put(line_key(line.name), evolve(line, goal=package.goal, domains=domains, finished=False))


def hand_over(handoff: Handoff, taken: Taken, turn: Turn) -> Handoff:
    baton = handoff.baton
    by_baton = baton is not None and baton.id == taken.baton
    handoff = batons.spend(handoff, turn) if by_baton else batons.take_by_hand(handoff, turn)
    return evolve(handoff, last_taken=baton if by_baton else None, owes_rewrite=False, withdrew_baton=False)


def line_of_baton(baton: str, turn: Turn) -> str | None:
    return turn.records.get(key("baton", baton), str)
