"""Compares the paths of the card's constraints with their contents at the confirmation, ignored files included."""

from batonpass.analysis.paths import is_disposable
from batonpass.engine.codec import Record
from batonpass.engine.effects import Effect
from batonpass.engine.facts import Fact
from batonpass.engine.text import Text, listed
from batonpass.engine.values import evolve, frozen
from batonpass.engine.workspace import ABSENT, FOLDER, NOTHING, EffectContext, Sight
from batonpass.machines.marathon import messages, survey
from batonpass.machines.marathon.state import Marathon
from batonpass.machines.turn import Turn


@frozen
class Breaches:
    changed: dict[str, str]  # Each file, with its content now.
    unlisted: tuple[str, ...]  # Patterns that name too many files, or that lie outside the workspace.


@frozen
class ListConstrained(Effect):
    """A pattern that is listed already keeps that listing."""

    line: str
    patterns: tuple[str, ...]

    def run(self, context: EffectContext) -> None:
        known = _listings(context, self.line)
        sights = {pattern: known.get(pattern) or context.workspace.look((), [pattern]) for pattern in self.patterns}
        listings = {pattern: sight for pattern, sight in sights.items() if sight}
        if listings != known:
            context.keep({survey.constrained_key(self.line): Record(_Listings(listings))})


@frozen
class _Listings:
    sights: dict[str, Sight]


@frozen
class Constrained(Fact[Breaches]):
    answer = Breaches
    line: str
    patterns: tuple[str, ...]

    def fetch(self, context: EffectContext) -> Breaches:
        listings, changed, unlisted = _listings(context, self.line), {}, []
        for pattern in self.patterns:
            then = listings.get(pattern)
            now = context.workspace.look(then.entries, [pattern]) if then and not then.unlisted else None
            if then is None or now is None or now.unlisted:
                unlisted.append(pattern)
                continue
            for path, entry in now.entries.items():
                before = then.entries.get(path, NOTHING).content
                # Running the tests leaves build output and the like in a folder that nobody changed.
                by_the_way = before == ABSENT and is_disposable(path) and not is_disposable(pattern)
                if entry.content != before and not ({entry.content, before} == {ABSENT, FOLDER} or by_the_way):
                    changed[path] = entry.content
        return Breaches(changed, tuple(unlisted))


def _listings(context: EffectContext, line: str) -> dict[str, Sight]:
    stored = context.read(lambda records: records.get(survey.constrained_key(line), _Listings))
    return stored.sights if stored else {}


def _patterns(marathon: Marathon, turn: Turn) -> tuple[str, ...]:
    constraints = marathon.contract.constraints if turn.follows("marathon.constraint") else ()
    return tuple(dict.fromkeys(path for constraint in constraints for path in constraint.paths))


def watch(marathon: Marathon, turn: Turn) -> None:
    if (patterns := _patterns(marathon, turn)) and turn.book.on_disk:
        turn.perform(ListConstrained(turn.session.line, patterns))


def _compared(marathon: Marathon, turn: Turn) -> Breaches:
    patterns = _patterns(marathon, turn)
    return (turn.facts[Constrained(turn.session.line, patterns)] if patterns else None) or Breaches({}, patterns)


def uncompared(marathon: Marathon, turn: Turn) -> tuple[str, ...]:
    return _compared(marathon, turn).unlisted


def _new_breaches(marathon: Marathon, turn: Turn) -> dict[str, str]:
    found = _compared(marathon, turn)
    surveyed = (survey.changed(turn) or {}) if found.unlisted else {}
    changed = {path: now for path, now in surveyed.items() if turn.place.within(found.unlisted, path)} | found.changed
    new = [path for path in changed if marathon.history.breaches.get(path) != changed[path]]
    return {
        path: changed[path] for path in survey.not_by_others(marathon, new, turn) if not survey.is_document(path, turn)
    }


def broken(marathon: Marathon, _: object, turn: Turn) -> Text | None:
    paths = _new_breaches(marathon, turn)
    constraints = marathon.contract.constraints
    texts = [each.text for each in constraints if any(turn.place.within(each.paths, path) for path in paths)]
    return messages.BREACHED.of(paths=listed(paths, 30), constraints=listed(texts)) if paths else None


def note_breaches(marathon: Marathon, _: object, turn: Turn) -> Marathon:
    """The user has let them through, or the rule only warns."""
    breaches = marathon.history.breaches | _new_breaches(marathon, turn)
    return evolve(marathon, history=evolve(marathon.history, breaches=breaches))
