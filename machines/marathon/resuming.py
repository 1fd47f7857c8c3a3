"""Taking up a marathon again: from its archive, or as a line's successor."""

from batonpass.analysis.intent import Control, fold
from batonpass.analysis.secrets import excerpt
from batonpass.engine.documents import Contents
from batonpass.engine.errors import InputError
from batonpass.engine.records import key
from batonpass.engine.text import Text, digest, joined
from batonpass.engine.values import evolve
from batonpass.formats import cards
from batonpass.formats.archive import ARCHIVE_PATTERN, Archive
from batonpass.formats.quoting import printable
from batonpass.machines import coupling
from batonpass.machines.coupling import (
    ArchiveChosen,
    ChangeWork,
    HandoffState,
    MarathonState,
    NoPackage,
    Taken,
    Working,
)
from batonpass.machines.events import UserMessage
from batonpass.machines.facts import Documents
from batonpass.machines.marathon import messages, survey, touched
from batonpass.machines.marathon.card import located, nothing_asked
from batonpass.machines.marathon.checkpoint import read_archive, with_progress_of
from batonpass.machines.marathon.state import History, Marathon
from batonpass.machines.records import About
from batonpass.machines.session import lines, remarks
from batonpass.machines.turn import Turn


def asks_to_resume(_: Marathon, message: UserMessage, turn: Turn) -> bool:
    # Where the handoff chain is in use, it has the first word on a line.
    control = message.intent.control
    return control is Control.RESUME_MARATHON or (
        control is Control.RESUME_LINE and not coupling.uses(turn, HandoffState)
    )


def nothing_is_saved(_: Marathon, message: UserMessage, turn: Turn) -> bool:
    return message.intent.control is Control.RESUME_MARATHON and not _saved(turn)[0]


def say_nothing_is_saved(_: Marathon, __: UserMessage, turn: Turn) -> None:
    turn.tell_both(*_saved(turn)[1])
    turn.tell_user(messages.NO_ARCHIVE)


def look_for_archives(marathon: Marathon, message: UserMessage, turn: Turn) -> None:
    target = message.intent.target
    if message.intent.control is Control.RESUME_LINE:
        look_for_line(marathon, NoPackage(target), turn)
    elif found := _resumable(turn):
        _choose(_named(found, target) or found, turn)


def look_for_line(_: Marathon, wanted: NoPackage, turn: Turn) -> None:
    if found := [one for one in _resumable(turn) if fold(wanted.line) in ("", fold(one.line))]:
        _choose(found, turn)
    else:
        lines.report_unknown(turn, wanted.line)


def _resumable(turn: Turn) -> list[ArchiveChosen]:
    found, complaints = _saved(turn)
    turn.tell_both(*complaints)
    return found


def _saved(turn: Turn) -> tuple[list[ArchiveChosen], list[Text]]:
    """The marathons that can be resumed, and what to say of the archives that cannot be read."""
    complaints = []
    stored = {marathon.path: marathon for _, marathon in turn.records.scan("marathon/", Marathon) if marathon.path}
    files = turn.facts[Documents(turn.book.archive_folder, ARCHIVE_PATTERN)] or {}
    # The store has a marathon whose file could not be written, or was lost to `git clean`.
    found = {
        path: ArchiveChosen(path, marathon.archive.line, marathon.archive)
        for path, marathon in stored.items()
        if marathon.state is not MarathonState.STOPPED
    }
    for path, file in files.items():
        known = stored.get(path)
        try:
            archive = read_archive(file, path, known.archive.finished if known else 0)
        except InputError as error:
            complaints.append(messages.UNREADABLE.of(error=error))
            continue
        if known and file.ours:
            archive = known.archive
        found[path] = ArchiveChosen(path, known.archive.line if known else _free_line(archive, path, turn), archive)
    return [found[path] for path in sorted(found)], complaints


