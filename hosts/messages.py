"""Text that the hosts put together for an agent or a user."""

import json

from batonpass.engine.text import Text
from batonpass.engine.verdicts import Decision

NOT_THE_ANSWER = Text(
    "batonpass still waits for the user: an answer counts only for the question that it was given to. "
    "Next: stop so that the user can reply, or ask again with no answers filled in and exactly this question:"
    "\n{question}",
    "batonpass 仍在等用户回复：一个回答只对它所针对的那个问题有效。"
    "下一步：停下等用户回复，或不预填答案、一字不差地用下面的问题再问一次：\n{question}",
)
ALREADY_SHOWN = Text(
    "batonpass has shown the user this, so do not repeat it:\n{text}",
    "batonpass 已把下面的内容显示给用户，不要重复：\n{text}",
)
SHOWN_FIRST = Text(
    "The dialog would have covered a message that the user must read first. They have it now. Next: ask again.",
    "对话框会挡住用户必须先看的一条消息。现在已经显示了。下一步：再问一次。",
)
LIKE_A_TIMER = Text(
    "That message is also the prompt of a timer that the agent set, so batonpass did not take it as yours. "
    "If you wrote it, say it in other words.",
    "这条消息与 AI 设置的定时器提示相同，batonpass 没有把它当作你说的话。如果是你写的，请换个说法。",
)
CARD_IN_PLAN = Text(
    "If you are in plan mode, do not stop yet: end your plan with this card, word for word in a code block, and "
    "present the plan as usual, even if the user has seen the card. Approving the plan confirms the card. "
    "Give a plan file by its full path.",
    "如果你处于计划模式，先不要停下：把这张方案卡一字不差地放进计划末尾的代码块，再照常提交计划。"
    "即使用户已经看过方案卡也要这样做。"
    "批准计划即确认方案卡。写计划文件时请用完整路径。",
)
LOAD_TOOLS = Text(
    "These actions are tools of the MCP server batonpass. If one is not loaded, search for its name with {tool}.",
    "这些动作是 MCP 服务器 batonpass 的工具。如果某个还没有加载，请用 {tool} 按名称搜索。",
)
NO_TRANSCRIPT = Text(
    "{client} keeps no transcript of this session, so batonpass cannot read exit codes and no check can pass. "
    "Go on in a session that is saved (without --ephemeral).",
    "{client} 没有保存本会话的记录，batonpass 读不到退出码，任何校验都无法通过。"
    "请换到会保存记录的会话（不带 --ephemeral）继续。",
)
RENAMED = Text(
    "The workspace {old} is now at {new}. The work goes on there.", "工作区 {old} 现在位于 {new}，工作在那里继续。"
)
MOVED = Text("This session's work has moved from {old} to {new}.", "本会话的工作已从 {old} 移到 {new}。")
CHANGES_STAY = Text(
    "What it changed in the old folder stays there, and will not be rolled back.",
    "它在原文件夹里做的改动留在那里，不会被回滚。",
)
CHANGES_GONE = Text(
    "The old folder is gone, and with it any changes that were not committed.",
    "原文件夹已不存在，其中没有提交的改动也随之消失。",
)
PAUSES_ON_MOVING = Text(
    "The marathon pauses, because the files here are not the ones that it was working on.",
    "这里的文件不是长跑之前处理的那些，所以长跑暂停。",
)
GONE = Text("the workspace {folder} no longer exists", "工作区 {folder} 已不存在")
GONE_NEXT = Text(
    "Resume this session in the project's new place, or run `batonpass off`.",
    "请在项目的新位置恢复本会话，或运行 `batonpass off`。",
)


def paragraphs(*texts: str) -> str:
    return "\n\n".join(text for text in texts if text)


def without(text: str, lines: str) -> str:
    """The text, less as many of these whole lines, from the first on, as it has together."""
    whole, shared = f"\n{text}\n", "\n"
    for line in lines.split("\n"):
        if f"{shared}{line}\n" not in whole:
            break
        shared += f"{line}\n"
    return whole.replace(shared, "\n", 1).strip()


MAX_CHARACTERS = 10_000


def clipped(text: str, most: int = MAX_CHARACTERS) -> str:
    """Both ends of an overlong text: the rule comes first and the next step last."""
    half = most // 2 - 2
    return text if len(text) <= most else f"{text[:half]}\n…\n{text[-half:]}"


def result_text(decision: Decision) -> str:
    """An action's decision as the text that the agent gets back."""
    # Some clients never print a hook's message, so the agent gets the user's part too.
    for_user = decision.to_user and f"For the user; repeat it to them when you stop:\n{decision.to_user}"
    result = json.dumps(dict(decision.result), ensure_ascii=False, default=str) if decision.result else ""
    return paragraphs(without(decision.to_agent, decision.to_user), result, for_user) or "Done."
