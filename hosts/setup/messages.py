"""What `install`, `uninstall` and `doctor` say."""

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
SET_UP = Text("{count} hooks and the MCP server are set up {how}", "{count} 个钩子和 MCP 服务器已{how}设置好")
FORMS = {
    "project": Text("for you in this project", "在本项目里为你"),
    "team": Text("for the team", "为团队"),
    "user": Text("for all your projects", "为你的所有项目"),
    "plugin": Text("by the plugin", "由插件"),
}
SEVERAL = Text("it is set up in several ways; each event still counts once", "同时有多种安装方式；每个事件仍只计一次")
PROGRAM_MISSING = Text(
    "`batonpass-hook` is not on the PATH, so the client runs unguarded. Install batonpass with `uv tool install` or "
    "`pipx install`, or add the folder of its programs to the PATH.",
    "PATH 里没有 `batonpass-hook`，所以客户端不受检查。请用 `uv tool install` 或 `pipx install` 安装 batonpass，"
    "或把它的程序目录加入 PATH。",
)
IGNORED = Text(
    "Git ignores {file}, so the team gets it only if you add it with `git add --force`.",
    "git 忽略了 {file}，要用 `git add --force` 添加，团队才能拿到它。",
)
ONLY_FROM_HERE = Text(
    "{client} loads these hooks only when it is started in {project} itself. Started in a subfolder, it runs "
    "unguarded: run `batonpass install {name}` in each folder that you start it in, or add `--user`.",
    "{client} 只有在 {project} 里启动才会加载这些钩子。在子目录里启动则不受检查："
    "请在每个要启动它的目录里运行 `batonpass install {name}`，或加上 `--user`。",
)
TRACKED = Text(
    "Git tracks {file}, and batonpass's entry in it has this machine's paths. Do not commit that entry.",
    "{file} 受 git 跟踪，而其中 batonpass 的条目含有本机路径。请不要提交那个条目。",
)
TAKEN = Text(
    "{file} is your own, so batonpass's file of that name was not written.",
    "{file} 是你自己的文件，所以没有写入 batonpass 的同名文件。",
)
HIDDEN = Text(
    "{client} does not read {file} while there is a .mcp.json. Copy your servers into that.",
    "有 .mcp.json 时，{client} 不会读取 {file}。请把你的服务器复制到 .mcp.json 里。",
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

ALREADY = Text("Already set up for {client}.", "{client} 已经设置好了。")
KEEPS_TEAM = Text(
    "This project has the team's form, so that is what is kept up to date.", "本项目用的是团队形式，所以更新的是它。"
)
OWN_TOOLS = Text(
    "{client} may use batonpass's own tools without asking; no other permission is changed.",
    "{client} 可以不经询问使用 batonpass 自己的工具；其他权限都没有改动。",
)
COMMIT = Text(
    "Commit these files. A colleague without batonpass is told how to get it, and can work as usual.",
    "请提交这些文件。没有 batonpass 的同事会被告知如何安装，并且可以照常工作。",
)
ADD_PLUGIN = Text("Add the plugin to {client}:", "把插件添加到 {client}：")
NEXT = Text("Next: {to_do}", "下一步：{to_do}")
TRY = Text(
    "`batonpass doctor` shows whether the hooks fire. To see it work, type this in {client}:",
    "`batonpass doctor` 可以查看钩子是否触发。想看效果，请在 {client} 里输入：",
)
FIRST_TASK = Text(
    "{command} write a short OVERVIEW.md for this project", "{command} 为这个项目写一份简短的 OVERVIEW.md"
)
NOTHING_TO_REMOVE = Text("batonpass is not set up here.", "这里没有设置 batonpass。")
STILL_THERE = Text(
    "{client} still has batonpass {how}. To remove that:", "{client} 仍有{how}设置的 batonpass。要移除它："
)
