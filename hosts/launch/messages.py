"""What `run` says."""

from batonpass.engine.text import Text

# To the agent, in the user's name: running the command is their request for a marathon and their consent to batons.
CONSENT = Text("Continue automatically in a new session.", "请自动接续。")
OPENING = Text("Marathon mode. {consent}\n\n{task}", "按长跑模式做。{consent}\n\n{task}")

PERMISSIONS = Text(
    "Sessions start as `{command}`, with the permissions that you set for {client} and no more. Nobody can answer its "
    "own prompts, so what it would ask about is refused. Ctrl-C pauses.",
    "会话以 `{command}` 启动，只有你为 {client} 设定的权限。"
    "没有人能回答它自己的确认提示，所以它要询问的操作都会被拒绝。按 Ctrl-C 暂停。",
)
SESSION = Text("Session {number}", "第 {number} 个会话")
LOG = Text("Log: {path}", "日志：{path}")
REPLY = Text("Your reply", "你的回复")
STOPPED_EARLY = Text(
    "The agent has stopped with work left. Tell it what to do, say “continue”, or press Ctrl-D to leave.",
    "AI 已停下，但工作还没做完。可以告诉它怎么做、说“继续”，或按 Ctrl-D 退出。",
)
WAITS = Text(
    "The policy asks for {minutes} minutes between sessions. Ctrl-C pauses.",
    "策略要求两个会话之间间隔 {minutes} 分钟。按 Ctrl-C 暂停。",
)
NOT_STARTED = Text("The session did not start: {error}", "会话没有启动：{error}")
CALL_IN_FLIGHT = Text(
    "Waiting for the call under way. Press Ctrl-C again to end it now.",
    "正在等当前的调用结束。再按一次 Ctrl-C 立即结束。",
)

DONE = Text("Done. Sessions: {count}.", "完成。会话数：{count}。")
NO_MARATHON = Text("The session has ended, and no marathon is under way.", "会话已结束，目前没有进行中的长跑。")
NOT_ENFORCING = Text(
    "batonpass is off or only observing here, so nothing would wait for you. See `batonpass on`.",
    "batonpass 在这里已关闭或只观察，任何操作都不会等你确认。请看 `batonpass on`。",
)
CALLED_OFF = Text("The work was called off.", "工作已取消。")
PAUSED = Text("Paused. Nothing starts by itself.", "已暂停。不会自动启动任何会话。")
NO_SUCCESSOR = Text("The work is saved, but no new session follows.", "工作已保存，但不会再开新会话。")
TAKEN_OVER = Text(
    "Another session has taken the work over. See `batonpass status`.",
    "工作已由另一个会话接手。请看 `batonpass status`。",
)
CRASHED = Text("The session failed: {outcome}", "会话出错：{outcome}")
TO_GO_ON = Text("To go on: {command}", "想继续，运行：{command}")
