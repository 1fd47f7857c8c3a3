"""The words of the narrator, the user and the agent. batonpass's own are not here: they come from its decisions."""

from batonpass.engine.text import Text
from batonpass.harness.demo.project import PRICES, READER, REPORT

TITLES = (
    Text("Nothing changes before you confirm", "你确认之前，什么都不会改"),
    Text("Work goes in batches, each with evidence", "分批干活，每批都有证据"),
    Text("A loop is stopped, even after the agent forgets", "即使 AI 忘了，打转也会被拦下"),
    Text("The context runs out, and the baton is passed", "上下文用完，交出接力棒"),
    Text("A new session checks its package and finishes", "新会话核对接续包，把活干完"),
)

OPENING = Text(
    "batonpass sits between an AI agent and its tools, and decides on every step. Here the agent, the user, the token "
    "counts and the clock are scripted. The git repository, the test runs, the store and every decision are real.",
    "batonpass 位于 AI 和它的工具之间，对每一步做出裁决。这里的 AI、用户、token 数和时钟是脚本模拟的；"
    "git 仓库、测试运行、存储和每一个裁决都是真的。",
)
LONG_TASK = Text(
    "You ask for a long task: a marathon. The agent is eager, and starts writing before you have seen a plan.",
    "你交代了一个长任务，即“长跑”。AI 很心急，你还没看到计划，它就要动手写代码。",
)
SHOWS_CARD = Text("So it shows you a plan card, and waits.", "于是它给出方案卡，等你答复。")
FIRST_BATCH = Text(
    "A batch ends only when batonpass has seen its check pass. As the context fills up, a Mini-Compact sums up the "
    "work so far.",
    "只有 batonpass 亲眼看到检查通过，一批才算完成。上下文变长后，Mini-Compact 会把已做的事压成摘要。",
)
GETS_STUCK = Text(
    "The price “1,200.00” will not parse, and the agent keeps guessing.", "价格“1,200.00”解析不了，AI 开始一次次瞎试。"
)
SAVES = Text(
    "The same failure three times is the signal for a reset. The agent first saves what it has ruled out.",
    "同样的失败出现三次，就是该重置上下文的信号。AI 先把已排除的做法存下来。",
)
FORGETS = Text(
    "Now its context is cleared. It reads its notes and promises something new, and then runs the "
    "failing test again with nothing changed. batonpass has not forgotten.",
    "现在上下文被清空了。它读了笔记，承诺换个做法，却什么都没改，又去跑那个失败的测试。batonpass 还记得。",
)
THINKS = Text("To go on, it has to say what is different this time.", "想继续，它必须说清这次有什么不同。")
FILLS_UP = Text(
    "You allow the work to go on in a new session, and walk away. When the context is nearly full, batonpass writes a "
    "handoff package and registers a baton: the one ticket that starts the next session.",
    "你允许在新会话里继续，然后走开。上下文快满时，batonpass 写好接续包，登记一根接力棒：启动下一个会话的唯一凭证。",
)
TOO_EARLY = Text("1 minute later: no baton is due.", "1 分钟后：没有到点的接力棒。")
LAUNCHED = Text(
    "5 more minutes: one baton is due. Asking again gives none.", "又过 5 分钟：一根接力棒到点。再问一次，没有第二根。"
)
ARRIVES = Text(
    "The new session knows nothing but this prompt. It may not change a file until it has run the package's check and "
    "restated what is left.",
    "新会话只知道下面这段话。在跑完接续包里的校验、复述剩下的事之前，它不能改任何文件。",
)
GOES_ON = Text(
    "The package holds. The last batch runs under the plan that you confirmed, and the finished ones are not redone.",
    "校验通过。最后一批按你确认过的计划进行，已完成的批次不会重做。",
)
CLOSING = Text(
    "Done: two sessions, one confirmation, and tests that were seen to pass. "
    "To guard your own agent, see `batonpass install --help`.",
    "完成：两个会话，一次确认，测试确实通过了。想用在你自己的 AI 上，请看 `batonpass install --help`。",
)
KEPT = Text("The scratch folder is kept. To see every decision:", "临时目录已保留。查看每一个裁决：")

REQUEST = Text("Make the shop's sales report add up, in marathon mode.", "按长跑模式做：让商店的销售报表算对总额")
YES = Text("yes", "确认")
CONSENT = Text("Continue automatically in a new session.", "请自动接续")

TEST_READER, TEST_PRICES, TEST_REPORT = (f"python -m unittest test_{name}" for name in ("reader", "prices", "report"))
TEST_ALL = "python -m unittest"
BATCHES = [
    {"summary": Text("Read the orders", "读取订单"), "deliverable": READER, "check": TEST_READER},
    {"summary": Text("Parse the prices", "解析价格"), "deliverable": PRICES, "check": TEST_PRICES},
    {"summary": Text("Add them up", "汇总金额"), "deliverable": REPORT, "check": TEST_REPORT},
]
CARD = {
    "goal": Text("Sales report adds up", "销售报表算对总额"),
    "line": "sales",
    "scope": ["shop"],
    "constraints": [{"text": Text("Leave the data alone", "不改数据"), "paths": ["orders.csv"]}],
    "acceptance": [{"text": Text("All tests pass", "测试全部通过"), "command": TEST_ALL}],
    "priority": "robust",
    "stop_condition": Text("The total is right", "总额正确"),
    "batches": BATCHES,
}
READER_DONE = Text("All three orders load", "三条订单都能读出")
PRICES_DONE = Text("Prices with commas parse", "带逗号的价格能解析了")
REPORT_DONE = Text("The total is 1,238.00", "总额为 1,238.00")
ONE_PASSED = Text("1 test passed", "1 个测试通过")

NOTES = {
    "goal": Text("Parse the price 1,200.00", "解析价格 1,200.00"),
    "excluded": [{"approach": Text("Trimming the ends of the text", "去掉首尾字符"), "reason": "ValueError"}],
    "hypothesis": Text("A character inside the number is the cause", "问题出在数字中间的某个字符"),
    "next_action": Text(f"Look at the comma, in {PRICES}", f"在 {PRICES} 里处理逗号"),
}
RESTORATION = {
    "approach": Text("Handle the thousands separator in parse_price", "在 parse_price 里处理千位分隔符"),
    "difference": Text(
        "It changes the comma inside 1,200.00, which trimming never reached",
        "处理的是 1,200.00 中间的逗号，而不是首尾字符",
    ),
}
DIFFERENCE = {
    "failure": 3,
    "changed": Text("parse_price removes commas with replace()", "parse_price 用 replace() 去掉逗号"),
    "why": Text("float() rejects the comma in the middle of 1,200.00", "float() 不接受 1,200.00 中间的逗号"),
    "verify": Text(f"{TEST_PRICES} exits with 0", f"{TEST_PRICES} 退出码为 0"),
}
RESTATEMENT = Text(f"B1 and B2 are done. B3 is left: write {REPORT}.", f"B1、B2 已完成，还剩 B3：写 {REPORT}。")
