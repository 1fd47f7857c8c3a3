"""What the handoff chain says."""

from batonpass.engine.text import Text

TEACHING = Text(
    "Handoff: when told that the context is nearly full, or asked for a handoff, call handoff_write. If the user "
    "asked to continue automatically, then call baton_register. Change nothing afterwards, and stop. Never promise "
    "that a new session saves tokens.",
    "接续：被告知上下文将满，或用户要求写接续包时，调用 handoff_write；用户要求自动接续时，再调用 baton_register。"
    "之后不要再改动任何东西，停下。不要承诺新会话能节省 token。",
)

LEVELS = {
    1: Text("The context holds {tokens} tokens. Keep outputs short.", "上下文已有 {tokens} token。请精简输出。"),
    2: Text(
        "The context holds {tokens} tokens. Finish what is under way before you start anything large.",
        "上下文已有 {tokens} token。先做完手头的事，不要再开大任务。",
    ),
    3: Text("The context holds {tokens} tokens and is nearly full.", "上下文已有 {tokens} token，接近上限。"),
}
WRITE_PACKAGE = Text("Next: call handoff_write.", "下一步：调用 handoff_write。")
ASKED_FOR_PACKAGE = Text("The user asked for a handoff.", "用户要求写接续包。")
CLOSE_FIRST = Text(
    "The work must be handed on before anything else changes or the session stops. Next: call handoff_write.",
    "要先写好接续包，才能继续改动或停止。下一步：调用 handoff_write。",
)

# The package

BAD_PACKAGE = Text(
    "{faults} Next: correct that and call handoff_write again.", "{faults}下一步：改正后重新调用 handoff_write。"
)
MISSING = Text("These artifacts do not exist: {paths}.", "这些产物不存在：{paths}。")
SLOW_CHECK = Text(
    "The check was seen to take {seconds} s, and the limit is {most} s.",
    "校验命令实测用了 {seconds} 秒，上限是 {most} 秒。",
)
OWN_LINE = Text(
    "This session works on the line “{line}”. Next: call handoff_write with that line.",
    "本会话在工作线“{line}”上。下一步：用这个线名调用 handoff_write。",
)
HAS_MARATHON = Text(
    "The line “{line}” has an unfinished marathon. Next: use another name, or ask the user to say “{phrase}”.",
    "工作线“{line}”上有未完成的长跑。下一步：换一个线名，或请用户说“{phrase}”。",
)
PARAPHRASE = Text(
    "goal must be the user's own words, unchanged. Next: call handoff_write without goal, and it is filled in.",
    "goal 必须是用户的原话，不能改写。下一步：去掉 goal 再调用 handoff_write，它会被自动填上。",
)
REASON_TOKENS = Text("the context reached {tokens} tokens", "上下文达到 {tokens} token")
REASON_MARATHON = Text("the marathon's context is spent", "长跑的上下文已用尽")
REASON_USER = Text("the user asked", "用户要求")
REASON_AGENT = Text("the agent closed its work", "AI 主动收尾")
FROZEN = Text("The package is frozen: {path}. Change nothing more.", "接续包已冻结：{path}。不要再做任何改动。")
ADD_DECISIONS = Text(
    "Its package knows nothing of what you decided. Before you stop, you may add the decisions that the next session "
    "should keep, with handoff_amend.",
    "接续包里还没有你做过的决定。停下之前，可以用 handoff_amend 补上新会话应当沿用的关键决定。",
)
REVISED = Text("The package is up to date: {path}. Change nothing more.", "接续包已更新：{path}。不要再做任何改动。")
NOTHING_TO_AMEND = Text(
    "This session has no freshly frozen package. Next: to hand the work on, call handoff_write.",
    "本会话没有刚冻结的接续包。下一步：要交接工作，就调用 handoff_write。",
)
TOO_LATE_TO_AMEND = Text(
    "A new session is already starting from the package as it is. Next: stop.",
    "新会话已经按现在的接续包启动。下一步：停下。",
)
BAD_AMENDMENT = Text(
    "{fault} Next: call handoff_amend with fewer or shorter decisions, or stop without them.",
    "{fault}下一步：精简后重新调用 handoff_amend，或者不补充，直接停下。",
)
MAY_REGISTER = Text(
    "The user wants the work to go on by itself: call baton_register for “{line}”, then stop.",
    "用户要求自动接续：为“{line}”调用 baton_register，然后停下。",
)
SAVED = Text(
    "The state of the work is saved in {path}. To go on in a new session, say “{phrase}” there.",
    "工作状态已保存在 {path}。想在新会话继续，就在那里说“{phrase}”。",
)
WROTE_AFTER = Text(
    "Files changed after the handoff notes were written, so those are out of date. Next: when this work is "
    "done, call handoff_write again.",
    "接续包写好之后文件又有改动，它已经过期。下一步：做完这些改动后重新调用 handoff_write。",
)
EDITED = Text(
    "The package {path} has changed since it was frozen. Next: call handoff_write again.",
    "接续包 {path} 在冻结之后被改动过。下一步：重新调用 handoff_write。",
)

