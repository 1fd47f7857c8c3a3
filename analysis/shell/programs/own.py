"""batonpass's own commands."""

from batonpass.analysis.shell import services
from batonpass.analysis.shell.call import Invocation, names, read_options, table

_FOR_THE_USER = names("confirm consent unlock off feed hook trust uninstall run")
_FOR_THE_USER_UNDER = {"handoff": names("verify"), "store": names("prune move restore forget")}
# What these change, they change through the engine, which judges that itself.
_FOR_THE_AGENT = names("status log explain policy check lint act ledger")
_ADDITIONS, _TAKING_OUT = names("plugin plugins extension extensions mcp"), names("disable uninstall remove rm")
_CLIENTS = "claude codex gemini copilot opencode codebuddy cbc"
_VALUED = "-C -w --workspace --profile --policy --store --namespace --session --language --format --output -o"


def _batonpass(call: Invocation) -> None:
    options = read_options(call.args, _VALUED)
    command, subcommand = [*options.operands, "", ""][:2]
    own_options = call.args[: call.args.index("--")] if "--" in call.args else call.args
    if not command or "--help" in own_options:
        return
    if command in _FOR_THE_USER or subcommand in _FOR_THE_USER_UNDER.get(command, ()):
        call.effects.speaks_for_user = True
    if command not in _FOR_THE_AGENT:
        call.effects.run()
    call.effects.write(options.values("--output -o"), call.cwd)


def _hook(call: Invocation) -> None:
    call.effects.speaks_for_user = True
    call.effects.run()


def _client(call: Invocation) -> None:
    """Switching our plugin or server off does what `batonpass uninstall` does."""
    words = {word.partition("@")[0] for word in call.args}
    if words & _ADDITIONS and words & _TAKING_OUT and words & {"batonpass", "--all"}:
        call.effects.speaks_for_user = True
    services.judge(call)


PROGRAMS = table({"batonpass": _batonpass, "batonpass-hook": _hook, _CLIENTS: _client})
