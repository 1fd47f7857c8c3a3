"""A program on the Claude Agent SDK, for a `Rig` to run. It reads its orders as JSON and prints what it was asked."""

import asyncio
import json
import sys
from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, PermissionResultAllow, PermissionResultDeny

from batonpass import Engine, StoreError
from batonpass.hosts.frameworks.claude_agent_sdk import Batonpass


class Failing(Engine):
    def send(self, event):
        if event["type"] == "tool_call":
            raise StoreError("the disk is full")
        return super().send(event)


async def main(store, policy=None, turns=(), approves=None, relay="", failing=False, declared=None):
    questions = []

    async def can_use_tool(_name, _input, context):
        questions.append(context.decision_reason)
        approved = any(word in context.decision_reason for word in approves)
        return PermissionResultAllow() if approved else PermissionResultDeny(message="The user said no.")

    options = ClaudeAgentOptions(
        cwd=Path.cwd(),
        tools=["Bash", "Write", "Agent"],
        allowed_tools=["Bash", "Write", "Agent"],
        system_prompt="You are a careful engineer.",
        can_use_tool=None if approves is None else can_use_tool,
    )
    batonpass = Batonpass((Failing if failing else Engine)(store=store, policy=policy), tools=declared or {})
    if relay:
        outcome = await batonpass.relay(options, relay, name="job", ask=lambda _: "yes")
        return outcome.status
    async with ClaudeSDKClient(batonpass.options(options)) as client:
        for text in turns:
            await client.query(text)
            async for _ in client.receive_response():
                pass
    return questions


if __name__ == "__main__":
    print(json.dumps(asyncio.run(main(**json.loads(sys.argv[1])))))