# The baton

NO_CONSENT = Text(
    "The user has not asked for the work to go on by itself. Next: stop; they can say “continue automatically in a "
    "new session”, or resume by hand.",
    "用户没有要求自动接续。下一步：停下；用户可以说“自动接续”，或者自己手动接续。",
)
TOLD_TO_STOP = Text(
    "The user said to stop, so nothing may start by itself. Next: stop.",
    "用户已叫停，不能自动启动任何会话。下一步：停下。",
)
ONE_BATON = Text(
    "The line “{line}” has its one baton already. Next: stop.", "工作线“{line}”已经有一个待启动的接续。下一步：停下。"
)
NOT_HOLDER = Text(
    "Only the session that holds the line “{line}” may do that. Next: call status to see the lines.",
    "只有持有工作线“{line}”的会话才能这样做。下一步：调用 status 查看各条工作线。",
)
NO_PACKAGE = Text(
    "The line “{line}” has no freshly frozen package. Next: call handoff_write.",
    "工作线“{line}”还没有刚冻结的接续包。下一步：调用 handoff_write。",
)
NO_BATON = Text("No baton is waiting on the line “{line}”.", "工作线“{line}”没有待启动的接续。")
BAD_DELAY = Text(
    "delay_minutes must be from {least} to {most}. Next: call baton_register without it.",
    "delay_minutes 必须在 {least} 到 {most} 之间。下一步：去掉它再调用 baton_register。",
)
CHAIN_LONG = Text("it has started {count} sessions", "已经自动开了 {count} 个会话")
CHAIN_IDLE = Text("{count} sessions in a row made no progress", "连续 {count} 个会话没有进展")
CHAIN_ENDED = Text(
    "The work on “{line}” no longer goes on by itself: {why}. Next: stop; the user can say “{phrase}”.",
    "“{line}”不再自动接续：{why}。下一步：停下；用户可以说“{phrase}”。",
)
CHAIN_END_NOTICE = Text(
    "The work on “{line}” no longer goes on by itself: {why}. To go on by hand, say “{phrase}”.",
    "“{line}”不再自动接续：{why}。想手动继续，就说“{phrase}”。",
)
REGISTERED = Text(
    "The baton is registered. Stop now; the user is told then.", "自动接续已登记。现在停下，届时会告知用户。"
)
NOTICE = Text(
    "A new session will go on with “{line}” {when}; you need do nothing.\n"
    "It starts from {path}\n"
    "To start it yourself, say “{phrase}” in a new session.",
    "{when}会自动开一个新会话继续“{line}”，不需要你操作。\n接续点：{path}\n想自己开的话，在新会话里说“{phrase}”。",
)
SOON = Text("in a moment", "马上")
IN_A_MINUTE = Text("in about a minute", "约 1 分钟后")
IN_MINUTES = Text("in about {minutes} minutes", "约 {minutes} 分钟后")
BY_HAND = Text(
    "The work on “{line}” is saved in {path}\n"
    "To go on, say “{phrase}” in a new session, or run `batonpass tick` {when} to open one.",
    "“{line}”的工作已保存在 {path}\n想继续，请在新会话里说“{phrase}”，或者{when}运行 `batonpass tick` 来开一个。",
)
STARTS_AFTER_ALL = Text("A new session is now starting, to go on with “{line}”.", "正在开一个新会话继续“{line}”。")
WAITS_FOR_RESET = Text(
    "The usage limit is reached. The work on “{line}” goes on by itself at {time}.",
    "用量已达上限。“{line}”会在 {time} 自动继续。",
)
STARTED_WITH = Text(
    "It is started as `{launcher}`, with the permissions that you set for that program and no more.",
    "它会以 `{launcher}` 启动，只有你为该程序设定的权限。",
)
LATE = Text("The start is long overdue, so here is the notice again.", "启动时间已过去很久，所以重新告知一次。")
WITHDRAWN = Text(
    "The automatic new session for “{line}” is cancelled: {why}. To go on by hand, say “{phrase}”.",
    "“{line}”的自动接续已撤销：{why}。想手动继续，就说“{phrase}”。",
)
TAKEN_OVER = Text(
    "The automatic new session for “{line}” is cancelled: the work has been taken up by hand.",
    "“{line}”的自动接续已撤销：工作已被手动接手。",
)
WHY_WRITE = Text("files changed after the handoff notes were written", "接续包写好之后文件又有改动")
WHY_EDITED = Text("the handoff notes were changed or are gone", "接续包被改动或已丢失")
WHY_MESSAGE = Text("your message may change the plan", "你的新消息可能改变了安排")
WHY_STOP = Text("you stopped it", "你已叫停")
WHY_CONSENT = Text("it no longer has your consent", "你已不再同意自动接续")
WHY_CANCELLED = Text("the agent withdrew it", "AI 撤销了它")
WHY_REWRITTEN = Text("the handoff notes were written anew", "接续包已重写")
WHY_UNCLAIMED = Text("the session that was started never arrived", "启动的会话一直没有来接手")
WHY_FAILED = Text("it could not be started ({error})", "无法启动（{error}）")
REGISTER_AGAIN = Text(
    "If the package still holds, call baton_register again; if a decision changed, call handoff_write first.",
    "如果接续包仍然成立，请重新调用 baton_register；如果有决定变了，先调用 handoff_write。",
)

