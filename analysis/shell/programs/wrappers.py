"""Programs that run another command: they are as harmless, or as risky, as that command."""

from itertools import takewhile

from batonpass.analysis.shell import services
from batonpass.analysis.shell.call import Invocation, names, read_options, table
from batonpass.analysis.shell.scope import note_variable, shell_flags
from batonpass.analysis.shell.unknown import is_known
from batonpass.engine.patterns import regex
from batonpass.engine.values import evolve, frozen

_ASSIGNMENT = regex(r"[A-Za-z_]\w*=")
_SCOPE_OR_VERSION = regex(r"^@[\w.-]+/|[@=<>\[].*")
_OWN_NAMES = ("batonpass", "batonpass.cli")


@frozen
class Wrapper:
    """All options are listed with spaces between them."""

    valued: str = ""
    skips: int = 0  # Operands of its own, before the command.
    moves_to: str = ""
    writes_to: str = ""
    scripts: str = ""  # Options whose value is the command, as text.
    detaches: bool = False  # Its status says nothing of the command's.

    def __call__(self, call: Invocation) -> None:
        valued = f"{self.valued} {self.moves_to} {self.writes_to} {self.scripts}"
        options = read_options(call.args, valued, in_order=True)
        words = options.operands[self.skips + (options.operands[:1] == ["-"]) :]
        assignments = list(takewhile(_ASSIGNMENT.match, words))
        for name, _, value in (assignment.partition("=") for assignment in assignments):
            note_variable(call.effects, name, value)
        words = words[len(assignments) :]
        call.effects.write(options.values(self.writes_to), call.cwd)
        call.effects.may_be_cut_short |= call.name.endswith("timeout")
        if options.has(self.scripts):
            call.interprets(" ".join([options.value(self.scripts), *words]))
        elif words[:1] == ["-c"]:  # `flock FILE -c TEXT`
            call.interprets(" ".join(words[1:]))
        elif words:
            cwd = call.folder(options.value(self.moves_to)) if options.has(self.moves_to) else ""
            call.wraps(words, cwd=cwd, proven=not self.detaches)
        elif call.name not in ("env", "exec", "time"):
            call.effects.run()


@frozen
class EnvironmentRunner:
    """It runs a command in an environment that it may first have to build."""

    verbs: str = ""  # If any are listed, the command follows one of them.

    def __call__(self, call: Invocation) -> None:
        options = read_options(call.args, _LAUNCHER_VALUED, in_order=True)
        words = options.operands[options.operands[:2] == ["tool", "run"] :]
        if self.verbs:
            if names(self.verbs).isdisjoint(words[:1]):
                services.judge(call)
                return
            words = words[1:]
        inner = read_options(words, _LAUNCHER_VALUED, in_order=True)
        words = [_SCOPE_OR_VERSION.sub("", word) for word in inner.operands[:1]] + inner.operands[1:]
        if set(_OWN_NAMES).isdisjoint(words[:3]):
            call.effects.run()
        call.starts(words, cwd=call.folder(inner.value("--directory") or options.value("--directory", ".")))


_LAUNCHER_VALUED = """
    -p -n -w --python --with --from --spec --package --project --directory --extra --group --env-file --index --name
    --prefix --with-requirements --with-editable --filter -F -C --dir --workspace
"""


def _with_environment(call: Invocation) -> None:
    """It fetches secrets or tools, and runs the command after `--`."""
    if "--" in call.args and (call.name != "mise" or call.args[0] in ("exec", "x")):
        call.effects.run()
        call.starts(call.args[call.args.index("--") + 1 :])
    elif call.name in ("dotenv", "env-cmd"):
        EnvironmentRunner("run" if "run" in call.args[:3] else "")(call)
    else:
        services.judge(call)


