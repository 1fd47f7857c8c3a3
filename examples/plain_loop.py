"""A hand-written agent loop in a marathon, under the relay. Offline, and needs no extra."""

import asyncio
import uuid

from scripted import PROJECT, REQUEST, STEPS, bash, save, show, show_refusals

import batonpass
from batonpass.hosts.frameworks import Guard, Shell, ToolCall, Write, relay

TOOLS = {"bash": bash, "save": save}
engine = batonpass.Engine(PROJECT, store="memory")
steps = iter(STEPS)


def model(history: list[str]) -> str | ToolCall:
    """A real one is also given `engine.actions()` as tools."""
    step = next(steps)
    return step if isinstance(step, str) else ToolCall(uuid.uuid4().hex, *step)


def answer(guard: Guard, call: ToolCall) -> str:
    ruling = guard.check(call)
    if not ruling.run:
        return ruling.answer
    with guard.running(call):
        output = TOOLS[call.name](**call.arguments)
    guard.report(call, output)
    return output


def open_context(guard: Guard):
    """The relay calls this again whenever the history is to be dropped."""
    history = [engine.instructions()]

    async def send(text: str) -> str:
        guard.hear(text)
        history.append(text)
        while True:
            if notes := guard.notes():
                history.append(notes)
            reply = model(history)
            history.append(str(reply))
            guard.replied(tokens=len(str(history)) // 4)
            if isinstance(reply, ToolCall):
                history.append(answer(guard, reply))
            elif refusal := guard.stop(reply):
                history.append(refusal)
            else:
                return reply

    return send


kinds = {"bash": Shell(), "save": Write()}
task = relay(engine, open_context, REQUEST, name="demo", ask=lambda card: "yes", tools=kinds, on_user=show)
print(asyncio.run(task).text)
show_refusals(engine)
