"""The language that a command speaks."""

import locale
import os


def language_or_locale(known: str) -> str:
    """`known` is the policy's language, else the one that the user last spoke in the workspace, else empty."""
    names = (*map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG")), locale.getlocale()[0])
    name = next(filter(None, names), "")
    return known or ("zh" if name.lower().startswith(("zh", "chinese")) else "en")
