"""git: most subcommands either always read or never do, and a few depend on their arguments."""

import posixpath
import re

from batonpass.analysis.shell.call import Invocation, names, read_options, table
from batonpass.analysis.shell.effects import has_wildcard
from batonpass.analysis.shell.model import Hazard
from batonpass.analysis.shell.programs.editors import apply_changes, strip_count
from batonpass.analysis.shell.programs.writers import move
from batonpass.analysis.shell.unknown import is_known, unknown
from batonpass.engine.patterns import regex
from batonpass.engine.values import evolve, frozen

_HARMLESS_SETTING = regex(r"(color|advice|user|safe|log|status)\.|core\.(quotepath|abbrev|pager=(cat)?$)", re.I)
_MAIN_BRANCH = regex(r"\+?(.*:)?(refs/heads/)?(main|master)")
_LOOKS_LIKE_PATH = regex(r"^\.|/$|\.(?!x$)[A-Za-z]\w*$|^(src|lib|tests?)(/|$)|(^|/)(Makefile|Dockerfile|LICENSE)$")


def _git(call: Invocation) -> None:
    options = read_options(call.args, "-C -c --git-dir --work-tree --namespace --config-env", in_order=True)
    if not options.operands:
        return
    for folder in options.values("-C"):
        call.cwd = call.folder(folder)
    settings = options.values("-c --config-env")
    if options.has("--exec-path") or not all(map(_HARMLESS_SETTING.match, settings)):
        call.effects.run()
    if options.has("--work-tree"):
        call.cwd = call.folder(options.value("--work-tree"))
    call.words = ["git", *options.operands]
    inner = evolve(call, words=options.operands, name=options.operands[0])
    if inner.args[:1] not in (["--help"], ["-h"]):
        _SUBCOMMANDS.get(inner.name, _run)(inner)
        only_shows = inner.name in ("status", "log", "diff", "stash")
        call.outcome.cannot_fail = only_shows and names("--exit-code --quiet --check").isdisjoint(inner.args)


def _run(call: Invocation) -> None:
    call.effects.run()


def _rewrite_history(call: Invocation) -> None:
    call.effects.risk(Hazard.GIT)


def _read(call: Invocation) -> None:
    options = read_options(call.args, "--output -e -S -G")
    call.effects.write(options.values("--output"), call.cwd)
    if options.has("--ext-diff --lost-found --upload-pack --open-files-in-pager" + " -O" * (call.name == "grep")):
        call.effects.run()
    call.outcome.may_answer_no = call.name in names("grep diff diff-index check-ignore merge-base show-ref rev-parse")
    if list(call.words) == ["rev-parse", "--show-toplevel"] and call.cwd == ".":
        call.outcome.output = call.effects.place.root
    elif call.name == "ls-files":
        call.lists([_searched(path) for path in options.operands or ["."]])


def _searched(pathspec: str) -> str:
    if has_wildcard(pathspec):  # In a pathspec, "*" crosses folders.
        return posixpath.join(posixpath.dirname(pathspec), "**", posixpath.basename(pathspec))
    return posixpath.join(pathspec, "**")


@frozen
class Verbs:
    """A subcommand whose first operand decides. "-" stands for none."""

    reading: str
    dropping: str = ""

    def __call__(self, call: Invocation) -> None:
        verb = (read_options(call.args, "-m -n").operands or ["-"])[0]
        if verb in names(self.dropping):
            call.effects.risk(Hazard.GIT)
        elif verb in names(self.reading):
            _read(call)
        else:
            call.effects.run()


def _reflog(call: Invocation) -> None:
    """Any other first operand names a branch."""
    verb = (read_options(call.args, "-n").operands or ["-"])[0]
    Verbs(verb if is_known(verb) and verb != "write" else "", dropping="expire delete drop")(call)


def _branch_or_tag(call: Invocation) -> None:
    filters = "--contains --no-contains --merged --no-merged --points-at"
    options = read_options(call.args, "--sort --format")
    forces = options.has("-f --force")
    if call.name == "branch" and (options.has("-D -M -C") or forces):
        call.effects.risk(Hazard.GIT)
    elif options.has("-d --delete -m --move -c --copy -u --set-upstream-to --unset-upstream --edit-description") or (
        options.operands and not options.has(f"-l --list {filters}" + " -n -v --verify" * (call.name == "tag"))
    ):
        call.effects.run()


def _symbolic_ref(call: Invocation) -> None:
    options = read_options(call.args)
    if len(options.operands) > 1 or options.has("-d --delete"):
        call.effects.run()


def _config(call: Invocation) -> None:
    options = read_options(call.args, "-f --file --type --default")
    verb = "".join(options.operands[:1])
    changes = options.has("--unset --unset-all --remove-section --rename-section -e --edit") or verb == "edit"
    reads = options.has("-l --list --get --get-all --get-regexp --get-urlmatch") or verb in ("get", "list")
    if not changes and (reads or (len(options.operands) < 2 and is_known(verb))):
        call.outcome.may_answer_no = True
    elif options.has("--global --system"):
        call.effects.risk(Hazard.GLOBAL)
    elif not call.effects.write(options.values("-f --file"), call.cwd):
        call.effects.run()