def _free_line(archive: Archive, path: str, turn: Turn) -> str:
    """An archive from elsewhere may name a line that means other work here."""
    name = lines.name_from(archive.contract.goal) if lines.name_fault(archive.line) else archive.line
    there = turn.records.get(key("marathon", name), Marathon)
    in_use = there is not None and there.state not in (MarathonState.DONE, MarathonState.STOPPED)
    return f"{name[:40]}-{digest(path)[:4]}" if in_use else name


def _named(found: list[ArchiveChosen], target: str) -> list[ArchiveChosen]:
    wanted = fold(target)
    exact = [one for one in found if wanted in (fold(one.path), fold(one.line))]
    return exact or [one for one in found if wanted and wanted in fold(one.archive.contract.goal)]


def _choose(found: list[ArchiveChosen], turn: Turn) -> None:
    if len(found) > 1:
        _offer_choice(found, turn)
        return
    turn.signal(ChangeWork(found[0], line=found[0].line))


def _offer_choice(found: list[ArchiveChosen], turn: Turn) -> None:
    options = [
        messages.OPTION.of(
            number=number,
            goal=printable(excerpt(one.archive.contract.goal, 80)),
            finished=one.archive.finished,
            total=len(one.archive.contract.batches),
            path=one.path,
        )
        for number, one in enumerate(found, 1)
    ]
    question = messages.WHICH.of(options=joined(options))
    turn.ask(About.WHICH_MARATHON, question, options=tuple(one.path for one in found))
    turn.tell_agent(question)


def take_up(marathon: Marathon, chosen: ArchiveChosen, turn: Turn) -> Marathon:
    known = turn.records.get(key("marathon", chosen.line), Marathon)
    lines.take_up(turn, chosen.line)
    archive = evolve(chosen.archive, line=chosen.line, contract=located(chosen.archive.contract, turn))
    if known and known.path == chosen.path:
        done = known.contract.batches[: known.archive.finished]
        contract = evolve(archive.contract, batches=done + archive.contract.batches[len(done) :])
        archive = with_progress_of(evolve(archive, contract=contract), known.archive)
    else:
        known = Marathon(batch_head=survey.head(turn), history=History(unseen=archive.finished))
        touched.forget(turn)
        turn.records.delete(key("survey", chosen.line))
    file = turn.facts[Contents(chosen.path)]
    turn.update_line(lambda old: evolve(old, goal=archive.request or archive.contract.goal))
    turn.signal(Working())
    marathon = evolve(known, state=marathon.state, archive=archive, path=chosen.path)
    marathon = evolve(change_hands_unconfirmed(marathon, chosen, turn), read_back=file.digest if file else "")
    remarks.give(marathon, chosen, turn)
    show_resume_card(marathon, chosen, turn)
    return marathon


def change_hands(marathon: Marathon, taken: Taken, turn: Turn) -> Marathon:
    """Only a live baton carries the user's confirmation and approvals along."""
    return _in_new_hands(marathon, turn) if taken.baton else change_hands_unconfirmed(marathon, taken, turn)


def change_hands_unconfirmed(marathon: Marathon, _: object, turn: Turn) -> Marathon:
    return evolve(_in_new_hands(marathon, turn), confirmed=False, approved_risks=())


def _in_new_hands(marathon: Marathon, turn: Turn) -> Marathon:
    """Steps and counters were the last session's."""
    return evolve(marathon, evidence=marathon.evidence.afresh(0), calls_before=turn.context.calls)


def came_by_baton(marathon: Marathon, _: object, __: Turn) -> bool:
    """Every other way into `resuming` takes the confirmation back."""
    return marathon.confirmed


def show_resume_card(marathon: Marathon, event: object, turn: Turn) -> None:
    if isinstance(event, ArchiveChosen) or nothing_asked(marathon, event, turn):
        card = cards.resume_card(marathon.archive, marathon.path, turn.language)
        # The card names only the batches, but the user confirms the whole contract.
        turn.ask(About.CARD, joined([cards.contract_summary(marathon.contract, turn.language), card]))
        turn.tell_agent(messages.AWAIT_CONFIRMATION)
