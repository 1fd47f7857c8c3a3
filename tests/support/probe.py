"""A machine of an application's own that notes what it hears, to look at the session from the inside."""

from enum import StrEnum

from attrs import frozen

from batonpass.extend import Chart, Machine, Protocol, per_session, row


class State(StrEnum):
    ON = "on"


@frozen
class Value:
    state: State = State.ON


def protocol(*table, name="probe", rules=(), actions=()):
    return Protocol(name, (Machine(name, Chart(State, *table), Value(), per_session(name)),), rules, actions)


class Probe:
    """`heard` gathers `look(event, turn)` for each event of these kinds."""

    def __init__(self, *kinds, look=lambda event, turn: event):
        self.heard, self._look = [], look
        self.protocol = protocol(*(row(State.ON, kind, then=self._note) for kind in kinds))

    def _note(self, _, event, turn):
        self.heard.append(self._look(event, turn))
