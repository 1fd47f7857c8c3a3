"""What the context reset says."""

from collections.abc import Mapping
from itertools import groupby

from batonpass.engine.text import Text, clip, joined
from batonpass.machines.reset.state import Exclusion

ENTRY_CHARS = 240

TEACHING = Text(
    "Loops: when told that a reset is due, call progress_write. After the context is cleared, call progress_restore "
    "first. If a call is refused with E010, do something really different, or call difference_declare, or ask_user.",
    "防打转：收到清窗信号时调用 progress_write；清窗后先调用 progress_restore。"
    "调用被 E010 拒绝时，换一个真正不同的做法，或调用 difference_declare，或用 ask_user 问用户。",
)

# Signals

SIGNAL = Text(
    "{why} A fresh context would help. Next: save what you have ruled out with progress_write.",
    "{why}建议清窗。下一步：用 progress_write 保存已排除的方案。",
)
TOKENS = Text("The context is over {limit} tokens.", "上下文已超过 {limit} token。")
FAILURES = Text("The same failure has come {count} times: {error}.", "同一个失败已出现 {count} 次：{error}。")
REPETITION = Text("This message mostly repeats the one before.", "这条消息与上一条高度重复。")
CIRCLING = Text("The user says that the work is going in circles.", "用户觉得工作在原地打转。")
STILL_BROKEN = Text(
    "Two fixes in a row have not worked for the user, so the cause may lie elsewhere. "
    "Next: reproduce the problem as the user sees it before you change anything more.",
    "连续两次修复之后，用户仍然遇到问题，根因可能在别处。下一步：先按用户看到的样子复现问题，再做改动。",
)
INHERITED_FAILURE = Text(
    "The last session kept meeting this failure, so change something before you try it again: {error}",
    "上一个会话反复遇到这个失败，再试之前请先做出改变：{error}",
)
SAVE_FIRST = Text(
    "A context reset is due, and the task is not saved yet. Next: call progress_write.",
    "该清空上下文了，但任务进度还没有保存。下一步：调用 progress_write。",
)

# Saving and closing

BAD_PROGRESS = Text(
    "{faults}\nNext: correct that and call progress_write again.", "{faults}\n下一步：改正后再调用 progress_write。"
)
OLD_HYPOTHESIS = Text(
    "The hypothesis repeats excluded approach {number}: {approach}.",
    "当前假设重复了第 {number} 条已排除方案：{approach}。",
)
MAIN_AGENT_ONLY = Text(
    "The PROGRESS file belongs to the main agent. Next: put what you found in your report.",
    "PROGRESS 文件由主代理维护。下一步：把你的发现写进回报。",
)
SAVED = Text("Saved as {path}. You may go on.", "已落盘到 {path}。可以继续工作。")
MAY_CLEAR = Text(
    "What has been tried is saved in {path}. You can clear the context now; the agent will read it back.",
    "已尝试的方案保存在 {path}。现在可以清空上下文，AI 之后会先读回它。",
)
AUTOSAVED = Text(
    "The agent had not saved its progress, so batonpass wrote what it saw to {path}.",
    "AI 没有保存进度，batonpass 已把观察到的情况写入 {path}。",
)
UNKNOWN_GOAL = Text("Not stated; ask the user.", "未说明，请询问用户。")
UNKNOWN_HYPOTHESIS = Text(
    "None recorded: batonpass saved this file by itself.", "未记录：此文件由 batonpass 自动保存。"
)
FIRST_RESTORE = Text(
    "Read the excluded approaches, choose a different one, and state it with progress_restore.",
    "先读已排除方案，选一个不同的方案，再用 progress_restore 声明。",
)
NO_OUTPUT = Text("it failed without output", "失败且没有输出")
AFTER_WRITES = Text("edit {paths}, then {call}", "修改 {paths} 后执行 {call}")
AFTER_UNDO = Text("undo the edits, then {call}", "撤销改动后执行 {call}")
UNREADABLE = Text(
    "A file of saved progress cannot be read, and is left as it is: {error}",
    "有一份进度文件无法读取，已原样保留：{error}",
)
NOTHING_TO_CLOSE = Text(
    "No PROGRESS file is open. Next: if a reset was signalled, call progress_write; otherwise go on with the work.",
    "没有未关闭的 PROGRESS。下一步：若已收到清窗信号，调用 progress_write；否则继续工作。",
)
BLANK_NOTE = Text("note is blank. Next: say how the task ended.", "note 为空。下一步：写明任务的结局。")
CLOSE_WHILE_ARMED = Text(
    "This failure has not been seen to go away: {error}. Closing lets the agent repeat what failed. Its reason: {note}",
    "还没有看到这个失败消失：{error}。关闭后 AI 可以重复已失败的方案。它的理由：{note}",
)
CLOSED = Text(
    "PROGRESS is closed, and its approaches are no longer excluded.", "PROGRESS 已关闭，其中的方案不再被排除。"
)

# Restoring

