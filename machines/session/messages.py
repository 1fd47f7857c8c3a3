"""What the session says."""

from batonpass.engine.text import Text

TEACHING = Text(
    "batonpass checks your tool calls and stops. When it refuses one, it names the rule and a next step: take that "
    "step, and do not look for a way round. Only the user can confirm or approve. Show the user any card or report "
    "that an action returns. To ask the user something, call ask_user and stop. Short tasks need none of its actions.",
    "batonpass 会检查你的工具调用和停止。被拒绝时，它会给出规则和下一步：照那一步做，不要绕开。只有用户能确认或批准。"
    "动作返回的卡片和回报要给用户看。有事要问用户，就调用 ask_user 然后停下。短任务不需要它的任何动作。",
)
BAD_ACTION = Text(
    "{name}: {error}. Nothing was stored. Next: correct the arguments and call it again.",
    "{name}：{error}。没有保存任何内容。下一步：改正参数后再调用。",
)
BLANK_QUESTION = Text("question is blank. Next: say what you need to know.", "question 为空。下一步：写明你要问什么。")
SWITCHED_OFF = Text(
    "batonpass is switched off in this workspace, so its actions do nothing. Next: go on without them.",
    "batonpass 在此工作区已关闭，它的动作不起作用。下一步：不用这些动作，继续工作。",
)
USER_ONLY = Text(
    "Only the user may confirm, consent, unlock, switch batonpass off or change its store. "
    "Next: if you need that, ask them with ask_user.",
    "确认、同意、解锁、关闭 batonpass 或改动它的存储，只能由用户来做。下一步：需要的话，用 ask_user 请用户处理。",
)
DECLARED_RISKY = Text("The application or the policy marks this as risky.", "应用或策略把这个操作标为有风险。")
DECLARED_FORBIDDEN = Text(
    "The application or the policy forbids this, and no approval lets it through. "
    "Next: do without it, or call ask_user.",
    "应用或策略禁止这个操作，任何批准都不能放行。下一步：不用它继续，或调用 ask_user。",
)
APPROVAL = Text(
    "The agent needs your approval for: {what}\n{why}\nReply “yes” to allow it, or “no”.",
    "以下操作需要你批准：{what}\n{why}\n回复“确认”允许执行，或回复“不行”。",
)
AWAIT_APPROVAL = Text(
    "Next: stop and wait for the user's answer. After a yes, send exactly the same again.",
    "下一步：停下等用户回复。用户确认后，原样再发一次。",
)
GO_ON_MEANWHILE = Text(
    "Next: go on with what does not depend on it; when nothing else is left, stop.",
    "下一步：先做不依赖它的事；没有别的可做时再停下。",
)
AWAIT_IN_A_MARATHON = Text(
    f"The user has been asked. After a yes, send exactly the same again. {GO_ON_MEANWHILE.en}",
    f"已询问用户。用户确认后，原样再发一次。{GO_ON_MEANWHILE.zh}",
)
AWAIT_IN_PLANNING = Text(
    "The user has been asked. After a yes, send exactly the same again. "
    "Next: go on with plain reads, then call marathon_plan.",
    "已询问用户。用户确认后，原样再发一次。下一步：继续用只读的调用了解情况，然后调用 marathon_plan。",
)
NOBODY_TO_ASK = Text(
    f"The user is away, so this is refused for now, and they have been asked. {GO_ON_MEANWHILE.en}",
    f"用户不在，所以暂时拒绝，并已通知用户。{GO_ON_MEANWHILE.zh}",
)
QUESTION_PARKED = Text(
    "The user is away, and has been sent the question. Go on with what does not depend on the answer; when nothing "
    "else is left, stop.",
    "用户不在，问题已发给用户。先做不依赖答案的事；没有别的可做时再停下。",
)
USER_IS_BACK = Text(
    "The user is back. If this message does not answer what you asked them, ask again.",
    "用户回来了。如果这条消息没有回答你之前的问题，请再问一次。",
)
ASKED_ALREADY = Text(
    "The user has been asked that already. Next: say what they need to know, and stop.",
    "这个问题已经问过用户了。下一步：把用户需要知道的说清楚，然后停下。",
)
APPROVED = Text(
    "The user approved this one call{what}. Send exactly the same again.",
    "用户已批准这一次调用{what}。请原样再发一次。",
)
DECLINED = Text(
    "The user did not approve it ({what}). Do not try it another way.", "用户没有批准（{what}）。不要换一种方式去做。"
)
NOT_APPROVED = Text("Not approved: {what}", "未批准：{what}")
YES_WAS_FOR = Text("Your yes was for: {what}", "你确认的是：{what}")
OTHERS_WAIT = Text(
    "Also waiting for you: {what}. “yes” answers only the question above, and “all” says yes to all of them.",
    "还在等你回复的有：{what}。“确认”只回答上面这一个；“全部同意”回答所有这些。",
)
STILL_OPEN = Text("Still waiting for you:", "还在等你回复：")
NO_LONGER_WAITS = Text(
    "That question is no longer open, so your answer changed nothing.", "那个问题已经失效，这次回答没有生效。"
)
_PICK = Text("Nothing was picked. To pick one, reply with its number.", "还没有选定。要选的话，请回复序号。")
WHAT_TO_SAY = {
    "card": Text(
        "The plan is not confirmed yet. Say “yes” to start it, say what to change, or say “cancel”.",
        "方案还没有确认。说“确认”开始执行，也可以说要改什么，或说“取消”。",
    ),
    "halt": Text(
        "The work is still on hold. Say “yes” to go on regardless, or “set it aside”.",
        "工作仍然停着。说“确认”照样继续，或说“先放一放”。",
    ),
    "approval": Text(
        "Not approved yet: {what}. Say “yes” to allow it, or “no”.",
        "还没有批准：{what}。说“确认”允许执行，或说“不行”。",
    ),
    "rule": Text("Not answered yet: {what} Say “yes” or “no”.", "还没有回答：{what} 请说“确认”或“不行”。"),
    "which-marathon": _PICK,
    "which-line": _PICK,
}
CARD_STILL_WAITS = Text(
    "That reply did not confirm the card, so change nothing. If it asks for a change, call marathon_plan again; "
    "otherwise answer it and stop.",
    "这条回复没有确认方案卡，不要做任何修改。如果它要求改动，请重新调用 marathon_plan；否则回答用户后停下。",
)
STILL_WAITS = Text(
    "That reply did not settle the question that waits, and the user has been told what to say. "
    "Attend to their message.",
    "这条回复没有回答正在等待的问题，已告知用户该怎么说。请先处理用户的这条消息。",
)
ANSWERED = {
    True: Text("The user answered your question with yes.", "用户对你的问题回答了“是”。"),
    False: Text("The user answered your question with no.", "用户对你的问题回答了“否”。"),
}
SUBJECTS = {"card": Text("the plan", "方案"), "halt": Text("going on with the saved work", "继续已保存的工作")}
STEPS = {
    "marathon_batch_done": Text("closing this batch", "结束本批次"),
    "marathon_finish": Text("finishing the task", "结束任务"),
    "progress_close": Text("closing the record of what has failed", "关闭失败尝试的记录"),
    "stop": Text("stopping here", "就此停下"),
}
STOPPED_WHEN_SPOKEN_TO = Text("The agent stopped after your message.", "AI 在你发话之后停下了。")
AWAIT_ANSWER = Text("The question is with the user. Stop now and wait.", "问题已交给用户。现在停下等待。")
ONLY_OBSERVING = Text("(Observing only: nothing was blocked.)", "（仅观察：没有拦截。）")
STOP_CAP = Text(
    "The agent stopped {count} times without making progress, so it was allowed to stop. Still open:\n{left}",
    "AI 连续 {count} 次停下且没有进展，因此已允许它停止。尚未完成：\n{left}",
)
SET_ASIDE = Text(
    "Set aside. The files stay; to go on later, say “{phrase}”.", "已搁置。文件都还在；想继续时说“{phrase}”。"
)
FREED = Text("Set aside. This session is free for other work.", "已搁置。本会话可以做别的事了。")
UNWRITTEN = Text(
    "{path} could not be written ({error}). batonpass's store still has it.",
    "无法写入 {path}（{error}）。内容仍保存在 batonpass 的存储里。",
)
DISPLACED = Text(
    "{path} had been changed from outside. That version is kept as {copy}.",
    "{path} 曾被外部改动，那个版本已保留为 {copy}。",
)
INBOX = Text("While you were away:", "你不在的时候：")