# The successor

NO_SUCH_BATON = Text("this automatic start was withdrawn, or is unknown here", "这次自动接续已被撤销，或者在这里不存在")
BATON_TAKEN = Text("another session has already taken the work over", "这项工作已被另一个会话接手")
NO_MD5 = Text("the opening message has no md5 checksum for the handoff notes", "开场消息里没有接续包的 md5 校验值")
WRONG_MD5 = Text(
    "the md5 checksum in the opening message is not that of the handoff notes", "开场消息里的 md5 校验值与接续包不符"
)
PACKAGE_CHANGED = Text("the handoff notes have changed since they were written", "接续包写好之后被改动过")
ONLY_LINE_ENDS = Text(
    "the file of handoff notes has changed, but only in its line ends", "接续包变了，但只是换行符不同"
)
UNSAFE_CHECK = Text("the check in the handoff notes would change things", "接续包的校验命令会改动东西")
UNREADABLE = Text(
    "A file of handoff notes cannot be read, and is left as it is: {error}", "接续包无法读取，已保持原样：{error}"
)
WHICH = Text(
    "There is more than one piece of work to resume. Reply with a number:\n{options}",
    "有多项工作可以继续，请回复序号：\n{options}",
)
SUPERSEDED = Text(
    "Another session now has the line “{line}”. Next: stop; the user can say “{phrase}” to take it back, or “set it "
    "aside” to do other work here.",
    "工作线“{line}”已由另一个会话接手。下一步：停下；用户可以说“{phrase}”收回，或说“先放一放”在这里做别的事。",
)

# Side by side

LOCKED = Text(
    "This cannot be changed now: {holder}. Next: work elsewhere, or stop and tell the user, who can run "
    "`batonpass unlock`.",
    "现在不能改动：{holder}。下一步：先做别处的事，或停下告诉用户（用户可以运行 `batonpass unlock`）。",
)
LOST_LOCK = Text(
    "Nothing was changed on “{line}”, because {holder}. To try again, say “{phrase}”.",
    "“{line}”没有动手，因为{holder}。想再试，就说“{phrase}”。",
)
SHARED = Text(
    "{path} is shared with other lines. Next: append to it, or edit only the section whose heading names your line.",
    "{path} 是多条工作线共用的文件。下一步：只追加，或只改标题里带本线线名的那一节。",
)
NO_SAVINGS = Text(
    "Do not promise that a new session saves tokens: it lowers the price of each call, not the total.",
    "不要承诺新会话能节省 token：它降低的是单次调用的价格，不是总消耗。",
)
REWORD = Text(
    "The user will read this. {faults} Next: say it in plain words; if the call was refused, send it again so.",
    "这些话会给用户看。{faults}下一步：换成平实的说法；如果调用被拒绝，改好后重新调用。",
)
JARGON = Text(
    "The user never used these words, so use theirs: {words}.", "用户没有用过这些词，请用用户自己的说法：{words}。"
)
