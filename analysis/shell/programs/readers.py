"""Programs that only read, unless an option says otherwise."""

from batonpass.analysis.shell.call import Invocation, Options, Output, names, read_options, table
from batonpass.analysis.shell.effects import has_wildcard
from batonpass.analysis.shell.quoting import c_escaped
from batonpass.analysis.shell.unknown import is_known
from batonpass.engine.values import evolve, frozen

_TEMP_NAME = "tmp.XXXXXX"


@frozen
class Reader:
    """Its operands are files. All options are listed with spaces between them."""

    valued: str = ""
    writes_to: str = ""  # Options whose value is a file that it writes.
    runs_with: str = ""  # Options that give it other effects.
    query_options: str | None = None  # If not None, the first operand is a query, unless one of these gives it.
    second_is_output: bool = False
    answers: bool = False  # Exit status 1 means "no".
    filters: bool = False  # It prints some of its input's lines.

    def __call__(self, call: Invocation) -> None:
        self.judge(call)

    def judge(self, call: Invocation) -> tuple[Options, list[str]]:
        options = read_options(call.args, f"{self.valued} {self.writes_to}")
        files = options.operands[self.query_options is not None and not options.has(self.query_options) :]
        if self.second_is_output:
            call.effects.write(files[1:], call.cwd)
            files = files[:1]
        call.effects.read(files, call.cwd)
        call.effects.write(options.values(self.writes_to), call.cwd)
        changing = names(f"{self.writes_to} {self.runs_with}")
        shortened = (name for name, _ in options.given if name.startswith("--") and name not in changing)
        if options.has(self.runs_with) or any(full.startswith(name) for name in shortened for full in changing):
            call.effects.run()
        if self.filters and call.stdin.is_listing and not files:
            call.outcome = Output(call.stdin.output, is_listing=True)
        call.outcome.may_answer_no = self.answers
        call.outcome.cannot_fail = not (files or self.answers)
        call.outcome.file = "".join(files[:1]) if call.name.endswith("cat") else ""
        return options, files


_SEARCH_VALUED = "-e -f -m -A -B -C --regexp --file --max-count --context --after-context --before-context"
_GREP = Reader(
    f"{_SEARCH_VALUED} -d -D --include --exclude --exclude-dir",
    query_options="-e -f --regexp --file",
    answers=True,
    filters=True,
)
_RIPGREP = evolve(
    _GREP,
    valued=f"{_SEARCH_VALUED} -g -t -T -r -j -M -E --glob --iglob --type --type-not --max-depth --color --sort --pre",
    query_options="-e -f --regexp --file --files",
    runs_with="--pre --hostname-bin --pager",
)


def _search(call: Invocation) -> None:
    options, files = (_GREP if call.name.endswith("grep") else _RIPGREP).judge(call)
    if options.has("-l -L --files --files-with-matches") and not call.stdin.is_listing:
        wanted = [glob for glob in options.values("--include -g --glob") if not glob.startswith("!")] or ["*"]
        if options.has("-r -R --recursive") or not call.name.endswith("grep"):
            files = [f"{folder.rstrip('/')}/**/{name}" for folder in files or ["."] for name in wanted]
        if files:
            call.lists(files)
    elif options.has("-o -c -n"):
        call.outcome = Output(may_answer_no=True)


def _cat(call: Invocation) -> None:
    Reader()(call)
    if not call.args:
        call.outcome = Output(call.stdin.output, call.stdin.is_listing, cannot_fail=True)


def _ls(call: Invocation) -> None:
    _, files = Reader("-I -w --ignore").judge(call)
    if files and all(has_wildcard(file) and file != "*" for file in files):
        call.lists(files)


def _echo(call: Invocation) -> None:
    flag = call.args[0] if call.args and call.args[0] in ("-n", "-e", "-ne", "-en") else ""
    text = " ".join(call.args[bool(flag) :])
    call.outcome = Output(c_escaped(text) if "e" in flag else text, cannot_fail=True)


def _printf(call: Invocation) -> None:
    template, *values = call.args or [""]
    call.outcome.cannot_fail = True
    if template == "-v":
        call.effects.run()  # It sets a shell variable, to a value that cannot be known.
    elif template in ("%s", "%s\\n", "%s\\0"):
        call.outcome.output = ("" if template == "%s" else "\n").join(values)
    elif "%" not in template:
        call.outcome.output = c_escaped(template)


def _pwd(call: Invocation) -> None:
    call.outcome.cannot_fail = True
    call.outcome.output = call.effects.place.absolute(call.cwd) if is_known(call.cwd) else None


