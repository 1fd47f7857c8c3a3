"""What a successor and its user are told."""

from batonpass.engine.text import Text

TEACHING = Text(
    "Taking over: read only the package, run its check, call handoff_accept, then begin with its first next step.",
    "接手：只读接续包，运行其中的校验命令，调用 handoff_accept，然后从下一步第 1 条开工。",
)
BRIEFING = Text(
    "You take over the line “{line}”. HEAD: {head}. Locks: {locks}. Its package, {path}:\n{package}",
    "你接手工作线“{line}”。HEAD：{head}。锁：{locks}。接续包 {path}：\n{package}",
)
RUN_CHECK = Text(
    "Run exactly `{command}`. It should succeed and print “{expect}”.",
    "原样运行 `{command}`。它应当成功，并输出“{expect}”。",
)
CHECK_FIRST = Text(
    "The package has not been checked yet. Next: run exactly `{command}`, in the workspace's root.",
    "接续包还没有校验。下一步：在工作区根目录原样运行 `{command}`。",
)
RESTATE = Text(
    "Next: call handoff_accept, restating what is unfinished and what comes next.",
    "下一步：调用 handoff_accept，复述未完成的事和下一步。",
)
RESTATE_FIRST = Text("The package has not been restated.", "还没有复述接续包。")
NOTHING_TO_ACCEPT = Text(
    "This session has no package to accept. Next: go on with your work.",
    "本会话没有待接手的接续包。下一步：继续你的工作。",
)
RESTATED = Text(
    "This session takes over “{line}”.\nAs it understands it: {restatement}\n"
    "The last session left unfinished: {unfinished}. It said to go on with: {next}.",
    "本会话接手“{line}”。\n它的理解：{restatement}\n上个会话没做完的：{unfinished}。它建议接着做：{next}。",
)
BEGIN = Text("Begin with: {step}", "从这一步开工：{step}")
UNDECIDED = Text("These are not yours to decide: {items}", "以下事项不由你决定：{items}")
HEAD_MOVED = Text(
    "The current git commit has changed from {then} to {now} since the work was saved.",
    "工作保存之后，当前的 git 提交从 {then} 变成了 {now}。",
)

CHECK_FAILED = Text("its check `{command}` failed", "校验命令 `{command}` 失败了")
CHECK_UNKNOWN = Text(
    "the exit status of its check `{command}` could not be read", "读不到校验命令 `{command}` 的退出状态"
)
CHECK_DIFFERS = Text("its check `{command}` did not print “{expect}”", "校验命令 `{command}` 没有输出“{expect}”")
ARTIFACTS_GONE = Text("these files are missing: {paths}", "这些文件不见了：{paths}")
HALTED = Text(
    "Taking over “{line}” has stopped: {why}. Nothing was changed. "
    "Reply “yes” to go on here anyway, or “set it aside”.",
    "接手“{line}”已停下：{why}。没有改动任何东西。回复“确认”仍在这里继续，或回复“先放一放”。",
)
DOUBTFUL = Text("The package may be out of date: {why}.", "接续包可能已经过期：{why}。")
STAY_HALTED = Text(
    "The package cannot be trusted, so nothing may change. Next: stop; the user has been told why.",
    "接续包不可信，不能做任何改动。下一步：停下；原因已告知用户。",
)

NOT_FIRST_STEP = Text("The package's first step is: {step}", "接续包的第一步是：{step}")
REDO = Text(
    "The package says not to redo this: {item}. Next: go on with its next steps.",
    "接续包写明不要重做：{item}。下一步：按它的下一步继续。",
)
_WRAP_UP = Text(
    "Next: call handoff_write if work is left, then stop.", "下一步：还有没做完的就调用 handoff_write，然后停下。"
)
CALL_LIMIT = Text(
    "A session that nobody watches has {most} calls. " + _WRAP_UP.en, "无人值守的会话只有 {most} 次调用。" + _WRAP_UP.zh
)
READ_LIMIT = Text(
    "A session that nobody watches has {most} reads. Next: do the step with what you know, or stop and report.",
    "无人值守的会话只有 {most} 次读取。下一步：按已知情况执行，或停下报告。",
)
NO_CODE = Text(
    "A session that nobody watches may not change code or config ({paths}). Next: if this is a one-off script, make it "
    "a new file in scripts/; otherwise stop and report what is needed.",
    "无人值守的会话不能改代码或配置（{paths}）。"
    "下一步：如果这是一次性脚本，在 scripts/ 里新建；否则停下，报告需要改什么。",
)
TOO_RISKY = Text(
    "A session that nobody watches may not make a high-risk call. Next: stop and report what is needed.",
    "无人值守的会话不能做高风险操作。下一步：停下，报告需要做什么。",
)
OUTSIDE_DOMAINS = Text(
    "A session that nobody watches may change only its line's domains, not {paths}. Next: stop and report what is "
    "needed.",
    "无人值守的会话只能改本线的工作域，不能改 {paths}。下一步：停下，报告需要改什么。",
)