BRIEFING = Text(
    "This task was saved in {path}.\nGoal: {goal}\nExcluded approaches:\n{excluded}\nHypothesis: {hypothesis}\n"
    "Planned action: {next_action}\nNext: call progress_restore with your approach and how it differs from these.",
    "本任务已保存在 {path}。\n目标：{goal}\n已排除方案：\n{excluded}\n当前假设：{hypothesis}\n"
    "原定动作：{next_action}\n下一步：调用 progress_restore，说明本次方案及其与已排除方案的差异。",
)
RESTORE_FIRST = Text(
    "The context was reset, so only {path} may be read for now. "
    "Next: call progress_restore with your approach and how it differs from the excluded ones.",
    "清窗后暂时只能读取 {path}。下一步：调用 progress_restore，说明本次方案及其与已排除方案的差异。",
)
NO_DIFFERENCE = Text(
    "The approach is blank, or the difference is not concrete. "
    "Next: call progress_restore again, naming the file, function or cause that is new.",
    "方案为空，或差异不具体。下一步：再次调用 progress_restore，写明不同的文件、函数或根因。",
)
NOTHING_TO_RESTORE = Text(
    "This session has no open PROGRESS file, and names none that exists. "
    "Next: give the change and task from a file's path, or go on without restoring.",
    "本会话没有未关闭的 PROGRESS，也没有指明一份存在的文件。下一步：按文件路径给出 change 和 task，或直接继续。",
)
NOT_THAT_TASK = Text(
    "No PROGRESS file has that change and task; this session's is {path}. Next: call it again without them.",
    "没有这个 change 和 task 的 PROGRESS；本会话的是 {path}。下一步：去掉这两个参数再调用。",
)
WHICH_TASK = Text(
    "Several tasks match: {tasks}. Next: give both change and task.",
    "有多个任务符合：{tasks}。下一步：同时给出 change 和 task。",
)
CANNOT_RESTORE = Text(
    "That PROGRESS file cannot be read: {error}. Next: ask the user to correct it, with ask_user.",
    "这份 PROGRESS 无法读取：{error}。下一步：用 ask_user 请用户修正。",
)

# E010

E010 = Text(
    "{why} The failure: {error}\nExcluded:\n{excluded}\n{step}",
    "{why}失败内容：{error}\n已排除方案：\n{excluded}\n{step}",
)
SAME_CALL = Text(
    "This call has failed, the same failure has come {count} times, and nothing new has been done since.",
    "这个调用已经失败过，同样的失败出现了 {count} 次，此后没有任何新的改动。",
)
SAME_WRITE = Text(
    "This very change to {path} has led to one failure {count} times.",
    "对 {path} 的这个改动已 {count} 次导致同一个失败。",
)
SAME_REGION = Text(
    "This part of {path} was changed before, and the same failure has come {count} times.",
    "{path} 的这个区域已经改过，同样的失败出现了 {count} 次。",
)
SAME_RANGE = Text(
    "The tool has refused {count} edits of {path}, more than once at this very place.",
    "对 {path} 的修改已被工具拒绝 {count} 次，而且不止一次就在这一处。",
)
CAME_BACK = Text("An excluded error has come back after the reset.", "清窗恢复后，已排除的错误再次出现。")
STUCK = Text(
    "The same failure has come {count} times, whatever was tried.", "无论怎么尝试，同样的失败已出现 {count} 次。"
)
NEXT_DECLARE = Text(
    "Next: say with difference_declare how this attempt differs from failure {number}; if you cannot, call ask_user.",
    "下一步：用 difference_declare 说明本次尝试与第 {number} 次失败的差异；说不出就调用 ask_user。",
)
NEXT_READ = Text(
    "Next: read {path} again, and base the edit on what it holds now.", "下一步：重新读取 {path}，按它现在的内容修改。"
)
NEXT_FOR_SUBAGENT = Text(
    "Next: try something different, or stop and report this failure.", "下一步：换一个做法，或停下并回报这个失败。"
)
NOTHING_FAILED = Text(
    "No failure is on record, so no declaration is needed. Next: go on with the work.",
    "没有失败记录，不需要差异声明。下一步：继续工作。",
)
NO_SUCH_FAILURE = Text(
    "There is no failure {number}. Next: give a number from 1 to {count}.",
    "没有第 {number} 次失败。下一步：给出 1 到 {count} 之间的编号。",
)
VAGUE = Text(
    "Too vague: {fields}. Next: name the code, command or cause that is different; if you cannot, call ask_user.",
    "不够具体：{fields}。下一步：写明不同的代码、命令或根因；说不出就调用 ask_user。",
)
USED = Text(
    "That difference has already had its attempt. Next: declare a new one; if you cannot, call ask_user.",
    "这个差异已经用过一次。下一步：声明新的差异；说不出就调用 ask_user。",
)
DECLARED = Text(
    "This attempt differs from failure {number} in that: {changed}\nWhy it matters: {why}\nTo verify: {verify}",
    "本次尝试与第 {number} 次失败的差异是：{changed}\n为什么会不同：{why}\n如何验证：{verify}",
)
ONE_ATTEMPT = Text(
    "One attempt is permitted: make the changes, then run the failing call.",
    "允许尝试一次：做完改动，再运行失败的那个调用。",
)
PREDICAMENT = Text(
    "The agent is stuck on a failure that keeps coming: {error}\nAlready ruled out:\n{excluded}\n"
    "Please give it a new direction or constraint. Its question:",
    "AI 卡在一个反复出现的失败上：{error}\n已排除方案：\n{excluded}\n请给出新的方向或约束。它的问题：",
)

FAILED_WITH = Text("These failed with: {error}", "以下方案失败于：{error}")


def numbered(exclusions: Mapping[int, Exclusion], error: str = "") -> Text:
    """One line each, whatever they hold. Neighbours share their error, and one that was just named is left out."""
    lines: list[Text | str] = ["…"] if min(exclusions, default=1) > 1 else []
    named = _one_line(error)
    for reason, group in groupby(exclusions.items(), lambda entry: _one_line(entry[1].entry.reason)):
        approaches = [f"{number}. {_one_line(exclusion.entry.approach)}" for number, exclusion in group]
        if reason == named:
            lines += approaches
        elif len(approaches) == 1:
            lines.append(f"{approaches[0]} → {reason}")
        else:
            lines += [FAILED_WITH.of(error=reason), *approaches]
        named = ""
    return joined(lines) if lines else Text("none", "无")


def _one_line(text: str) -> str:
    return clip(" ".join(text.split()), ENTRY_CHARS)
