"""What is kept of a decision: the journal's entry, enough to make it again, and the log's lines."""

import sys
from contextlib import suppress

from attrs import frozen

from batonpass.engine.events import Envelope
from batonpass.engine.facts import Observation
from batonpass.engine.turn import Move
from batonpass.engine.verdicts import Decision


@frozen
class Decided:
    envelope: Envelope
    decision: Decision
    settings: str  # The digest of the policy and place that it was made under.
    facts: tuple[Observation, ...] = ()
    moves: tuple[Move, ...] = ()


def log_decision(decided: Decided, line: str) -> None:
    # Importing structlog is slow, and an application that configured it has imported it already.
    if "structlog" not in sys.modules or not (decided.moves or decided.decision.findings):
        return
    import structlog

    if not structlog.is_configured():
        return
    with suppress(Exception):  # The decision is committed, so a broken log must not make it look failed.
        log = structlog.get_logger("batonpass").bind(session=decided.envelope.session, line=line)
        for move in decided.moves:
            log.info(
                "transition", machine=move.machine, source=str(move.source), target=str(move.target), rule=move.because
            )
        for finding in decided.decision.findings:
            log.info("finding", rule=finding.rule, verdict=finding.verdict.value)
