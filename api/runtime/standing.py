"""Where one session's work stands, in a few words. It reads four records, so a status line can ask at any time."""

from batonpass.analysis.secrets import excerpt
from batonpass.engine.records import Records, key
from batonpass.engine.text import Text
from batonpass.formats.wire import Power
from batonpass.machines.coupling import MARATHON_RECORDS, MarathonState
from batonpass.machines.handoff.state import Handoff
from batonpass.machines.marathon.state import SHOWN_AS, Marathon
from batonpass.machines.records import WORKSPACE_KEY, Session, WorkspaceState, own_key, session_key
from batonpass.machines.session.status import STATES, SWITCH

BATCH = Text("batch {number}/{total}: {summary}", "第 {number}/{total} 批：{summary}")
WAITING = Text("waits for your answer", "等你回复")
SUMMARY_CHARACTERS = 40
_OVER = (MarathonState.IDLE, MarathonState.DONE, MarathonState.STOPPED)
_BEFORE_THE_WORK = (MarathonState.EXPLORING, MarathonState.PLANNED)


def standing(records: Records, id: str) -> list[Text]:
    """Nothing for an ordinary session, or once its work is over."""
    session = records.get(session_key(id), Session)
    power = (records.get(WORKSPACE_KEY, WorkspaceState) or WorkspaceState()).power
    if session is None or power is Power.OFF:
        return []

    def record(machine: str) -> str:
        return key(machine, session.line) if session.line else own_key(id, "lineless", machine)

    marathon = records.get(record(MARATHON_RECORDS), Marathon) or Marathon()
    state, parts = SHOWN_AS.get(marathon.state, marathon.state), []
    if state not in (*_OVER, *_BEFORE_THE_WORK) and marathon.batches_left:
        summary = excerpt(" ".join(marathon.batches_left[0].summary.split()), SUMMARY_CHARACTERS)
        parts.append(BATCH.of(number=marathon.number, total=len(marathon.contract.batches), summary=summary))
    if session.dialogue.unanswered and state is not MarathonState.PLANNED:
        parts.append(WAITING)
    elif state not in _OVER:
        parts.append(STATES["marathon"][state])
    if (handoff := (records.get(record("handoff"), Handoff) or Handoff()).state) in STATES["handoff"]:
        parts.append(STATES["handoff"][handoff])
    return [*parts, SWITCH[power]] if parts and power is not Power.ON else parts
