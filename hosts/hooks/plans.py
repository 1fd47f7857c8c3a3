"""Follows a plan through the client's own plan dialog. The engine decides what the answer confirms."""

import os
from collections.abc import Callable

from attrs import evolve

from batonpass.engine.verdicts import Decision
from batonpass.hosts import messages
from batonpass.hosts.clients.common import Fields
from batonpass.hosts.clients.hook_events import PlanAnswered
from batonpass.hosts.hooks.notes import Notes, ProposedPlan

WAIT_SECONDS = 2  # For an answer that only the transcript gives.


def propose(notes: Notes, send: Callable[..., Decision]) -> bool:
    """Whether the plan in the notes may go on to the dialog."""
    if notes.plan and not send("plan_proposed", "", plan=notes.plan.text).allowed:
        notes.plan.awaited = notes.plan.with_stop = False  # It is kept, for Codex may still offer it to the user.
        return False
    return True


def hear(answer: PlanAnswered, notes: Notes, send: Callable[..., Decision]) -> None:
    proposed = notes.plan or ProposedPlan()
    # Claude Code records an approval that clears the context as a refusal, so that one may not be the last word.
    notes.plan = None if answer.approve or answer.text else evolve(proposed, awaited=False)
    if answer.approve or answer.text:
        origin = "human" if (proposed.shown if answer.by_human is None else answer.by_human) else "host"
        plan = answer.plan or proposed.text
        send("plan_answered", "", approve=answer.approve, plan=plan, text=answer.text, origin=origin)


def is_awaited(answer: PlanAnswered, notes: Notes) -> bool:
    """A transcript also has the ends of other calls, and a fork's has those of its parent."""
    return notes.plan is not None and answer.call in ("", notes.plan.call)


def writes_the_plan(fields: Fields, notes: Notes) -> bool:
    """The client names that file, and the user may have it kept inside the project."""
    path = os.path.join(fields.get("cwd", ""), fields["path"]) if fields["kind"] in ("write", "edit") else ""
    return notes.planning and bool(path) and os.path.normpath(path) == notes.plan_file


def with_advice(decision: Decision, notes: Notes) -> Decision:
    """Tells an agent in plan mode where a card goes."""
    if not (notes.planning and decision.question):
        return decision
    from batonpass.formats.shown import card_in  # Late, for the fail-safe has to work when the engine does not load.

    if not card_in(decision.question.text):
        return decision
    return evolve(decision, to_agent=messages.paragraphs(decision.to_agent, messages.CARD_IN_PLAN[notes.language]))
