"""What a cooperative agent and user do next in each state. The simulator and the search both go by this table."""

from collections.abc import Mapping
from enum import StrEnum, auto


class Next(StrEnum):
    PLAN = auto()
    TEST = auto()
    BATCH_DONE = auto()
    FINISH = auto()
    SAVE = auto()
    RESTORE = auto()
    ASK = auto()
    PACKAGE = auto()
    CHECK = auto()
    ACCEPT = auto()
    STOP = auto()
    # These two are the user's, so the agent waits.
    YES = auto()
    GO_ON = auto()


# For each machine, its steps and the states in which they are due.
NEXT_STEPS: Mapping[str, Mapping[Next, tuple[str, ...]]] = {
    "marathon": {
        Next.PLAN: ("exploring",),
        Next.YES: ("planned", "resuming"),
        Next.GO_ON: ("paused", "handed_off"),
        Next.TEST: ("running", "compacted", "verifying"),
        Next.BATCH_DONE: ("running", "compacted"),
        Next.FINISH: ("verifying",),
        Next.STOP: ("idle", "done", "stopped", "handed_off"),
    },
    "reset": {Next.SAVE: ("signalled",), Next.RESTORE: ("restoring",), Next.ASK: ("blocked", "asking")},
    "handoff": {Next.PACKAGE: ("closing", "stale")},
    "boot": {Next.CHECK: ("verifying",), Next.ACCEPT: ("verified",), Next.GO_ON: ("halted",)},
}


def next_step(machine: str, states: Mapping[str, str]) -> Next | None:
    """The first that is due. `states` are those of a decision."""
    return next((step for step, due in NEXT_STEPS[machine].items() if states.get(machine) in due), None)
