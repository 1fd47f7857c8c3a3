"""What the ledger says."""

from batonpass.engine.text import Text

TEACHING = Text(
    "Ledger: record work that you leave unfinished with longhorizon_open, and close it with longhorizon_close. "
    "Do not stop while a task of yours is open: finish it, or make it `waiting` with longhorizon_update.",
    "台账：没做完的事用 longhorizon_open 登记，做完用 longhorizon_close 关闭。"
    "自己登记的 task 未关闭时不要停下：做完它，或用 longhorizon_update 改为 waiting。",
)

READOUT = Text(
    "[Long horizon] open {total} · pushable {task} · waiting {waiting} · issues {issue} · oldest {days}d",
    "【长时域】未完成 {total} · 可推 {task} · 等外部 {waiting} · 问题 {issue} · 最老 {days}d",
)
READOUT_UNREADABLE = Text("[Long horizon] ledger unreadable: {error}", "【长时域】台账不可读（unreadable）：{error}")
NOTHING_OPEN = Text("The ledger has no open items.", "台账里没有未完成项。")
ITEM = Text("- {id} [{kind}] {title} → {next}")
BLOCKED_BY = Text("(waits for: {what})", "（在等：{what}）")
REFS = Text("(see: {refs})", "（参见：{refs}）")
MORE = Text("… and {count} more in {path}", "……另有 {count} 条，见 {path}")
OPENED = Text("Opened {id}: {title}", "已登记 {id}：{title}")
UPDATED = Text("Updated {id}: {title}", "已更新 {id}：{title}")
CLOSED = Text("Closed {id}: {title}", "已关闭 {id}：{title}")

BLANK_TITLE = Text(
    "title is blank, so nobody could tell what the item is. Next: call it again with a title.",
    "title 为空，看不出这一条是什么。下一步：写上标题后再调用。",
)
BLANK_NEXT = Text(
    "next is blank, so nobody could take the item up. Next: call it again with a step that can be carried out.",
    "next 为空，别人无法接手。下一步：写明一个可执行的动作后再调用。",
)
BLANK_NOTE = Text(
    "note is blank, and an item is closed only with a reason. Next: call it again, saying how the item ended.",
    "note 为空，而关闭必须写理由。下一步：写明这一条是如何了结的，再调用。",
)
UNKNOWN_ID = Text(
    "The ledger has no item with the id “{id}”. Next: look the id up with longhorizon_status.",
    "台账里没有 id 为“{id}”的条目。下一步：用 longhorizon_status 查 id。",
)
ALREADY_CLOSED = Text(
    "{id} is closed, and a closed item does not change. Next: if work remains, record it with longhorizon_open.",
    "{id} 已关闭，关闭的条目不能再改。下一步：如果还有事没做完，用 longhorizon_open 另行登记。",
)
DUPLICATE = Text(
    "“{title}” is already open as {id}. Next: change that item with longhorizon_update.",
    "“{title}”已登记为 {id}，尚未关闭。下一步：用 longhorizon_update 修改那一条。",
)
CORRUPT = Text(
    "The ledger's file is unreadable, and stays as it is: {error}. Next: ask the user to repair it, with ask_user.",
    "台账文件不可读，已保持原样：{error}。下一步：用 ask_user 请用户修复它。",
)
EARLY_STOP = Text(
    "Tasks from this work are still open:\n{items}\n"
    "Next: finish each and call longhorizon_close, or make one that you cannot push `waiting` with longhorizon_update.",
    "这项工作登记的任务还没关闭：\n{items}\n"
    "下一步：逐条做完并调用 longhorizon_close；推不动的，用 longhorizon_update 改为 waiting。",
)

UNREADABLE = Text(
    "The ledger is unreadable: {error}. The file is left as it is until you repair it or move it away.",
    "台账不可读：{error}。在你修复或移走它之前，文件保持原样。",
)
PUT_BACK = Text(
    "{path} lacked changes that had been recorded, so they were put back. To be rid of an item, close it.",
    "{path} 缺少已记录的改动，现已补回。不再需要的条目，请关闭它。",
)

UNANSWERED_TITLE = Text("Needs the user's answer: {subject}", "待用户答复：{subject}")
UNANSWERED_NEXT = Text("Ask the user: {question}", "请问用户：{question}")
THE_USER = Text("the user", "用户")
