"""The words of the report on the work."""

from batonpass.engine.text import Text
from batonpass.harness.reports.story import Tone
from batonpass.machines.marathon.sizes import How
from batonpass.runtime.stints import Cause
from batonpass.runtime.work import Standing

TITLE = Text("batonpass report", "batonpass 报告")
NO_WORK = Text("No marathon or handoff is on record here", "这里没有长跑或接续的记录")
OTHER_WORK = Text("Outside these tasks", "这些任务之外")
TIMELINE = Text("Timeline", "时间线")
DETAILS = Text("Details", "详情")
LATEST = Text("the latest steps", "最近几步")
SEE_MORE = Text(
    "Every step: batonpass log\nAs a page: batonpass report > report.html",
    "查看每一步：batonpass log\n生成网页：batonpass report > report.html",
)

OUTCOMES = {
    Standing.PLANNING: (Text("Being planned", "正在规划"), Tone.BUSY),
    Standing.UNCONFIRMED: (Text("The plan waits for your yes", "方案等你确认"), Tone.HELD),
    Standing.WORKING: (Text("Under way", "进行中"), Tone.BUSY),
    Standing.LEFT: (Text("Unfinished, and no session is on it", "还没做完，也没有会话在做"), Tone.HELD),
    Standing.MOVING: (Text("Moving to a new session", "正在转到新会话"), Tone.BUSY),
    Standing.LIMITED: (Text("Waiting for the usage limit to end", "正在等用量上限解除"), Tone.BUSY),
    Standing.RESTARTING: (Text("About to restart after a failure", "出了故障，即将重新开始"), Tone.BUSY),
    Standing.SAVED: (Text("Saved for a new session", "已保存，等你开新会话"), Tone.HELD),
    Standing.WAITING: (Text("Waiting for your answer", "等你回复"), Tone.HELD),
    Standing.PAUSED: (Text("Paused", "已暂停"), Tone.HELD),
    Standing.STALLED: (Text("Stalled", "停滞了"), Tone.BAD),
    Standing.OUT_OF_BUDGET: (Text("Paused at its limit of time or tokens", "时间或 token 到了上限，已暂停"), Tone.HELD),
    Standing.FAILED: (Text("Failed", "失败了"), Tone.BAD),
    Standing.TERMINATED: (Text("Ended early, at your word", "已按你的要求终止"), Tone.FAINT),
    Standing.DONE: (Text("Done", "已完成"), Tone.GOOD),
}
SILENT = Text("Unfinished, and silent for {time}", "还没做完，已有 {time}没有动静")
UNVERIFIED = Text("Finished, but no check confirms it", "已结束，但没有经过校验")
PARTLY_VERIFIED = Text("Finished, but only partly verified", "已结束，但只核实了一部分")
FINISHED = Text("Finished", "已结束")
WITH_POINTS = Text("{outcome}, with {points} to look at", "{outcome}，有 {points}请过目")
WITH_QUESTIONS = Text("{outcome}; a question is open", "{outcome}；还有问题等你回复")
BATCHES_DONE = Text("batches done: {done} of {all}", "已完成批次：{done}/{all}")
ENDED_AT = Text("ended {at}", "{at} 结束")
LAST_AT = Text("last active {at}", "最近活动 {at}")
DUE_AT = Text("due to go on at {at}", "定于 {at} 继续")
NAMED = Text("“{line}”")

NEEDS_YOU = Text("Needs you", "需要你处理")
NOTHING = Text("Nothing.", "没有。")
TO_GO_ON = Text("To go on, say “{phrase}” in a new session.", "想继续，请在新会话里说“{phrase}”。")
IF_GONE = Text(
    "If its session is no longer open, say “{phrase}” in a new one.",
    "如果它的会话已经不在了，请在新会话里说“{phrase}”。",
)
TO_ANSWER = Text(
    "Answer in its session, or say “{phrase}” in a new one.", "请在原会话里回复，或在新会话里说“{phrase}”。"
)
ENDED_WITHOUT = Text(
    "The work ended without your answer. If its session is closed, ask for this in a new one.",
    "工作结束时还没有得到你的回复。如果原会话已关闭，请在新会话里提出。",
)
SEE_ABOVE = Text("needs you: see above", "需要你处理，见上文")
TO_CONFIRM = Text("Confirm or adjust the plan in its session.", "请在原会话里确认或调整方案。")

