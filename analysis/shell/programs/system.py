"""Programs that reach past the project: disks, global settings, and services that are polled."""

from batonpass.analysis.shell import services
from batonpass.analysis.shell.call import Invocation, Program, names, read_options, table
from batonpass.analysis.shell.effects import is_disk
from batonpass.analysis.shell.model import Hazard
from batonpass.analysis.shell.programs.remote import judge_subcommand
from batonpass.analysis.shell.programs.wrappers import EnvironmentRunner
from batonpass.analysis.shell.services.queries import is_query
from batonpass.analysis.shell.services.tools import tool_named
from batonpass.analysis.shell.services.wording import Wording
from batonpass.engine.values import frozen

_OWN_VERBS = names("info setup npm")


@frozen
class SystemTool:
    """A program with subcommands, listed as phrases with commas between them."""

    polls: str = ""  # These only read, and their answer changes by itself.
    configures: str = ""  # These change the user's or the system's settings.
    shows: str = ""  # One of those, which only shows the setting if no value follows.
    valued: str = ""
    launches: str = ""  # These run the command that follows them.
    otherwise: Program = services.judge

    def __call__(self, call: Invocation) -> None:
        first = "".join(Wording.of(call.args).words[:1]) if self.launches else ""
        if first in names(self.launches):
            EnvironmentRunner(self.launches)(call)
        elif call.name in ("pnpm", "yarn", "bun") and first not in _OWN_VERBS and tool_named(first):
            call.effects.run()
            call.starts(call.args[call.args.index(first) :])  # These run an installed program by its name.
        elif not (self.shows and list(call.args) == [self.shows]):
            self._judge(call)

    def _judge(self, call: Invocation) -> None:
        options = read_options(call.args, f"{self.valued} --location --log --log-file")
        call.effects.write(options.values("--log --log-file"), call.cwd)
        is_local = options.has("--local --site --env") or options.value("--location") == "project"
        spoken = (" ".join(options.operands) + " ", " ".join(call.args) + " ")
        if _among(self.polls, spoken):
            call.effects.waits = True
        elif _among(self.configures, spoken) and not is_local:
            call.effects.risk(Hazard.GLOBAL)
        else:
            self.otherwise(call)


def _among(phrases: str, spoken: tuple[str, ...]) -> bool:
    starts = tuple(phrase.strip() + " " for phrase in phrases.split(",") if phrase)
    return any(text.startswith(starts) for text in spoken)


def _format_disk(call: Invocation) -> None:
    options = read_options(call.args)
    only_looks = options.has("--list --print --dump --no-act") or "print" in options.operands
    only_looks |= call.name.endswith(("disk", "parted")) and options.has("-l -p")
    only_looks |= call.name == "wipefs" and not options.has("-a --all -o --offset")
    if only_looks or not any(map(_may_be_disk, options.operands)):
        call.effects.run()  # An image file is no disk.
    else:
        call.effects.risk(Hazard.DISK, [word for word in options.operands if is_disk(word)], forbidden=True)


def _may_be_disk(word: str) -> bool:
    return word.startswith(("/dev/", "\0")) and not word.startswith(("/dev/loop", "/dev/shm/"))


def _diskutil(call: Invocation) -> None:
    if "".join(call.args[:1]).lower().startswith(("erase", "zero", "random", "secureerase", "partition", "reformat")):
        call.effects.risk(Hazard.DISK, forbidden=True)
    else:
        call.effects.run()


def _crontab(call: Invocation) -> None:
    if "-l" not in call.args or read_options(call.args, "-u").has("-r -e"):
        call.effects.risk(Hazard.GLOBAL)


def _sysctl(call: Invocation) -> None:
    if any(
        "=" in arg or arg in names("-w --write --system --load") or arg.startswith(("-p", "-f")) for arg in call.args
    ):
        call.effects.risk(Hazard.GLOBAL)


def configure(call: Invocation) -> None:
    call.effects.risk(Hazard.GLOBAL)


def _probe(call: Invocation) -> None:
    if call.args and not is_query(call.name, call.args):
        call.effects.run()
    call.effects.waits |= call.name != "nc" or read_options(call.args).has("-z")


PROGRAMS = table(
    {
        "mkfs mke2fs mkswap mkdosfs mkntfs wipefs blkdiscard fdisk sfdisk gdisk sgdisk parted": _format_disk,
        "diskutil": _diskutil,
        "crontab": _crontab,
        "sysctl": _sysctl,
        "chsh visudo update-locale": configure,
        "ping nc pg_isready nvidia-smi squeue journalctl ss": _probe,
        "pip": SystemTool(configures="config set, config unset"),
        "npm pnpm yarn": SystemTool(
            configures="config set, config delete, set",
            launches="exec dlx",
            valued="--prefix -C --filter -F",
        ),
        "bun": SystemTool(launches="x"),
        "conda mamba": SystemTool(
            configures="init, config --set, config --add, config --append, config --prepend, config --remove",
            launches="run",
        ),
        "go": SystemTool(configures="env -w, env -u"),
        "rustup": SystemTool(configures="default", shows="default"),
        "pyenv rbenv": SystemTool(configures="global", shows="global"),
        "defaults": SystemTool(configures="write, delete"),
        "launchctl": SystemTool(configures="setenv, unsetenv"),
        "update-alternatives": SystemTool(configures="--set, --install, --config, --remove"),
        "timedatectl hostnamectl localectl": SystemTool(configures="set-timezone, set-hostname, set-locale"),
        "systemctl": SystemTool(polls="status, is-active", configures="enable, disable, mask, set-environment"),
        "docker podman": SystemTool(
            polls="ps, logs, wait, compose ps, compose logs",
            valued="-c -H -f -p --context --host --file --project-name --profile",
            otherwise=judge_subcommand,
        ),
        "kubectl": SystemTool(
            polls="get, logs, wait, rollout status",
            valued="-n --namespace --context --cluster --user",
            otherwise=judge_subcommand,
        ),
        "gh": SystemTool(
            polls="pr checks, pr status, run view, run list, run watch",
            configures="config set",
            valued="-R --repo",
        ),
    }
)
