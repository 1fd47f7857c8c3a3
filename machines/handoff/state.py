"""A line's package and baton, and the policy's tables [handoff] and [boot], with the `balanced` defaults."""

import math
from enum import StrEnum
from typing import Any

from batonpass.engine.errors import InputError
from batonpass.engine.values import frozen
from batonpass.engine.verdicts import Mode
from batonpass.formats.package import Package
from batonpass.formats.policy import limit, location, setting
from batonpass.machines.coupling import HandoffState, SharedHandoffSettings


class Changes(StrEnum):
    NO_CODE = "no-code"
    DOMAINS = "domains"


@frozen
class HandoffSettings(SharedHandoffSettings):
    folder: str = location(".batonpass/handoff", "Where packages and entry files go.")
    package_bytes: int = limit(3072, "The size of a package, its goal aside.", 600)
    stale_stop: Mode = setting(Mode.WARN, "The mode of the stop in `handoff.stale` if no baton was withdrawn.")
    delay_minutes: float = setting(5.0, "From the notice to the launch, by default.")
    min_delay_minutes: float = setting(0.0, "The shortest delay.")
    max_delay_minutes: float = limit(0.0, "The longest delay; 0 for no limit.", 0)
    late_minutes: float = limit(60.0, "A baton later than this is announced again.")
    claim_minutes: float = limit(10.0, "How long a launched baton waits for its successor.")
    launch_attempts: int = limit(3, "Starts tried for one baton.")
    chain_batons: int = limit(20, "Batons in one chain.")
    idle_batons: int = limit(2, "Batons in a row without progress that end a chain.")
    shared_files: tuple[str, ...] = setting(
        (), "Files in which a session may only append, or edit its own section.", harmless=True
    )

    def check(self) -> None:
        levels, shares = self.token_levels, self.window_shares
        if len(levels) != 3 or list(levels) != sorted(levels):
            raise InputError("handoff.token_levels must be three rising numbers")
        if shares and (len(shares) != 3 or list(shares) != sorted(shares) or shares[-1] > 1):
            raise InputError("handoff.window_shares must be three rising shares of at most 1, or empty")
        if not self.min_delay_minutes <= self.delay_minutes <= (self.max_delay_minutes or math.inf):
            raise InputError("handoff.delay_minutes must lie between min_delay_minutes and max_delay_minutes")


@frozen
class BootSettings:
    calls: int = limit(25, "Calls in a baton's session outside a marathon.")
    reads: int = limit(0, "How many of them may be reads; 0 for no limit.", 0)
    changes: Changes = setting(Changes.DOMAINS, "What it may change: the line's `domains`, or `no-code` or config.")


HANDOFF_PROFILES: dict[str, dict[str, Any]] = {
    "balanced": {"rules": {"handoff.close-first": "warn", "handoff.shared-log": "warn", "handoff.wording": "warn"}},
    "original": {
        "handoff": {
            "window_shares": [],
            "levels_everywhere": True,
            "stale_stop": "enforce",
            "min_delay_minutes": 5,
            "max_delay_minutes": 8,
        }
    },
}
BOOT_PROFILES = {"original": {"boot": {"calls": 8, "reads": 3, "changes": "no-code"}}}


@frozen
class Baton:
    id: str
    delay_minutes: float
    due: float  # While it is claimed, when the claim expires.
    chain: int  # Its number in the chain.
    idle: int  # The sessions in a row before it that made no progress.
    attempts: int = 0
    promised: bool = True  # Its notice said that it would start by itself.
    limits: int = 0  # Starts that met a usage limit. They are no attempts.


@frozen
class Handoff:
    """The one record of a line holds its one baton, so no interleaving can make a second."""

    state: HandoffState = HandoffState.IDLE
    line: str = ""
    package: Package | None = None
    path: str = ""
    md5: str = ""
    outdated: bool = False  # The line's marathon has gone on since.
    baton: Baton | None = None  # In the states `registered`, `notified` and `launched`.
    last_taken: Baton | None = None  # The one that started the session now on the line.
    owes_rewrite: bool = False  # Its own session made it stale,
    withdrew_baton: bool = False  # and that cost a baton.
    users_words: tuple[str, ...] = ()  # Jargon that the user has used on this line.

    @staticmethod
    def upgrade(stored: dict[str, Any]) -> dict[str, Any]:
        """In format 1, `launched` without a baton stood for `taken`."""
        return stored | {"state": "taken"} if stored.get("state") == "launched" and "baton" not in stored else stored
