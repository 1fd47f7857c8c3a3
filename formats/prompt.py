"""The prompts that start a successor or resume a session. The engine writes them, and knows them for no human's."""

import re
from typing import NamedTuple

from batonpass.engine.patterns import regex
from batonpass.engine.text import Text

_FINGERPRINT = Text(
    "[batonpass] baton {baton} · line “{line}”\nPackage: {path}\nmd5: {md5}",
    "[batonpass] baton {baton} · line “{line}”\n接续包：{path}\nmd5：{md5}",
)
_ORDERS = Text(
    "1. Read only the package.\n"
    "2. Run its check command. If the output is not as expected, stop and report.\n"
    "3. Call handoff_accept, restating what is unfinished and what comes next.\n"
    "4. Begin with its first next step. Redo nothing it lists as done; decide nothing it leaves open.\n"
    "{limit} Script bulk work. Do the user's work before any tidying. Do this one thing, then stop.",
    "1. 只读接续包。\n"
    "2. 运行其中的校验命令，输出不符就停下报告。\n"
    "3. 调用 handoff_accept，复述未完成的事和下一步。\n"
    "4. 从下一步第 1 条开工；不重做已完成的，不替用户决定未定的。\n"
    "{limit}批量活写脚本。先做用户要的活，再谈整理。只做这一件事，做完即停。",
)
_LIMIT = Text("Make at most {calls} tool calls.", "工具调用不超过 {calls} 次。")
_BATCH_LIMIT = Text("Make at most {calls} tool calls per batch.", "每批工具调用不超过 {calls} 次。")
_RESUME_MARK = "[batonpass] restarted"
RESUME = Text(
    f"{_RESUME_MARK}\nThe session was cut off by a failure or a usage limit. Go on where you were. A call without a "
    "result may or may not have run, so look before you repeat it. This is not from the user, and approves nothing.",
    f"{_RESUME_MARK}\n会话刚才因故障或用量上限中断了，请从中断处接着做。没有结果的调用不一定执行过，重做前先查看。"
    "这条消息不是用户发的，不代表任何批准。",
)

# Only at the start: a prompt inside a longer message is talk about one.
_HEAD = regex(r"\W{0,8}\[batonpass\] baton (\S*) · line “([^”\n]*)”")
_MD5 = regex(r"^md5[:：] ?(\S+)", re.MULTILINE)


class Fingerprint(NamedTuple):
    line: str
    baton: str
    md5: str


def fingerprint(line: str, baton: str, path: str, md5: str) -> Text:
    return _FINGERPRINT.of(baton=baton, line=line, path=path, md5=md5)


def orders(calls: int, *, per_batch: bool) -> Text:
    return _ORDERS.of(limit=(_BATCH_LIMIT if per_batch else _LIMIT).of(calls=calls))


def is_resume(text: str) -> bool:
    return text.lstrip().startswith(_RESUME_MARK)


def read_prompt(text: str) -> Fingerprint | None:
    head = _HEAD.match(text.lstrip()[:400])
    if head is None:
        return None
    md5 = _MD5.search(text)
    return Fingerprint(head[2], head[1], md5[1][:64] if md5 else "")
