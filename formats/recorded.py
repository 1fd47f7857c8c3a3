"""What an engine adds to each event that it records, under the key `live`."""

from attrs import field

from batonpass.engine.values import frozen
from batonpass.engine.verdicts import Decision, Verdict

LIVE = "live"


@frozen
class Site:
    """Where the engine ran. Sessions of one workspace share state only if this is the same too."""

    namespace: str = ""
    store: str = ""  # Tells one store in memory from another.
    home: str = ""
    temp: tuple[str, ...] = ("/tmp", "/var/tmp")
    ignores_case: bool = False
    on_disk: bool = True


@frozen
class Declared:
    """What the application says of the tool, for this call."""

    kind: str
    paths: tuple[str, ...] = ()
    transient: tuple[str, ...] = ()


@frozen
class Live:
    """The decision, without its texts."""

    verdict: Verdict
    rules: tuple[str, ...] = ()  # Those that objected.
    states: dict[str, str] = field(factory=dict)
    ids: dict[str, str] = field(factory=dict)  # Those that it gave out, to which later events refer.
    policy: str = ""  # A digest of all that it was decided under.
    gap: bool = False  # Earlier events of the session are missing.
    tool: Declared | None = None
    site: Site = Site()


def live_of(decision: Decision) -> Live:
    rules = dict.fromkeys(found.rule for found in decision.findings if found.verdict is not Verdict.NOTE)
    ids = {f"baton {launch['line']}": launch["baton"] for launch in decision.result.get("launch", ())}
    ids |= {"question": decision.question.id} if decision.question else {}
    ids |= {"item": item} if isinstance(item := decision.result.get("id"), str) else {}
    return Live(decision.verdict, tuple(rules), dict(decision.states), ids)
