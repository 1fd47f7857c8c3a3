"""What supervision tells the user."""

from batonpass.engine.text import Text
from batonpass.formats.wire import Cause

CAUSES = {
    Cause.USAGE_LIMIT: Text("The usage limit is reached", "用量已达上限"),
    Cause.SERVER_ERROR: Text("The model's server failed", "模型服务出错"),
    Cause.CRASH: Text("The client ended unexpectedly", "客户端意外退出"),
    Cause.HANG: Text("The client stopped responding", "客户端没有响应"),
    Cause.LOGIN: Text("The client's login was refused", "客户端登录失败"),
    Cause.BALANCE: Text("The account has no credit left", "账户余额不足"),
}
WITH_ERROR = Text("{cause} ({error})", "{cause}（{error}）")
WAITS = Text("{why}. The work goes on by itself at {time}.", "{why}。工作会在 {time} 自动继续。")
CANCELLED = Text(
    "The work no longer restarts by itself, since you have taken over.", "你已接手，所以工作不会再自动重新开始。"
)
STOPPED = Text("{why}. The work has stopped. {remedy}", "{why}。工作已停下。{remedy}")
TRIED = Text("Restarts that did not help: {count}.", "已重启 {count} 次，仍未恢复。")
REMEDIES = {
    Cause.LOGIN: Text("Log in to the client again first.", "请先重新登录客户端。"),
    Cause.BALANCE: Text("Add credit first.", "请先充值。"),
}
TOO_FAR = Text("The limit lasts until {time}.", "上限要到 {time} 才解除。")
SILENT = Text(
    "Nothing has happened on “{line}” for {minutes} minutes, and its work is not done.",
    "“{line}”已有 {minutes} 分钟没有动静，工作还没做完。",
)
NOT_RESTARTED = Text(
    "The work on “{line}” was to go on at {time}, but nothing started it.", "“{line}”本应在 {time} 继续，但没有被启动。"
)
