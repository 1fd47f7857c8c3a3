"""Commands that run until they are ended: servers and watchers."""

import re

from batonpass.analysis.checks.spelling import program_name
from batonpass.analysis.shell.call import names
from batonpass.analysis.shell.model import Command, Part
from batonpass.engine.patterns import regex

_SERVERS = names("""
    uvicorn gunicorn hypercorn daphne nodemon http-server live-server serve watch watchexec entr air puma redis-server
    postgres mongod nginx caddy ngrok jupyter jupyter-lab streamlit webpack-dev-server storybook
""")
_SERVING = regex(r"(?:[\w-]+:)?(?:dev|serve|server|runserver|watch|start|preview|bootRun|storybook)(?::[\w-]+)?")
_SERVING_SCRIPT = regex(r"(?:.*[/._-])?(?:server|serve|dev)(?:\.\w+)?|http\.server|spring-boot:run")
_WATCHING = regex(r"--(?:watch|watchAll|reload|follow|hot)(?:=true)?")


def never_ends(command: Command) -> bool:
    return (command.runs or command.waits) and any(map(_serves, command.parts))


def _serves(part: Part) -> bool:
    first, *args = part.program or ("",)
    name, operands = program_name(first), [arg for arg in args if not arg.startswith("-") and arg != "run"]
    if name == "tail" or "logs" in operands[:2]:
        return not {"-f", "-F", "--follow"}.isdisjoint(args)
    if not part.runs or name == "git" or re.search("test|lint|build|tsc|jest|check", " ".join((name, *operands[:1]))):
        return part.runs and any(map(_WATCHING.fullmatch, args))
    brings_up = "up" in operands[:2] and {"-d", "--detach", "--abort-on-container-exit"}.isdisjoint(args)
    by_itself = (name == "vite" and not operands) or (name, *args[:1]) in (
        ("flask", "run"),
        ("php", "-S"),
        ("rails", "s"),
    )
    named = name in _SERVERS or not _SERVERS.isdisjoint(operands[:1]) or any(map(_SERVING.fullmatch, operands[:2]))
    scripted = any(map(_SERVING_SCRIPT.fullmatch, (first, *operands[:1])))
    return brings_up or by_itself or named or scripted or any(map(_WATCHING.fullmatch, args))
