"""The models of what the session does for a policy's own rules: it guards them, and takes back their questions."""

from batonpass.formats.policy import POLICY_FILE
from batonpass.harness.verification.model import Model
from batonpass.harness.verification.models.cast import BALANCED, a
from batonpass.harness.verification.moves import APP, NOTES, A
from batonpass.harness.verification.state import SearchState

_GATE = {"gate": {"notes": {"ask": {"write": NOTES}}}}
_REVIEW = {
    "start": "draft",
    "states": {
        "draft": {"on": [{"passed": "pytest", "to": "review"}]},
        "review": {
            "question": "Is it good?",
            "on": [{"confirmed": True, "to": "draft"}, {"write": APP, "to": "draft"}],
        },
    },
}


def _drop_gates(state: SearchState) -> None:
    state.change_settings(gate={})


def _is_silent(state: SearchState) -> bool:
    return not a.is_asking(state)


# fmt: off
GUARDED = (
    Model(
        "policy: a gate is dropped", (),
        opening=(a.request,),
        moves=(a.write, a.read, a.yes, a.stop),
        upsets=(
            A.runs("python tidy.py", meanwhile=_drop_gates),
            A.writes(POLICY_FILE, "", meanwhile=_drop_gates),
            a.no, a.compact,
        ),
        most_upsets=3, profiles=BALANCED, policy=_GATE,
    ),
    Model(
        "policy: a rule's question", (),
        opening=(a.request, a.test),
        moves=(a.write, a.yes, a.stop),
        upsets=(a.stray_write_unasked, a.ask, a.no, a.test.only(_is_silent)),
        most_upsets=2, profiles=BALANCED, policy=_GATE | {"workflow": {"review": _REVIEW}},
    ),
)
# fmt: on
