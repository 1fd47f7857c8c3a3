"""A hand-written loop on `Guard`."""

import asyncio

from batonpass.hosts.frameworks import Guard, ToolCall, relay
from support.frameworks.common import DECLARED, SYSTEM, Request, tools_in


class Runtime:
    def __init__(self, engine, model, root, mode="sync", **options):
        self.engine, self.model, self.options = engine, model, {"tools": DECLARED, **options}
        self.tools = {tool.__name__: tool for tool in tools_in(root)}
        self.guard, self.history = Guard(engine, "chat", **self.options), []

    def turn(self, text, approves=None):
        return self._run(self.guard, self.history, text, approves)

    def relay(self, task, **options):
        def open_context(guard):
            history = []

            async def send(text):
                return self._run(guard, history, text, None)

            return send

        return asyncio.run(relay(self.engine, open_context, task, **options, **self.options))

    def _run(self, guard, history, text, approves):
        guard.hear(text)
        history.append(("", text))
        while True:
            history += [("", notes) for notes in [guard.notes()] if notes]
            step, calls = self.model.answer(self._request(history))
            history.append(("", f"{step.text} {calls}"))
            guard.replied(step.text if calls else "", step.tokens)
            history += [(call[0], self._answer(guard, ToolCall(*call), approves)) for call in calls]
            if not calls:
                if not (refusal := guard.stop(step.text)):
                    return step.text
                history.append(("", refusal))

    def _answer(self, guard, call, approves):
        ruling = guard.check(call)
        if ruling.question:
            if not approves(ruling.question):
                return "The user said no."
            ruling = guard.check(call, approved=True)
        if not ruling.run:
            return ruling.answer
        with guard.running(call):
            output = self.tools[call.name](**call.arguments)
        guard.report(call, output)
        return output

    def _request(self, history):
        tools = [*self.tools, *(action.name for action in self.engine.actions())]
        system = f"{SYSTEM}\n{self.engine.instructions()}"
        return Request(system, [text for _, text in history], [id for id, _ in history if id], tools)
