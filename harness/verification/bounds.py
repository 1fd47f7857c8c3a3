"""The small numbers that stand in for a policy's own, and the two lengths of time that can pass."""

import json
from typing import Any

from attrs import evolve

from batonpass.formats.classes import CommandClasses
from batonpass.formats.policy import Policy, as_data, overlaid
from batonpass.machines.handoff.state import BootSettings
from batonpass.machines.marathon.state import MarathonSettings
from batonpass.machines.reset.state import ResetSettings

MOST_COUNTED = 3  # No limit below is higher, so higher counts are all alike.
SHORT_WAIT_SECONDS = 60  # Passes a baton's delay, a retry's, and a claim.
LONG_WAIT_SECONDS = 2 * 3600  # Also ends leases, and makes a baton late.
LONG_PAST_SECONDS = LONG_WAIT_SECONDS - 2 * SHORT_WAIT_SECONDS
FULL_CONTEXT_TOKENS = 300

_LONG_MINUTES = LONG_PAST_SECONDS / 60
_NEVER = 1000

LIMITS: dict[str, dict[str, Any]] = {
    "engine": {"stop_cap": 1},
    "marathon": {
        "max_batches": 2,
        "checkpoint_calls": _NEVER,
        "mini_compact_batches": 0,
        "handoff_batches": 0,
    },
    "reset": {"root": "specforge", "tokens": 50, "arming_failures": 2, "stuck_failures": 3},
    "handoff": {
        "folder": ".batonpass/handoff",
        "token_levels": [100, 200, FULL_CONTEXT_TOKENS],
        "levels_everywhere": True,
        "package_bytes": 3072,
        "check_seconds": 30,
        "delay_minutes": 1,
        "min_delay_minutes": 0,
        "max_delay_minutes": 0,
        "claim_minutes": 1,
        "late_minutes": _LONG_MINUTES,
        "lease_minutes": _LONG_MINUTES,
        "launch_attempts": 2,
        "chain_batons": 1,
    },
    "supervision": {"restarts": 1, "limit_waits": 1, "retry_seconds": 15, "silent_minutes": _LONG_MINUTES - 5},
    "ledger": {"path": ".batonpass/ledger.json", "readout_minutes": _LONG_MINUTES},
}
CALL_LIMITS = {
    "marathon": {
        "explore_calls": 1,
        "calls_per_batch": 2,
        "mini_compact_calls": 2,
        "handoff_calls": 3,
        "idle_contexts": 2,
    },
    "boot": {"calls": 2, "reads": 1},
}
_NO_CALL_LIMITS = {table: dict.fromkeys(limits, _NEVER) for table, limits in CALL_LIMITS.items()}


def bounded(policy: Policy, *, limits_calls: bool) -> dict[str, Any]:
    """The policy as a mapping like its file, with small numbers. Its modes and choices stay, and so does "no limit".

    Its gates, workflows and classes are left out: a model's moves would only run into them, and know no way round.
    """
    modes = {name: mode for name, mode in policy.rules.items() if name not in policy.own_rules}
    bare = evolve(policy, rules=modes, gate={}, workflow={}, tools={}, commands=CommandClasses())
    small = overlaid(overlaid(as_data(bare), LIMITS), CALL_LIMITS if limits_calls else _NO_CALL_LIMITS)
    small["reset"]["stuck_failures"] *= bool(policy.of(ResetSettings).stuck_failures)
    small["reset"]["expiry_calls"] = min(policy.of(ResetSettings).expiry_calls, 2)
    small["reset"]["failures"] = (
        3 if policy.of(ResetSettings).failures > policy.of(ResetSettings).arming_failures else 2
    )
    small["marathon"]["away_minutes"] = _LONG_MINUTES * bool(policy.of(MarathonSettings).away_minutes)
    small["marathon"]["idle_contexts"] *= bool(policy.of(MarathonSettings).idle_contexts)
    small["boot"]["reads"] *= bool(policy.of(BootSettings).reads)
    plain: dict[str, Any] = json.loads(json.dumps(small))
    return plain