BATCHES = Text("Batches", "批次")
SEEN = Text("Seen", "实际看到")
SO_FAR = Text("Seen so far", "目前看到")
SAYS = Text("The agent says", "AI 自述")
READ_BACK = Text("no check ran; what it wrote was read back", "没有运行校验；产出已读回")
NO_CHECK = Text("no check", "没有校验")
NOT_KEPT = Text("no record of its checks was kept here", "这里没有保留它的校验记录")
BEGUN = Text("unfinished", "未完成")
NOT_BEGUN = Text("not begun", "未开始")
ACCEPTANCE = Text("Final checks", "验收")
CLAIMED = Text("only claimed by the agent, not verified", "只有 AI 自述，未经核实")
UNPASSED = Text("not passed", "未通过")
SUMMARY = Text("As it was summed up then", "当时的总结")
LAST_WORDS = Text("The agent's last words", "AI 最后说")
AT_HANDOFF = Text("What the agent said at the last handoff", "最近一次接续时的 AI 自述")
PACKAGE = {"done": Text("Done", "已完成"), "unfinished": Text("Left", "未完成"), "next": Text("Next", "下一步")}

FILES = Text("Files changed", "改动的文件")
HOW = {How.NEW: Text("new", "新增"), How.CHANGED: Text(""), How.DELETED: Text("deleted", "已删除")}
UNCOUNTED = Text("lines not counted", "未统计行数")
NO_FILES = Text("None.", "没有。")
FILES_UNKNOWN = Text("Not known: the files were not compared.", "不清楚：没有比较过文件。")
MORE_FILES = Text("… and {count} more.", "……另有 {count} 个。")
BY_CALLS = Text(
    "These are the files that the agent named. Its scripts may have changed others.",
    "这些是 AI 直接写过的文件；它运行的脚本可能还改了别的。",
)
SINCE_COMMIT = Text("Lines are counted from commit {commit}.", "行数从提交 {commit} 算起。")

LOOK = Text("Worth a look", "请过目")
NOTHING_FOUND = Text("Nothing was found.", "没有发现。")
NOTE = Text("Note: {note}", "说明：{note}")

EFFORT = Text("Sessions, waits, time and tokens", "会话、等待、用时和 token")
SESSIONS = Text("Sessions", "会话")
BEGAN = Text("Began", "开始")
TIME = Text("Time", "用时")
WORKED = Text("{worked} at work, of {whole} in all", "工作 {worked}，前后共 {whole}")
WAITED = Text("Waited", "等待")
CAUSES = {
    Cause.USER: Text("for you", "等你"),
    Cause.NEW_SESSION: Text("for a new session", "等新会话"),
    Cause.USAGE_LIMIT: Text("for the usage limit", "等用量上限解除"),
    Cause.SERVER_ERROR: Text("after a server error", "服务出错后等了"),
    Cause.CRASH: Text("after the client crashed", "客户端意外退出后等了"),
    Cause.HANG: Text("after the client hung", "客户端没有响应，结束它后等了"),
}
WAIT_ONCE = Text("{time} {cause}, from {at}", "{cause} {time}，从 {at} 起")
WAIT_OFTEN = Text("{time} {cause} ({count} times together)", "{cause} {time}（{count} 次合计）")
TOKENS = Text("Tokens", "Token")
BILLED = Text("{tokens} in all requests, cached ones too", "所有请求共 {tokens}，含缓存")
UNREPORTED = Text("not known", "不清楚")
NOTICE = Text("Notice", "通知")
UNDER_A_MINUTE = Text("under 1 min", "不到 1 分钟")

WATCHING = Text(
    "Watching {workspace}. Ctrl-C leaves; the work goes on.", "正在跟踪 {workspace}。按 Ctrl-C 退出，工作不受影响。"
)
IN_SESSION = Text("In session {id}:", "会话 {id}：")
NOW_ON = Text("now: {batch}", "当前：{batch}")


def points(count: int) -> Text:
    return Text("1 point" if count == 1 else f"{count} points", f"{count} 处")


def files(count: int) -> Text:
    return Text("1 file" if count == 1 else f"{count:,} files", f"{count:,} 个文件")