def _mktemp(call: Invocation) -> None:
    options = read_options(call.args, "-p --suffix")
    temp = "" if options.operands and not options.has("-t --tmpdir") else "".join(call.effects.place.temp[:1])
    folder, name = options.value("-p --tmpdir") or temp, (options.operands or [_TEMP_NAME])[0]
    call.outcome.output = f"{folder}/{name}" if folder else name
    call.effects.write([call.outcome.output], call.cwd)


def _tail(call: Invocation) -> None:
    options, _ = Reader("-n -c -s --lines --bytes", filters=True).judge(call)
    call.effects.waits |= options.has("-f -F --follow")


def _yq(call: Invocation) -> None:
    words = [word for word in call.words if word not in ("e", "eval", "ea", "eval-all")]
    options, files = Reader("-o -p -I", runs_with="-s --split-exp", query_options="").judge(evolve(call, words=words))
    if options.has("-i --inplace --in-place"):
        call.effects.edit(files, call.cwd)


def _xxd(call: Invocation) -> None:
    args = [arg[:2] if arg[1:2].isalpha() and arg[0] == "-" and arg[2:].isalpha() else arg for arg in call.args]
    Reader("-c -g -l -o -s -n", second_is_output=True)(evolve(call, words=["xxd", *args]))


def _inform(call: Invocation) -> None:
    """Its operands are not files."""
    call.outcome.cannot_fail = call.name not in ("false", "expr", "getent")


def _answer(call: Invocation) -> None:
    call.outcome.may_answer_no = True


def _wait(call: Invocation) -> None:
    if call.name == "jobs" and "-x" in call.args:
        call.launches(call.args[call.args.index("-x") + 1 :])
    call.effects.waits = True
    call.outcome.may_answer_no = call.name in ("pgrep", "pidof", "ps", "lsof")
    call.outcome.cannot_fail = call.name.endswith("sleep")


def _date(call: Invocation) -> None:
    options = read_options(call.args, "-d -r -f --date", glued="-I")
    call.outcome.cannot_fail = True
    if options.has("-s --set") or any(not operand.startswith("+") for operand in options.operands):
        call.effects.run()


def _hostname(call: Invocation) -> None:
    options = read_options(call.args)
    if options.operands or options.has("-F --file -b --boot"):
        call.effects.run()


def _bat(call: Invocation) -> None:
    Reader("-l -r", runs_with="--pager --generate-config-file")(call)
    if "cache" in call.args[:1]:
        call.effects.run()


PROGRAMS = table(
    {
        """tac rev wc md5sum md5 sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum cksum sum zcat bzcat xzcat
        readlink realpath comm expand unexpand more readelf nm size objdump hd lsattr getfacl""": Reader(),
        "zstdcat": Reader(writes_to="-o", runs_with="--rm"),
        "cut paste join column fold fmt": Reader("-d -f -w --delimiter --fields"),
        "nl od hexdump strings": Reader("-b -n -w -s -A -t -N -j -e"),
        "eza exa lsd tokei": Reader("-L -I -e -t -o"),
        "stat": Reader("-c --format --printf"),
        "du df": Reader("-d --max-depth --exclude"),
        "head": Reader("-n -c --lines --bytes", filters=True),
        "sort": Reader("-k -t -S -T", writes_to="-o --output", runs_with="--compress-program", filters=True),
        "shuf": Reader("-n -i", writes_to="-o --output", filters=True),
        "uniq": Reader("-f -s -w", second_is_output=True, filters=True),
        "base64 base32": Reader("-w", writes_to="-o --output"),
        "iconv": Reader("-f -t", writes_to="-o --output"),
        "less": Reader(writes_to="-o -O --log-file --LOG-FILE"),
        "tree": Reader("-L -I -P", writes_to="-o", runs_with="-R"),
        "file": Reader("-m -F", runs_with="-C --compile"),
        "bat": _bat,
        "diff cmp diff3": Reader("-U -C -x -I -W --exclude --label", runs_with="--diff-program", answers=True),
        "jq": Reader("--indent", query_options="-f --from-file", answers=True),
        "grep egrep fgrep zgrep rg ag": _search,
        "cat": _cat,
        "ls ll": _ls,
        "echo": _echo,
        "printf": _printf,
        "pwd": _pwd,
        "mktemp": _mktemp,
        "tail": _tail,
        "yq": _yq,
        "xxd": _xxd,
        "date": _date,
        "hostname": _hostname,
        """: true false break continue basename dirname tr seq yes expr bc factor numfmt whoami id groups who w tty
        uname arch nproc uptime free lscpu lsblk lsb_release locale getconf getent cal clear whereis locate
        sw_vers vm_stat vmstat iostat lsusb lspci lsmod findmnt users last dig nslookup host whatis apropos
        shopt umask ulimit""": _inform,
        "test [ which type hash printenv": _answer,
        "sleep start-sleep wait jobs ps pgrep pidof pstree top lsof netstat": _wait,
    }
)
