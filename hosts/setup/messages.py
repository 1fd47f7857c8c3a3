"""What `doctor` says."""

from batonpass.engine.text import Text

OK, FIX = Text("ok ", "正常"), Text("FIX", "待修")
ROW = Text("  {mark}  {subject}: {detail}", "  {mark}  {subject}：{detail}")
NO_CLIENT = Text(
    "No client is set up in {project}. Run `batonpass install {names}`.",
    "{project} 里还没有设置任何客户端。请运行 `batonpass install {names}`。",
)

ENGINE = Text("start-up", "启动")
SWITCH = Text("switch", "开关")
SETTINGS = Text("settings", "设置")
LIMIT = Text("note", "注意")
CLIENT = Text("client", "客户端")
COMMAND = Text("hook command", "钩子命令")
SERVER = Text("MCP server", "MCP 服务器")
FIRING = Text("hooks fire", "钩子触发")

LOADS = Text("the saved state and your settings can be read", "已保存的状态和你的配置都能读取")
MODES = {"observe": Text("only observing", "目前只观察"), "off": Text("off", "已关闭")}
NOT_ON = Text(
    "batonpass is {switch}, so nothing is enforced. Run `batonpass on`.",
    "batonpass {switch}，规则不会生效。请运行 `batonpass on`。",
)
NOT_LOADED_HERE = Text(
    "{client} does not load those of {project} when it is started here, so it runs unguarded. "
    "Run `batonpass install {name}`.",
    "{client} 在这里启动时不会加载 {project} 的设置，因此不受检查。请运行 `batonpass install {name}`。",
)
BROKEN_FILE = Text(
    "{error} Repair the file: {client} cannot read it either.", "{error} 请修复这个文件：{client} 同样读不了它。"
)
IN_SHARED_FILE = Text(
    "the hooks are in {file}, which is not loaded in a worktree or from a subfolder. Run `batonpass install {name}`.",
    "钩子写在 {file} 里，而在 worktree 或子目录中不会加载它。请运行 `batonpass install {name}`。",
)
INCOMPLETE = Text(
    "hooks or tools are missing, or belong to another installation. Run `batonpass install {name}`.",
    "钩子或工具不全，或者属于另一份安装。请运行 `batonpass install {name}`。",
)
SET_UP = Text("{count} hooks and the MCP server are set up", "{count} 个钩子和 MCP 服务器已设置好")
ONLY_FROM_HERE = Text(
    "{client} loads these hooks only when it is started in {project} itself. Started in a subfolder, it runs "
    "unguarded: run `batonpass install {name}` in each folder that you start it in.",
    "{client} 只有在 {project} 里启动才会加载这些钩子。在子目录里启动则不受检查："
    "请在每个要启动它的目录里运行 `batonpass install {name}`。",
)
TRACKED = Text(
    "Git tracks {file}, and batonpass's entry in it has this machine's paths. Do not commit that entry.",
    "{file} 受 git 跟踪，而其中 batonpass 的条目含有本机路径。请不要提交那个条目。",
)
TAKEN = Text(
    "{file} is your own, so batonpass's file of that name was not written.",
    "{file} 是你自己的文件，所以没有写入 batonpass 的同名文件。",
)
ANSWERS = Text("it runs and answers", "能运行，有应答")
NO_ANSWER = Text(
    "it does not answer ({cause}). Reinstall the batonpass package.", "没有应答（{cause}）。请重新安装 batonpass。"
)
STARTS = Text("it starts and lists {count} tools", "能启动，列出了 {count} 个工具")
NO_START = Text(
    "it does not start ({cause}). Reinstall the batonpass package.", "无法启动（{cause}）。请重新安装 batonpass。"
)
LAST_FIRED = Text("{client} last ran one at {time}", "{client} 最近一次运行钩子是在 {time}")
NOT_PROVEN = Text(
    "not proven: none has run since the settings last changed. {to_do} Then send it a message, or run "
    "`batonpass doctor --live`.",
    "尚未证实：设置上次改动之后还没有钩子运行过。{to_do}然后给它发一条消息，或运行 `batonpass doctor --live`。",
)
NOT_ON_PATH = Text("`{name}` is not on the PATH. Install {client}.", "PATH 里没有 `{name}`。请安装 {client}。")
JUST_FIRED = Text("{client} ran them just now", "{client} 刚刚运行了钩子")
NONE_FIRED = Text("{client} ran none ({cause}). {to_do}", "{client} 没有运行任何钩子（{cause}）。{to_do}")
