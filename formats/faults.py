"""What is wrong with a package or a PROGRESS file, as far as it shows in the document alone."""

from collections.abc import Iterator

from batonpass.analysis.intent import is_actionable, same_idea
from batonpass.analysis.paths import Place
from batonpass.analysis.shell import CallClass, classify
from batonpass.engine.errors import InputError
from batonpass.engine.text import Text, clip
from batonpass.engine.values import evolve
from batonpass.formats.package import Check, Package, render_package
from batonpass.formats.progress import SECTIONS, Progress
from batonpass.formats.quoting import printable

MAX_PACKAGE_BYTES = 3072

_NO_COMMAND = Text("The check has no command.", "校验命令是空的。")
_NO_EXPECTATION = Text("The check has no expected output.", "校验命令没有期望输出。")
_CHECK_CHANGES = Text(
    "The check must only read, but this changes things: {command}", "校验命令必须只读，这条会改动东西：{command}"
)
_CHECK_TOO_BIG = Text("The check is too long or too deeply nested to judge.", "校验命令太长或嵌套太深，无法判断。")
_NO_STEP = Text("There is no next step.", "下一步是空的。")
_VAGUE_STEP = Text(
    "The first next step must start with a program or name a path, unlike “{step}”.",
    "下一步的第 1 条必须以程序开头或写明路径，“{step}”不是。",
)
_TOO_LONG = Text(
    "The package has {size} bytes besides the goal, and the limit is {limit}: point to files instead of quoting them.",
    "接续包除原目标外有 {size} 字节，上限是 {limit}：只写东西在哪，不要把内容搬进来。",
)
_NOTHING_EXCLUDED = Text(
    "No approach is excluded, although {count} attempts failed.", "已失败 {count} 次，但已排除方案是空的。"
)
_HALF_AN_ENTRY = Text(
    "Excluded approach {number} needs a name and the reason it failed.",
    "第 {number} 条已排除方案要写明方案名和失败原因。",
)
_REPEATED = Text(
    "The hypothesis repeats excluded approach {number}: {approach}",
    "当前假设重复了第 {number} 条已排除方案：{approach}",
)


def package_faults(package: Package, place: Place, max_bytes: int = MAX_PACKAGE_BYTES) -> list[Text]:
    return [fault for _, fault in package_faults_by_field(package, place, max_bytes)]


def progress_faults(progress: Progress) -> list[Text]:
    return [fault for _, fault in progress_faults_by_field(progress)]


def package_faults_by_field(
    package: Package, place: Place, max_bytes: int = MAX_PACKAGE_BYTES
) -> Iterator[tuple[str, Text]]:
    for fault in _check_faults(package.check, place):
        yield "check", fault
    if not package.next:
        yield "next", _NO_STEP
    elif not is_actionable(package.next[0]):
        yield "next", _VAGUE_STEP.of(step=_excerpt(package.next[0]))
    if too_long := size_fault(package, max_bytes):
        yield "heading", too_long


def size_fault(package: Package, max_bytes: int) -> Text | None:
    # The longer language counts, so that the verdict does not depend on who is speaking.
    size = max(len(render_package(evolve(package, goal="."), language).encode()) - 1 for language in ("en", "zh"))
    return _TOO_LONG.of(size=size, limit=max_bytes) if size > max_bytes else None


def _check_faults(check: Check, place: Place) -> Iterator[Text]:
    if not check.expect.strip():
        yield _NO_EXPECTATION
    if not check.command.strip():
        yield _NO_COMMAND
        return
    try:
        if classify(check.command, place).kind >= CallClass.WRITE:
            yield _CHECK_CHANGES.of(command=_excerpt(check.command))
    except InputError:
        yield _CHECK_TOO_BIG


def progress_faults_by_field(progress: Progress) -> Iterator[tuple[str, Text]]:
    for field in ("goal", "hypothesis", "next_action"):
        if not getattr(progress, field).strip():
            yield field, Text(f'The section "{SECTIONS[field].en}" is empty.', f"「{SECTIONS[field].zh}」是空的。")
    if progress.failure_count and not progress.excluded:
        yield "excluded", _NOTHING_EXCLUDED.of(count=progress.failure_count)
    for number, entry in enumerate(progress.excluded, 1):
        if not entry.approach.strip() or not entry.reason.strip():
            yield "excluded", _HALF_AN_ENTRY.of(number=number)
        if entry.approach.strip() and same_idea(progress.hypothesis, entry.approach):
            yield "hypothesis", _REPEATED.of(number=number, approach=_excerpt(entry.approach))


def _excerpt(text: str) -> str:
    return printable(clip(text, 120))
