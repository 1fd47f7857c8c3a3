"""batonpass's own commands."""

from batonpass.analysis.shell.call import Invocation, names, read_options, table

_FOR_THE_USER = names("confirm consent unlock off feed hook trust uninstall run")
_FOR_THE_USER_UNDER = {"handoff": names("verify"), "store": names("prune move restore forget")}
# What these change, they change through the engine, which judges that itself.
_FOR_THE_AGENT = names("status log explain policy check lint act ledger")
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


PROGRAMS = table({"batonpass": _batonpass})
