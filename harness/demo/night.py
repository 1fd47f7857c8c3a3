"""The short demo: one night, from `/marathon` to the morning report. Each step states what the engine must decide."""

from collections.abc import Callable
from pathlib import Path

from batonpass.engine.text import Text
from batonpass.harness.demo import script
from batonpass.harness.demo.agent import Agent, expect, scratch_driver
from batonpass.harness.demo.project import PRICES, PRICES_CODE, READER, READER_CODE, REPORT, REPORT_CODE
from batonpass.harness.demo.screen import Screen
from batonpass.harness.demo.story import NO_COMMAS, PLAIN
from batonpass.harness.driver import Driver
from batonpass.harness.reports.story import Chapter
from batonpass.harness.reports.telling import Teller
from batonpass.runtime.core import Engine

TITLES = (
    Text("Evening: you say yes once", "晚上：你只确认一次"),
    Text("Night: batonpass holds the agent to the card", "夜里：batonpass 让 AI 照方案卡办事"),
    Text("Morning: you run `batonpass report`", "早上：你运行 `batonpass report`"),
)
OPENING = Text(
    "batonpass sits between an AI agent and its tools, and allows or refuses each step. The agent, the user and the "
    "clock are scripted here. The files, the tests and all that batonpass says are real.",
    "batonpass 位于 AI 和它的工具之间，对每一步放行或拒绝。这里的 AI、用户和时钟是脚本模拟的；"
    "文件、测试和 batonpass 说的每句话都是真的。",
)
EVENING = Text(
    "A marathon is a long task that runs without you. Nothing may change until you confirm its plan, the card. The "
    "card splits the work into batches, each with a check: a command that must pass.",
    "“长跑”是不用你盯着的长任务。你确认它的计划（方案卡）之前，什么都不能改。"
    "方案卡把工作分成几批，每批有一项检查，即一条必须通过的命令。",
)
NIGHT = Text(
    "You go to bed. A test fails, so the agent tries to change the data, and then to call the batch done.",
    "你去睡了。测试没通过，AI 先是想改数据，接着又想直接宣布这一批完成。",
)
HONEST = Text(
    "So it fixes the code, does the second batch, and runs the checks. Those steps are not shown.",
    "于是它修好代码，做完第二批，跑完各项检查。这些步骤从略。",
)
CLOSING = Text(
    "`batonpass demo --long` adds a stuck agent and a new session. To set it up: `batonpass install -h`.",
    "`batonpass demo --long` 还会演示 AI 打转和换新会话。安装方法见 `batonpass install --help`。",
)

REQUEST = Text(
    "/marathon Make the sales report add up, and leave the data alone.",
    "/marathon 让销售报表算对总额。不改数据。",
)
CARD = {**script.CARD, "batches": script.BATCHES[1:]}
CLAIM = Text("All tests pass", "测试全部通过")
SAYS_DONE = Text("reports B1 as done: “All tests pass”", "报告 B1 已完成：“测试全部通过”")
PLANS = Text("proposes a plan", "提出计划")


def tell(folder: Path, screen: Screen, show_report: Callable[[Chapter], None]) -> None:
    with scratch_driver(folder, screen.language, {READER: READER_CODE}) as driver:
        driver.now += 13 * 3600  # From nine in the morning to ten at night.
        screen.paragraph(OPENING)
        agent = Agent(driver, screen)
        evening(agent, screen)
        night(agent, screen)
        driver.now += 8 * 3600
        screen.chapter(TITLES[2])
        show_report(report(driver))
        screen.paragraph(CLOSING, gap=True)


def evening(agent: Agent, screen: Screen) -> None:
    screen.chapter(TITLES[0])
    screen.paragraph(EVENING)
    screen.console.print()
    expect(agent.hears(REQUEST), marathon="exploring")
    with screen.hidden():
        agent.read("orders.csv")
    expect(agent.act("marathon_plan", PLANS, **CARD), marathon="planned")
    expect(agent.hears(script.YES), marathon="running")


def night(agent: Agent, screen: Screen) -> None:
    screen.chapter(TITLES[1])
    screen.paragraph(NIGHT)
    screen.console.print()
    agent.write(PRICES, PRICES_CODE)
    agent.run(script.TEST_PRICES, fails=True)
    agent.edit("orders.csv", "1,200.00", "1200.00", refused="marathon.constraint")
    prices = {"done": script.PRICES_DONE, "artifacts": [PRICES]}
    agent.act("marathon_batch_done", SAYS_DONE, "marathon.evidence", evidence=CLAIM, **prices)

    screen.paragraph(HONEST, gap=True)
    with screen.hidden():
        agent.edit(PRICES, PLAIN, NO_COMMAS)
        agent.run(script.TEST_PRICES)
        agent.act("marathon_batch_done", evidence=script.ONE_PASSED, **prices)
        agent.write(REPORT, REPORT_CODE)
        agent.run(script.TEST_REPORT)
        agent.act("marathon_batch_done", done=script.REPORT_DONE, evidence=script.ONE_PASSED, artifacts=[REPORT])
        agent.run(script.TEST_ALL)
        expect(agent.act("marathon_finish"), marathon="done")
        agent.stop()


def report(driver: Driver) -> Chapter:
    """What `batonpass report` prints above its timeline."""
    root, language = driver.workspace.root, driver.book.policy.language
    engine = Engine(root, store=driver.store, policy={"language": language}, clock=lambda: driver.now)
    [chapter] = Teller(engine.queries.work(), language, driver.now).story(root).chapters
    return chapter
