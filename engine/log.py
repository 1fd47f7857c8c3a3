"""Structured logging, silent unless the application has configured structlog."""

import sys
from contextlib import suppress

from batonpass.engine.journal import Decided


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
