"""Programs that run a command on another machine or in a container."""

import shlex
from collections.abc import Sequence

from batonpass.analysis.paths import is_disposable
from batonpass.analysis.shell import services
from batonpass.analysis.shell.call import Invocation, names, read_options, table
from batonpass.analysis.shell.model import Hazard
from batonpass.analysis.shell.services.queries import is_query
from batonpass.analysis.shell.services.wording import Wording
from batonpass.analysis.shell.unknown import as_script

_SSH_VALUED = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
_CONTAINER_VALUED = """
    -e -u -w -v -p -c -n -a -l -m --env --env-file --user --workdir --volume --publish --name --network --net --mount
    --platform --entrypoint --index --container --namespace --context --app --add-host --label --memory --cpus --gpus
"""
_CONTAINERS = names("docker podman nerdctl docker-compose podman-compose kubectl oc")
_ON_FILES = frozenset({Hazard.DELETE, Hazard.REVERT, Hazard.MOVE, Hazard.GLOBAL, Hazard.BULK})


def _judge_script(call: Invocation, script: str, ignored: frozenset[Hazard] = frozenset()) -> None:
    """Its paths are not this machine's, so the risks name none."""
    call.effects.run()
    for risk in call.interpreter.run_elsewhere(script, call):
        is_tidying = risk.paths and all(path.startswith("/tmp/") or is_disposable(path) for path in risk.paths)
        if risk.hazard not in ignored and not (risk.hazard is Hazard.DELETE and is_tidying):
            call.effects.risk(risk.hazard)


def _quoted(words: Sequence[str]) -> str:
    return shlex.join(map(as_script, words))


def _ssh(call: Invocation) -> None:
    after_host = read_options(call.args, _SSH_VALUED, in_order=True).operands[1:]
    _judge_script(call, " ".join(read_options(after_host, _SSH_VALUED, in_order=True).operands) or "sh")


def judge_subcommand(call: Invocation) -> None:
    """For a program that may have a subcommand such as `exec` or `ssh`, with a command behind it."""
    services.judge(call)
    words = Wording.of(call.args).words[:3]
    verb = next((word for word in words if word in ("exec", "run", "ssh")), None)
    if verb is None or is_query(call.name, call.args):
        return
    rest = call.args[call.args.index(verb) + 1 :]
    if verb == "ssh":
        given = read_options(rest, "-c -C --command").value("-c -C --command")
        _judge_script(call, given or " ".join(rest[rest.index("--") + 1 :] if "--" in rest else ()))
        return
    command = read_options(rest, _CONTAINER_VALUED, in_order=True).operands
    if call.name in _CONTAINERS:
        command = list(rest[rest.index("--") + 1 :]) if "--" in rest and call.name in ("kubectl", "oc") else command[1:]
    # A new container's files go with it, and a running one's settings are not the user's.
    ignored = _ON_FILES if verb == "run" else _ON_FILES - {Hazard.DELETE}
    _judge_script(call, command[0] if len(command) == 1 else _quoted(command), ignored)


PROGRAMS = table(
    {"ssh": _ssh, "docker-compose podman-compose nerdctl oc heroku railway fly flyctl gcloud vagrant": judge_subcommand}
)
