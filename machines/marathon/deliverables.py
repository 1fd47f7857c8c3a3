"""The paths that a batch's deliverable names."""

import re

from batonpass.analysis.paths import is_code_or_config, is_document_or_data, is_source_code
from batonpass.engine.patterns import regex
from batonpass.machines.marathon import survey
from batonpass.machines.marathon.state import Marathon
from batonpass.machines.turn import Turn

_SEPARATORS = regex(r"^\[|\]$|[\s,;、，；：（）()「」『』【】《》`'\"“”]+|(?<=[!-~])[。和与及]")
_MAKING = {"a", "new", "add", "create", "write", "新增", "新建", "添加", "创建"}
_PLACE_IN_FILE = regex(r"(?<=\w\w):\w.*|::.*|#.*|[.:]$")


def promised(marathon: Marathon, turn: Turn) -> tuple[str, ...]:
    """Of the present batch. In prose, only a path with a folder is surely one."""
    words = [_PLACE_IN_FILE.sub("", word) for word in _SEPARATORS.split(marathon.batches_left[0].deliverable) if word]
    files = [word for word in words if is_code_or_config(word) or is_document_or_data(word)]
    files = [word for word in files if "." in word[1:] or word.endswith("file")]
    # "rounding.py with half_up()" and "add rounding.py" promise that file. "Node.js support" does not.
    first = next((word for word in words if word.lower() not in _MAKING), "")
    leading = [first] if is_source_code(first) and not first.endswith(".js") else []
    only_paths = all(word in files or word in ("and", "+", "&") for word in words)
    folders = [word for word in words if word.endswith("/") or ("/" in word and len(words) == 1)]
    paths = [word for word in dict.fromkeys((*files, *folders)) if not re.search(r"[<>{}…]|://|\.\.\.", word)]
    paths = [word for word in paths if "/" in word or only_paths or word in leading]
    paths = [word for word in paths if word[0].isascii() or len(words) == 1]  # Chinese runs on into a path.
    return tuple(word for word in paths if "/" not in word or survey.in_scope(marathon, turn.place.locate(word), turn))
