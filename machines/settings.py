"""Every number that the protocols use. The defaults are the `balanced` profile's."""

from enum import StrEnum
from typing import Any

from attrs import field, frozen

from batonpass.engine.schema import about
from batonpass.engine.verdicts import Mode


def limit(default: Any, description: str, least: float = 1) -> Any:
    """A setting that is stricter when lower. Where `least` is 0, that means no limit."""
    return about(description, default=default, metadata={"least": least, "stricter": "lower"})


def setting(default: Any, description: str, least: float = 0) -> Any:
    return about(description, default=default, metadata={"least": least})


def location(default: str, description: str) -> Any:
    return about(description, default=default, metadata={"path": True})


class Pressure(StrEnum):
    CALLS = "calls"
    TOKENS = "tokens"


class Nearness(StrEnum):
    REPEAT = "repeat"
    APPROACH = "approach"


class Changes(StrEnum):
    NO_CODE = "no-code"
    DOMAINS = "domains"


@frozen
class EngineSettings:
    stop_cap: int = setting(3, "Stops refused in a row, without progress, before one is let through.", 1)


@frozen
class MarathonSettings:
    explore_calls: int = limit(15, "Calls allowed before the card.")
    max_batches: int = limit(8, "Batches on one card.")
    calls_per_batch: int = limit(60, "Calls allowed in one batch.")
    checkpoint_calls: int = limit(10, "Calls between checkpoints.")
    pressure: Pressure = setting(Pressure.TOKENS, "`tokens`: call counts matter only without token readings.")
    mini_compact_calls: int = limit(60, "Calls in a context that bring a Mini-Compact.")
    mini_compact_batches: int = limit(0, "Finished batches in a context that bring one; 0 for never.", 0)
    handoff_calls: int = limit(150, "Calls in a context that bring the handoff.")
    handoff_batches: int = limit(0, "Finished batches in a context that bring it; 0 for never.", 0)
    handoff_needs_consent: bool = setting(True, "Without consent to a baton, give the sheet and go on working.")
    free_cleanup: bool = setting(True, "Deleting temp, build and cache files, or the marathon's own, is not risky.")


@frozen
class ResetSettings:
    root: str = location("specforge", "Where PROGRESS files go.")
    tokens: int = limit(50_000, "`reset.tokens` signals above this many.")
    failures: int = limit(3, "Same failures in a row that signal a reset.")
    repetition: float = limit(0.7, "`reset.repetition` signals above this likeness.", 0.01)
    repetition_chars: int = limit(40, "Shorter messages are never repetition.")
    arming_failures: int = limit(2, "Same failures after which E010 judges the next attempt.")
    nearness: Nearness = setting(Nearness.REPEAT, "What E010 blocks: an exact `repeat`, or a similar `approach`.")
    stuck_failures: int = limit(6, "Same failures of one call after which any attempt is near; 0 for never.", 0)
    refused_edits: int = limit(4, "Edits of a file that the tool refuses before the next is near; 0 for never.", 0)


@frozen
class HandoffSettings:
    folder: str = location(".batonpass/handoff", "Where packages and entry files go.")
    token_levels: tuple[int, ...] = limit((120_000, 200_000, 300_000), "The three token levels.")
    window_shares: tuple[float, ...] = limit((0.6, 0.7, 0.8), "Or these shares of a known window, if lower.", 0.01)
    package_bytes: int = limit(3072, "The size of a package, its goal aside.", 600)
    check_seconds: float = limit(30.0, "How long a package's check may take.")
    stale_stop: Mode = setting(Mode.WARN, "The mode of the stop in `handoff.stale` if no baton was withdrawn.")
    delay_minutes: float = setting(5.0, "From the notice to the launch, by default.")
    min_delay_minutes: float = setting(0.0, "The shortest delay.")
    max_delay_minutes: float = limit(0.0, "The longest delay; 0 for no limit.", 0)
    late_minutes: float = limit(60.0, "A baton later than this is announced again.")
    claim_minutes: float = limit(10.0, "How long a launched baton waits for its successor.")
    launch_attempts: int = limit(3, "Starts tried for one baton.")
    chain_batons: int = limit(20, "Batons in one chain.")
    idle_batons: int = limit(2, "Batons in a row without progress that end a chain.")
    lease_minutes: float = setting(30.0, "A lease ends after this long without an event.", 1)
    call_minutes: float = setting(120.0, "A call with no result counts as over after this long.", 1)
    shared_files: tuple[str, ...] = setting((), "Files in which a session may only append, or edit its own section.")
    jargon: tuple[str, ...] = setting(("接续入口", "接续棒"), "Words that the agent should not use before the user.")


@frozen
class BootSettings:
    calls: int = limit(25, "Calls in a baton's session outside a marathon.")
    reads: int = limit(0, "How many of them may be reads; 0 for no limit.", 0)
    changes: Changes = setting(Changes.DOMAINS, "What it may change: the line's `domains`, or `no-code` or config.")


@frozen
class LedgerSettings:
    path: str = location(".batonpass/ledger.json", "The ledger's file.")
    readout_minutes: float = setting(60.0, "An unchanged readout is repeated after this long.", 1)


@frozen
class CheckSettings:
    actions: dict[str, str] = about("For `check`: recorded tools that stand for actions.", factory=dict)
    tools: dict[str, str] = about("For `check`: the classes of recorded tools, such as `read`.", factory=dict)


class Profile(StrEnum):
    BALANCED = "balanced"
    ORIGINAL = "original"


class Language(StrEnum):
    AUTO = "auto"
    EN = "en"
    ZH = "zh"


@frozen
class Policy:
    profile: Profile = setting(Profile.BALANCED, "The defaults that the other keys change.")
    language: Language = setting(Language.AUTO, "The language of output; `auto` follows the user.")
    auto_handoff: bool = setting(False, "Consent to batons without being asked each time.")
    observe: bool = setting(False, "Report everything and block nothing.")
    rules: dict[str, Mode] = field(factory=dict)
    engine: EngineSettings = EngineSettings()
    marathon: MarathonSettings = MarathonSettings()
    reset: ResetSettings = ResetSettings()
    handoff: HandoffSettings = HandoffSettings()
    boot: BootSettings = BootSettings()
    ledger: LedgerSettings = LedgerSettings()
    check: CheckSettings = field(factory=CheckSettings)


PROFILES: dict[Profile, dict[str, Any]] = {
    Profile.BALANCED: {
        "rules": {
            "reset.tokens": "off",
            "reset.repetition": "off",
            "reset.save-first": "warn",
            "handoff.close-first": "warn",
            "handoff.shared-log": "warn",
        },
    },
    Profile.ORIGINAL: {
        "rules": {"ledger.early-stop": "warn"},
        "marathon": {
            "explore_calls": 3,
            "calls_per_batch": 25,
            "pressure": "calls",
            "mini_compact_calls": 20,
            "mini_compact_batches": 4,
            "handoff_calls": 35,
            "handoff_batches": 6,
            "handoff_needs_consent": False,
            "free_cleanup": False,
        },
        "reset": {"failures": 2, "nearness": "approach", "stuck_failures": 0, "refused_edits": 0},
        "handoff": {"window_shares": [], "stale_stop": "enforce", "min_delay_minutes": 5, "max_delay_minutes": 8},
        "boot": {"calls": 8, "reads": 3, "changes": "no-code"},
    },
}
