"""`batonpass demo`"""

import shlex
import tempfile
from contextlib import nullcontext
from pathlib import Path

import click

MAX_COLUMNS = 110


@click.command("demo")
@click.option("--language", type=click.Choice(["en", "zh"]), default="en", show_default=True)
@click.option("--keep", is_flag=True, help="Keep the scratch repository and its store, to look around in.")
def command(language: str, keep: bool) -> None:
    """Watch a scripted agent take a task through two sessions, in a scratch git repository.

    It is stopped before confirmation, gets a Mini-Compact, is caught in a loop after a reset, and hands off to a
    second session, which finishes. It needs git, but no key and no network, and leaves your own store alone.

    \b
    batonpass demo
    batonpass demo --language zh --keep
    """
    from rich.console import Console

    from batonpass.harness.demo import script, story
    from batonpass.harness.demo.screen import Screen

    console, prefix = Console(), "batonpass-demo-"
    console.width = min(console.width, MAX_COLUMNS)
    scratch = nullcontext(tempfile.mkdtemp(prefix=prefix)) if keep else tempfile.TemporaryDirectory(prefix=prefix)
    with scratch as name:
        folder = Path(name).resolve()
        try:
            story.tell(folder, Screen(console, language))
        finally:
            if keep:
                state, shop = (shlex.quote(str(folder / part)) for part in ("state", "shop"))
                click.echo(f"{script.KEPT[language]}\nBATONPASS_HOME={state} batonpass log -n 0 --workspace {shop}")
