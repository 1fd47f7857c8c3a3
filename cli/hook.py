"""`batonpass hook`"""

import click


# A usage error exits 2, which clients take for a refusal. So this command has none.
@click.command("hook", context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("words", nargs=-1, type=click.UNPROCESSED)
def command(words: tuple[str, ...]) -> None:
    """Answer one hook of a client (claude, codex or gemini) on standard input, without a resident process."""
    from batonpass.hosts import NAMES

    if not (host := next((word for word in words if word in NAMES), None)):
        raise click.ClickException(f"usage: batonpass hook {'|'.join(NAMES)} < HOOK.json")
    from batonpass.hosts.hooks.oneshot import answer_stdin

    answer_stdin(host)
