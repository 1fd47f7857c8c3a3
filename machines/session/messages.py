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
DECLARED_RISKY = Text("The application marks this tool as risky.", "应用把这个工具标为有风险。")
DECLARED_FORBIDDEN = Text(
    "The application forbids this tool, and no approval lets it through. Next: do without it, or call ask_user.",
    "应用禁止使用这个工具，任何批准都不能放行。下一步：不用它继续，或调用 ask_user。",
)
APPROVAL = Text(
    "The agent needs your approval for: {what}\n{why}\nReply “yes” to allow it, or “no”.",
    "以下操作需要你批准：{what}\n{why}\n回复“确认”允许执行，或回复“不行”。",
)
AWAIT_APPROVAL = Text(
    "Next: stop and wait for the user's answer. After a yes, send exactly the same again.",
    "下一步：停下等用户回复。用户确认后，原样再发一次。",
)
NOBODY_TO_ASK = Text(
    "Nobody is here to approve this, so it is refused and kept for the user. Next: do without it, or stop.",
    "现在没有人可以批准，所以已拒绝，并留给用户处理。下一步：先做不依赖它的事，或者停下。",
)
APPROVED = Text(
    "The user approved this one call{what}. Send exactly the same again.",
    "用户已批准这一次调用{what}。请原样再发一次。",
)
DECLINED = Text("The user did not approve it. Do not try it another way.", "用户没有批准。不要换一种方式去做。")
AWAIT_ANSWER = Text("The question is with the user. Stop now and wait.", "问题已交给用户。现在停下等待。")
ONLY_OBSERVING = Text("(Observing only: nothing was blocked.)", "（仅观察：没有拦截。）")
STOP_CAP = Text(
    "The agent stopped {count} times without making progress, so it was allowed to stop. Still open:\n{left}",
    "AI 连续 {count} 次停下且没有进展，因此已允许它停止。尚未完成：\n{left}",
)
SET_ASIDE = Text(
    "Set aside. The files stay; to go on later, say “{phrase}”.", "已先放一放。文件都还在；想继续时说“{phrase}”。"
)
FREED = Text("Set aside. This session is free for other work.", "已先放一放。本会话可以做别的事了。")
UNWRITTEN = Text(
    "{path} could not be written ({error}). batonpass's store still has it.",
    "无法写入 {path}（{error}）。内容仍保存在 batonpass 的存储里。",
)
DISPLACED = Text(
    "{path} had been changed from outside. That version is kept as {copy}.",
    "{path} 曾被外部改动，那个版本已保留为 {copy}。",
)
INBOX = Text("While you were away:", "你不在的时候：")