def _push(call: Invocation) -> None:
    options = read_options(call.args, "-o --push-option --repo")
    if options.has("-n --dry-run"):
        call.effects.run()
        return
    forced = options.has("-f --force --force-with-lease -d --delete")
    overwritten = [ref for ref in options.operands[1:] if forced or ref.startswith(("+", ":"))]
    all_branches = options.has("--mirror") or (forced and options.has("--all --branches"))
    call.effects.risk(Hazard.GIT, forbidden=all_branches or any(map(_MAIN_BRANCH.fullmatch, overwritten)))


def _revert(call: Invocation, pathspecs: list[str]) -> None:
    paths = [_searched(path) if has_wildcard(path) else path for path in pathspecs]
    bounded = [unknown(path) if path.startswith(":") else path for path in paths] or [unknown("")]
    call.effects.risk(Hazard.REVERT, call.effects.write(bounded, call.cwd, follow=False))


def _checkout(call: Invocation) -> None:
    options = read_options(call.args, "-b -B --orphan")
    operands, args = options.operands, list(call.args)
    if "--" in args[:-1]:
        _revert(call, args[args.index("--") + 1 :])
    elif options.has("-f --force -p --patch --pathspec-from-file") and not any(_is_path(call, op) for op in operands):
        _revert(call, [])
    elif operands and not options.has("-b -B --orphan -t --track") and (operands[1:] or _is_path(call, operands[0])):
        _revert(call, operands[not _is_path(call, operands[0]) :])
    else:
        call.effects.run()


def _is_path(call: Invocation, operand: str) -> bool:
    """As opposed to a branch or a commit, which git tells apart by looking."""
    return has_wildcard(operand) or _LOOKS_LIKE_PATH.search(operand) is not None or call.is_folder(operand)


def _restore(call: Invocation) -> None:
    options = read_options(call.args, "-s --source")
    if options.has("-S --staged") and not options.has("-W --worktree"):
        call.effects.run()  # It only unstages.
    else:
        _revert(call, options.operands)


def _switch(call: Invocation) -> None:
    if read_options(call.args, "-c -C").has("-f --force --discard-changes"):
        _revert(call, [])
    call.effects.run()


@frozen
class RiskyWith:
    options: str

    def __call__(self, call: Invocation) -> None:
        call.effects.run()
        if read_options(call.args).has(self.options):
            call.effects.risk(Hazard.GIT)


def _clean(call: Invocation) -> None:
    options = read_options(call.args, "-e --exclude")
    if not options.has("-n --dry-run"):
        call.effects.delete(options.operands or [unknown("")], call.cwd)


def _rm(call: Invocation) -> None:
    options = read_options(call.args)
    if options.has("--cached -n --dry-run"):
        call.effects.run()
    else:
        call.effects.delete(options.operands or [unknown("")], call.cwd)


def _mv(call: Invocation) -> None:
    if not read_options(call.args).has("-n --dry-run"):
        move(call)


def _apply(call: Invocation) -> None:
    options = read_options(call.args, "-p --directory")
    if options.has("--check --stat --numstat --summary") and not options.has("--apply"):
        return
    text = call.stdin.output if options.operands in ([], ["-"]) else None
    cwd = call.folder(options.value("--directory", "."))
    apply_changes(call, text, cwd, strip_count(options.value("-p")), reverse=options.has("-R --reverse"))


_SUBCOMMANDS = table(
    {
        """status log show diff diff-tree diff-index diff-files range-diff blame annotate grep shortlog whatchanged
        describe name-rev rev-parse rev-list ls-files ls-tree ls-remote cat-file for-each-ref show-ref show-branch
        merge-base cherry check-ignore check-attr count-objects fsck verify-commit verify-tag verify-pack var version
        check-ref-format check-mailmap help""": _read,
        "rebase filter-branch filter-repo prune": _rewrite_history,
        "stash": Verbs("list show", dropping="drop clear"),
        "reflog": _reflog,
        "notes sparse-checkout": Verbs("list show"),
        "bisect": Verbs("log"),
        "lfs": Verbs("ls-files status env version"),
        "remote": Verbs("- show get-url"),
        "worktree": Verbs("list", dropping="remove"),
        "submodule": Verbs("- status summary"),
        "reset": RiskyWith("--hard --merge"),
        "update-ref": RiskyWith("-d"),
        "gc": RiskyWith("--prune"),
        "branch tag": _branch_or_tag,
        "symbolic-ref": _symbolic_ref,
        "config": _config,
        "push": _push,
        "checkout": _checkout,
        "restore": _restore,
        "switch": _switch,
        "clean": _clean,
        "rm": _rm,
        "mv": _mv,
        "apply": _apply,
    }
)

PROGRAMS = table({"git": _git})