def _python(call: Invocation) -> None:
    before = list(takewhile(lambda arg: arg.startswith("-") and arg not in ("-m", "-c"), call.args))
    rest = list(call.args[len(before) :])
    module = rest[1] if rest[:1] == ["-m"] and rest[1:] else ""
    if module in _OWN_NAMES:
        call.launches(["batonpass", *rest[2:]])
        return
    if module == "pip":
        call.launches(rest[1:])
    elif module in names("black isort ruff autopep8 autoflake yapf uv pipx poetry pdm hatch pipenv"):
        call.effects.run()
        call.launches(rest[1:])
    else:
        services.judge(call)


def _shell(call: Invocation) -> None:
    options = read_options(call.args, "-o -O --rcfile --init-file", in_order=True)
    flags = shell_flags(call.args[: len(call.args) - len(options.operands)])
    if options.has("--rcfile --init-file -i"):
        call.effects.run()
    if options.has("-n") and not options.has("-i"):
        call.effects.read(options.operands[:1], call.cwd)
    elif options.has("-c") and options.operands:
        _interpret(call, options.operands[0], options.operands[1:], flags)
    elif call.stdin.output is not None and (options.operands in ([], ["-"]) or options.has("-s")):
        _interpret(call, call.stdin.output, [call.name, *options.operands], flags)
    else:
        services.judge(evolve(call, words=[call.name, *options.operands]))


def _interpret(call: Invocation, script: str, args: list[str], flags: frozenset[str]) -> None:
    if not is_known(script):
        call.effects.run()  # What is pasted into a script can be any code.
    call.interprets(script, args, flags)


def _eval(call: Invocation) -> None:
    _interpret(call, " ".join(call.args), [], frozenset())


def _command(call: Invocation) -> None:
    options = read_options(call.args, in_order=True)
    if options.has("-v -V"):
        call.outcome.may_answer_no = True
    else:
        call.wraps(options.operands)


def _as_user(call: Invocation) -> None:
    options = read_options(call.args, "-c --command -u -s -g")
    call.effects.run()
    if options.has("-u"):
        call.wraps(read_options(call.args, "-u -g", in_order=True).operands)
    elif script := options.value("-c --command") or call.stdin.output:
        call.interprets(script)


def _watch(call: Invocation) -> None:
    call.effects.waits, call.proven = True, False
    _interpret(call, " ".join(read_options(call.args, "-n --interval", in_order=True).operands), [], frozenset())


def _trap(call: Invocation) -> None:
    call.proven = False
    call.interprets("".join(read_options(call.args).operands[:-1][:1]).removeprefix("-"))


PROGRAMS = table(
    {
        "env": Wrapper("-u --unset", moves_to="-C --chdir", scripts="-S --split-string"),
        "sudo doas": Wrapper("-u -g -h -p -C -U --user --group", moves_to="-D --chdir"),
        "setpriv": Wrapper("--reuid --regid --ruid --euid --rgid --egid --groups --inh-caps --bounding-set"),
        "gosu su-exec": Wrapper(skips=1),
        "timeout gtimeout": Wrapper("-s -k --signal --kill-after", skips=1),
        "time": Wrapper("-f --format", writes_to="-o --output"),
        "nice ionice": Wrapper("-n -c --adjustment"),
        "stdbuf": Wrapper("-i -o -e"),
        "exec": Wrapper("-a"),
        "cross-env corepack nohup builtin busybox unbuffer caffeinate chronic": Wrapper(),
        "setsid coproc": Wrapper(detaches=True),
        "taskset chrt flock": Wrapper("-w -E --timeout", skips=1),
        "sshpass": Wrapper("-p -f -d -P"),
        "strace ltrace": Wrapper("-e -s -p", writes_to="-o"),
        "uv poetry pipenv pdm hatch pipx pixi rye micromamba": EnvironmentRunner("run"),
        "bundle": EnvironmentRunner("exec"),
        "uvx npx bunx pnpx rtk xvfb-run": EnvironmentRunner(),
        "dotenv dotenvx env-cmd doppler op infisical aws-vault chamber mise": _with_environment,
        "python pypy py": _python,
        "sh bash zsh dash ksh ash fish": _shell,
        "eval": _eval,
        "command": _command,
        "su runuser": _as_user,
        "watch": _watch,
        "trap": _trap,
    }
)
