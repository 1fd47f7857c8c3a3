"""The command line. A command's module is imported only when it is run."""

import atexit
import gc
import sys
from importlib import import_module

import click

from batonpass import __version__
from batonpass.engine.errors import BatonpassError

# The summaries stand here so that `--help` imports no command.
COMMANDS = {
    "Try it": {
        "demo": "Watch a scripted agent work through a night.",
        "explain": "Say how a shell command is classified, and why.",
    },
    "See what is going on": {
        "status": "Show the work in hand, and what waits for you.",
        "log": "Show what was decided, and why.",
        "report": "Tell what became of the work, in the terminal or as a page.",
        "ledger": "List and change the open items.",
        "handoff": "Check a handoff package.",
        "policy": "Show the settings in force.",
        "diagram": "Draw a machine, built in or your own, in Mermaid.",
    },
    "Guard an agent": {
        "install": "Set up hooks and tools for an agent client, such as Claude Code.",
        "uninstall": "Take them out again.",
        "doctor": "Check that hooks really fire, and name the fix if not.",
        "mcp": "Serve the actions as MCP tools.",
        "act": "Take an action from the shell.",
        "feed": "Decide on JSON events, one a line.",
    },
    "Work across sessions": {
        "run": "Take a task through as many sessions as it needs.",
        "worker": "Start the next session whenever work is handed on.",
        "tick": "The same, once, for cron.",
    },
    "Have your say": {
        "confirm": "Say yes to the question that a session is waiting on.",
        "consent": "Let a session continue by itself in a new one.",
        "unlock": "End the locks that sessions hold.",
        "trust": "Put this workspace's policy in force.",
        "off": "Switch batonpass off here, or to observing.",
        "on": "Switch it on again.",
    },
    "Test agents and policies": {
        "check": "Replay recorded runs, and report what the policy would have said.",
        "simulate": "Compare policies on modelled agents, with faults injected.",
        "verify": "Search every state of the machines for a broken invariant or a dead end.",
        "scenarios": "Play scenario files against this engine, or any program like feed.",
        "lint": "Check a PROGRESS file, package, archive or ledger.",
    },
    "Look after the data": {
        "store": "Back up, export, prune or move the store.",
        "archive": "Move a finished change, with its PROGRESS files, to the archive.",
    },
}
HIDDEN: tuple[str, ...] = ("hook",)  # Run by hosts, not by people.
_MODULES = {
    "trying": ("demo", "explain"),
    "looking": ("status", "log", "policy", "diagram"),
    "reporting": ("report",),
    "documents": ("handoff", "lint", "archive"),
    "clients": ("install", "uninstall", "doctor", "hook", "mcp"),
    "events": ("act", "feed"),
    "batons": ("run", "worker", "tick"),
    "control": ("confirm", "consent", "unlock", "trust", "off", "on"),
    "testing": ("check", "scenarios"),
    "simulating": ("simulate", "verify"),
    "store": ("store",),
    "ledger": ("ledger",),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in COMMANDS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = next((module for module, names in _MODULES.items() if cmd_name in names), None)
        return getattr(import_module(f"batonpass.cli.{module}"), f"{cmd_name}_command") if module else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(9), summary) for name, summary in section.items()])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader has gone.
        except (BatonpassError, OSError) as error:
            from batonpass.cli.common import complain

            complain(str(error))
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="batonpass")
def batonpass() -> None:
    """State machines that keep AI agents on track through long tasks."""


def main() -> None:
    # Looking for garbage among what was just imported, at the start and at the exit, is a quarter of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        # A pipe gets UTF-8 whatever the code page; a terminal keeps its own, and never fails on a character.
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    batonpass(prog_name="batonpass")
