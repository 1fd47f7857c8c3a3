"""Commands that only the user may run: `confirm`, `consent`, `unlock`, `trust`, `off` and `on`."""

import os
from pathlib import Path

import click

from batonpass.cli.common import say, session_option, workspace_of, workspace_option
from batonpass.cli.language import language_or_locale
from batonpass.engine.errors import BatonpassError, InputError
from batonpass.engine.text import Text

CONFIRMED = Text("Confirmed. Tell the agent to continue.", "已确认。请让 AI 继续。")
CONSENTED = Text(
    "The work of session {session} may now continue automatically in a new session.",
    "会话 {session} 的工作现在可以自动在新会话里继续。",
)
UNLOCKED = Text("Unlocked: {lines}", "已解锁：{lines}")
NO_LOCK = Text("No lock is held.", "当前没有锁。")
NO_LOCK_FOR = Text("No lock is held for “{line}”.", "“{line}”没有锁。")
TRUSTED = Text(
    "The policy of {folder} is trusted as it is now. A change to it needs `batonpass trust` again.",
    "已信任 {folder} 现在的策略。策略改动后需要再次运行 `batonpass trust`。",
)
TRUSTED_CODE = Text("So does a change to the code that it loads:", "它加载的这些代码改动后也一样：")
UNREACHABLE = Text(
    "The engine cannot be reached ({error}). Until it can, hooks block nothing in {folder}.",
    "连不上引擎（{error}）。恢复之前，钩子在 {folder} 里不拦截任何操作。",
)
OFF = Text(
    "batonpass is off in {folder}. `batonpass on` undoes this.",
    "batonpass 已在 {folder} 关闭。运行 `batonpass on` 可恢复。",
)
OBSERVES = Text(
    "batonpass only observes in {folder}. `batonpass on` undoes this.",
    "batonpass 在 {folder} 只观察、不拦截。运行 `batonpass on` 可恢复。",
)
ORPHANED = Text(
    "{folder} no longer exists. Its sessions are not held, until they go on in a workspace that is on.",
    "{folder} 已不存在。它的会话不再被拦截，直到它们在已开启的工作区里继续。",
)
NOTHING_THERE = Text(
    "{folder} does not exist, and no session is left in it. Run this where the session works.",
    "{folder} 不存在，里面也没有留下会话。请在会话所在的目录运行这条命令。",
)
OFF_WHERE_GONE = Text(
    "batonpass is off for the sessions of {folders}, which is gone. `batonpass on` undoes this.",
    "{folders} 已不存在，batonpass 已对它的会话关闭。运行 `batonpass on` 可恢复。",
)
ON = Text("batonpass is on in {folder}.", "batonpass 已在 {folder} 开启。")


def _in_language(text: Text, folder: str = "") -> str:
    return text[_language(folder)]


def _language(folder: str) -> str:
    """Without a workspace that can be asked, the locale decides."""
    from batonpass.hosts.setup.doctor import language_in

    return language_or_locale(language_in(Path(folder)) if folder else "")


@click.command("confirm")
@click.option("--question", default="", metavar="ID", help="Which one, if several wait. Its start is enough.")
@session_option
@workspace_option
def confirm_command(question: str, session: str, workspace: Path | None) -> None:
    """Say yes to the card or question that a session is waiting on."""
    from batonpass.hosts.messages import paragraphs
    from batonpass.hosts.user_commands import confirm

    folder = workspace_of(workspace)
    asked, decision = confirm(folder, session, question)
    if decision.question == asked:  # A yes does not answer it.
        raise InputError(paragraphs(decision.to_user, asked.text))
    say(paragraphs(asked.text, _in_language(CONFIRMED, folder), decision.to_user))


@click.command("consent")
@session_option
@workspace_option
def consent_command(session: str, workspace: Path | None) -> None:
    """Let a session's work continue by itself in new sessions."""
    from batonpass.hosts.messages import paragraphs
    from batonpass.hosts.user_commands import consent

    folder = workspace_of(workspace)
    language = _language(folder)  # First, since a consent counts as the user's latest words.
    chosen, decision = consent(folder, session)
    say(paragraphs(CONSENTED.of(session=chosen)[language], decision.to_user))


@click.command("unlock")
@click.argument("line", default="")
@workspace_option
def unlock_command(line: str, workspace: Path | None) -> None:
    """End the lock of a LINE, or all locks. A session that is still working takes its lock again at its next write."""
    from batonpass.hosts.user_commands import unlock

    folder = workspace_of(workspace)
    unlocked, none = unlock(folder, line), NO_LOCK_FOR.of(line=line) if line else NO_LOCK
    say(_in_language(UNLOCKED.of(lines=", ".join(unlocked)) if unlocked else none, folder))


@click.command("trust")
@workspace_option
def trust_command(workspace: Path | None) -> None:
    """Put this workspace's batonpass.toml in force even where it gives consent, loosens a rule or loads code.

    This imports the modules that its `machines` name, so read them first.
    """
    from batonpass.runtime.policies import trust_workspace

    folder = workspace_of(workspace)
    code = trust_workspace(folder).code
    say(_in_language(TRUSTED.of(folder=folder), folder))
    if code:
        say("\n  ".join([_in_language(TRUSTED_CODE, folder), *code]))


@click.command("off")
@click.option("--observe", is_flag=True, help="Go on reporting, but block nothing.")
@click.option(
    "--workspace",
    type=click.Path(file_okay=False, path_type=Path),
    help="By default the root of the git worktree, else this folder.",
)
def off_command(observe: bool, workspace: Path | None) -> None:
    """Switch batonpass off in this workspace, until `batonpass on`. It also frees sessions whose folder is gone."""
    from batonpass.hosts.user_commands import free_orphans, switch

    if gone := _gone(workspace):
        _switch_off_gone(gone)
        return
    folder = workspace_of(workspace)
    try:
        switch(folder, "observe" if observe else "off")
    except BatonpassError as error:
        say(_in_language(UNREACHABLE.of(error=error, folder=folder)))
    else:
        say(_in_language((OBSERVES if observe else OFF).of(folder=folder), folder))
    for orphan in free_orphans():
        say(_in_language(ORPHANED.of(folder=orphan), folder))


def _gone(given: Path | None) -> Path | None:
    """The folder that was given, or else the shell's own, if it no longer exists."""
    try:
        folder = (given or Path()).resolve()
    except FileNotFoundError:
        return Path(os.environ.get("PWD", "/"), given or "").resolve()
    return None if folder.is_dir() else folder


def _switch_off_gone(folder: Path) -> None:
    from batonpass.hosts.user_commands import switch_off_gone

    if not (freed := switch_off_gone(folder)):
        raise InputError(_in_language(NOTHING_THERE.of(folder=folder)))
    say(_in_language(OFF_WHERE_GONE.of(folders=", ".join(freed))))


@click.command("on")
@workspace_option
def on_command(workspace: Path | None) -> None:
    """Enforce the rules in this workspace again, after `batonpass off`."""
    from batonpass.hosts.user_commands import switch

    folder = workspace_of(workspace)
    switch(folder, "on")
    say(_in_language(ON.of(folder=folder), folder))
