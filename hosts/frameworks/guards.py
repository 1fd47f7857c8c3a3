"""Finds the guard of each conversation that passes through an adapter."""

import threading
import uuid
from collections import OrderedDict
from collections.abc import Iterable
from typing import Unpack
from weakref import WeakValueDictionary

from batonpass.engine.errors import InputError
from batonpass.hosts.frameworks.guard import Guard, Options, caller
from batonpass.runtime.core import Engine

# State is in the store, so forgetting an idle guard costs at most an undelivered note.
MAX_GUARDS = 4096


class Guards:
    def __init__(self, engine: Engine, session: str, options: Options) -> None:
        Guard(engine, session, **options)  # A bad declaration fails here, not in the middle of a run.
        self.engine, self.options = engine, options
        self._session = session
        self._recent: OrderedDict[tuple[str, str], Guard] = OrderedDict()
        self._lent: WeakValueDictionary[str, Guard] = WeakValueDictionary()
        self._lock = threading.Lock()

    def of(self, conversation: str, agent: str = "", **defaults: Unpack[Options]) -> Guard:
        """The framework's own id for a conversation is its session, unless the application named one."""
        main, agent = caller() or (self._lent.get(conversation), agent)
        if main and not agent:
            return main
        options = defaults | self.options
        if main:
            options["ask_in_chat"] = main.ask_in_chat
        key = (main.session if main else self._session or conversation, agent)
        with self._lock:
            guard = self._recent.pop(key, None) or Guard(self.engine, key[0], agent=agent, **options)
            self._recent[key] = guard
            if len(self._recent) > MAX_GUARDS:
                self._recent.popitem(last=False)
        return guard

    def conversation_for(self, guard: Guard) -> str:
        """A new conversation id that leads to a relay's guard."""
        conversation = str(uuid.uuid4())
        self._lent[conversation] = guard
        return conversation


def refuse_clashes(engine: Engine, tools: Iterable[str]) -> None:
    for name in filter(engine.has_action, tools):
        raise InputError(f'the tool "{name}" has the name of one of batonpass\'s actions: rename it')
