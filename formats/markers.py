"""The fixed words of the cards, for those who print them and those who recognise them."""

import re

from batonpass.engine.patterns import regex
from batonpass.engine.text import Text
from batonpass.formats.markdown import either

BANNER = Text("[Marathon mode triggered, analysing the task…]", "[长跑模式已触发，正在分析任务…]")
RESUME_PHRASE = Text("resume the marathon", "按长跑模式续跑")

CARD_START = Text("---Plan card---", "---方案卡---")
CARD_END = Text("---End of plan card---", "---方案卡结束---")
RESUME_CARD_START = Text("---Resume card---", "---恢复方案卡---")
RESUME_CARD_END = Text("---End of resume card---", "---恢复方案卡结束---")
SHEET_START = Text("---Continuation sheet---", "---续跑交接单---")
SHEET_END = Text("---End of continuation sheet---", "---续跑交接单结束---")
MINI_COMPACT_START = Text("[Mini-Compact]", "[Mini-Compact]")
MINI_COMPACT_END = Text(
    "[End of compact: from here on rely on the archive, not the conversation]",
    "[Compact结束，后续依据存档而非对话历史]",
)
BATCH_START = Text("[Running B", "[执行 B")
SUMMARY_START = Text("Task complete", "任务完成")
RESTORE_START = Text("[Restore declaration]", "[恢复声明]")

INFERRED = Text("[inferred]", "[推断]")
GIVEN = Text("[given by the user]", "[用户指定]")
MARK = regex(f"{either(INFERRED)}|{either(GIVEN)}")
DELIVERS = Text("delivers", "产出")
CHECKED_BY = Text("check", "校验")
BARRED = Text("barred", "禁止")
PRIORITIES = {"speed": Text("speed", "速度"), "robust": Text("robust", "稳健")}

CARD_LABELS = {
    "goal": Text("Goal", "目标"),
    "scope": Text("Scope", "范围"),
    "constraints": Text("Constraints", "约束"),
    "acceptance": Text("Acceptance", "验收"),
    "priority": Text("Priority", "优先级"),
    "stop_condition": Text("Stop condition", "停止条件"),
    "batches": Text("Batches (at most 8)", "批次计划（最多 8 个）"),
    "limits": Text("Limits", "参数调整"),
    "budget": Text("Pauses after", "总量上限"),
    "context": Text("When the context runs out", "上下文用尽时"),
    "high_risk": Text("⚠️ High-risk operations", "⚠️ 高风险操作"),
}
REPORT_LABELS = {
    "done": Text("Done", "已完成"),
    "evidence": Text("Evidence", "证据"),
    "next": Text("Next", "下一步"),
}
RESTORE_LABELS = {
    "path": Text("Read", "已读取"),
    "excluded": Text("Excluded approaches", "已排除方案"),
    "approach": Text("This approach", "本次方案"),
    "difference": Text("Difference from the excluded approaches", "与已排除方案的差异"),
}


def shows(text: str, marker: Text) -> bool:
    return any(form.strip("-").casefold() in text.casefold() for form in (marker.en, marker.zh))


def read_priority(written: str) -> str | None:
    """Gives "speed" or "robust", for words that mean one of them, or put it above the other."""
    word = re.split(r" (?:over|rather than|before|not) |>|(?<=\w)优先|而[非不]", written.casefold())[0]
    speed = any(sign in word for sign in ("speed", "fast", "quick", "速", "快"))
    robust = any(sign in word for sign in ("robust", "stab", "safe", "稳"))
    return None if speed == robust else "speed" if speed else "robust"
