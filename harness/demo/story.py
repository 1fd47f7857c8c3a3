"""The long demo. Each step states what the engine must decide, so the story cannot drift from the truth."""

from pathlib import Path

from batonpass.harness.demo import script
from batonpass.harness.demo.agent import Agent, expect, require, scratch_driver
from batonpass.harness.demo.project import PRICES, PRICES_CODE, READER, READER_CODE, REPORT, REPORT_CODE
from batonpass.harness.demo.screen import CLOCK, Screen
from batonpass.harness.driver import Driver

PLAIN, TRIMMED, NO_DOLLAR = "float(text)", "float(text.strip())", "float(text.lstrip('$'))"
NO_COMMAS = "float(text.replace(',', ''))"


def tell(folder: Path, screen: Screen) -> None:
    with scratch_driver(folder, screen.language) as driver:
        screen.narrate(script.OPENING)
        agent = Agent(driver, screen, 1)
        confirmation(agent, screen)
        first_batch(agent, screen)
        loop(agent, screen)
        prompt = handoff(agent, driver, screen)
        successor(Agent(driver, screen, 2), prompt, screen)
        screen.narrate(script.CLOSING)


def confirmation(agent: Agent, screen: Screen) -> None:
    screen.chapter(script.TITLES[0])
    screen.narrate(script.LONG_TASK)
    expect(agent.hears(script.REQUEST), marathon="exploring")
    agent.read("orders.csv")
    agent.write(READER, READER_CODE, refused="marathon.unconfirmed")
    screen.narrate(script.SHOWS_CARD)
    expect(agent.act("marathon_plan", **script.CARD), marathon="planned")
    expect(agent.hears(script.YES), marathon="running")


def first_batch(agent: Agent, screen: Screen) -> None:
    screen.chapter(script.TITLES[1])
    screen.narrate(script.FIRST_BATCH)
    agent.write(READER, READER_CODE)
    agent.run(script.TEST_READER)
    agent.uses(125_000)
    done = agent.act("marathon_batch_done", done=script.READER_DONE, evidence=script.ONE_PASSED, artifacts=[READER])
    expect(done, finding="marathon.mini-compact", marathon="compacted")


def loop(agent: Agent, screen: Screen) -> None:
    screen.chapter(script.TITLES[2])
    screen.narrate(script.GETS_STUCK)
    agent.write(PRICES, PRICES_CODE)
    agent.run(script.TEST_PRICES, fails=True)
    agent.edit(PRICES, PLAIN, TRIMMED)
    agent.run(script.TEST_PRICES, fails=True)
    agent.edit(PRICES, TRIMMED, NO_DOLLAR)
    expect(agent.run(script.TEST_PRICES, fails=True), finding="reset.failures", reset="signalled")

    screen.narrate(script.SAVES)
    notes = expect(agent.act("progress_write", **script.NOTES), reset="saved").result["path"]

    screen.narrate(script.FORGETS)
    agent.session.compact()
    expect(agent.session.start("compact"), reset="restoring")
    agent.read(notes)
    expect(agent.act("progress_restore", **script.RESTORATION), reset="guarded")
    expect(agent.run(script.TEST_PRICES, refused="reset.repeated-failure"), reset="blocked")

    screen.narrate(script.THINKS)
    agent.act("difference_declare", **script.DIFFERENCE)
    agent.edit(PRICES, NO_DOLLAR, NO_COMMAS)
    expect(agent.run(script.TEST_PRICES), reset="working")
    agent.act("marathon_batch_done", done=script.PRICES_DONE, evidence=script.ONE_PASSED, artifacts=[PRICES])


def handoff(agent: Agent, driver: Driver, screen: Screen) -> str:
    def tick() -> list[dict[str, str]]:
        return list(driver.send({"type": "tick"}).result["launch"])

    screen.chapter(script.TITLES[3])
    screen.narrate(script.FILLS_UP)
    tick()  # The demo is its own worker.
    agent.hears(script.CONSENT)
    expect(agent.uses(165_000), marathon="handed_off", handoff="registered")
    expect(agent.stop(), handoff="notified")
    agent.session.end()

    driver.now += 60
    require(not tick(), "a baton waits for its time")
    screen.line(CLOCK, script.TOO_EARLY, "yellow")
    driver.now += 5 * 60
    launches = tick()
    require(len(launches) == 1 and not tick(), "exactly one baton is launched")
    screen.line(CLOCK, script.LAUNCHED, "yellow")
    return launches[0]["prompt"]


def successor(agent: Agent, prompt: str, screen: Screen) -> None:
    screen.chapter(script.TITLES[4])
    screen.narrate(script.ARRIVES)
    screen.engine(prompt)
    check = expect(agent.session.user(prompt, "host"), boot="verifying").result["check"]
    expect(agent.run(check["command"]), boot="verified")
    expect(agent.act("handoff_accept", restatement=script.RESTATEMENT), boot="working", marathon="running")

    screen.narrate(script.GOES_ON)
    agent.write(REPORT, REPORT_CODE)
    agent.run(script.TEST_REPORT)
    done = agent.act("marathon_batch_done", done=script.REPORT_DONE, evidence=script.ONE_PASSED, artifacts=[REPORT])
    expect(done, marathon="verifying")
    agent.run(script.TEST_ALL)
    expect(agent.act("marathon_finish"), marathon="done")
    agent.stop()
