"""The text of the `/marathon` command, in the forms that clients read.

The prompt hook starts the marathon, and only for a human's message. So this text grants nothing, whoever brings it up.
"""

import json

NAME = "marathon"
DESCRIPTION = "Run a long task to its end after one approval (batonpass)"
# The engine skips what stands between these tags: see `analysis.intent.command`.
_INSTRUCTIONS = """<batonpass-command>
The user asks for a marathon: a long task that they approve once. Read what you need and change nothing, then call
batonpass's tool marathon_plan and do as it says. If it is not among your tools, load it with your tool search, or run
`batonpass act` in the shell. The task is in the user's own words, below or in their message; answer in its language.
If they gave none, take the task that you were discussing, or else ask for one.
</batonpass-command>"""


def prompt(placeholder: str = "") -> str:
    """`placeholder` is the client's spelling of the command's arguments."""
    return f"{_INSTRUCTIONS}\n{placeholder}".rstrip() + "\n"


def markdown(placeholder: str = "$ARGUMENTS", *, for_users_only: bool = True) -> str:
    """A `SKILL.md`, or a command's file. One that is for users only costs an ordinary session no tokens."""
    fields = [f"name: {NAME}", f"description: {DESCRIPTION}"]
    fields += ['argument-hint: "[task]"', "disable-model-invocation: true"] if for_users_only else []
    return "\n".join(["---", *fields, "---", prompt(placeholder)])


def claude_files() -> dict[str, str]:
    """By their paths in the client's folder, or in a plugin. The same goes for the next two."""
    return {f"skills/{NAME}/SKILL.md": markdown()}


def codex_files() -> dict[str, str]:
    """Codex has no commands of a project's own, so users type `$marathon`."""
    return {
        f"skills/{NAME}/SKILL.md": markdown("", for_users_only=False),
        f"skills/{NAME}/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
    }


def gemini_files() -> dict[str, str]:
    return {
        f"commands/{NAME}.toml": f"description = {json.dumps(DESCRIPTION)}\nprompt = '''\n{prompt('{{args}}')}'''\n"
    }
