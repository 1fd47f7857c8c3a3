from support.ledgers import LEDGER, add, close, editing, foreign, opened, save, update


def test_an_item_from_opening_to_closing(story):
    with story(git=False) as world:
        agent = world.agent()
        world.begin()
        agent.act("longhorizon_status")
        item = opened(agent, " Export ", "waiting", next=" Ask Ann ", refs=["src/app.py", "#4"], blockedBy=" review ")
        agent.act("longhorizon_status")
        update(agent, item, next=" make ", kind="task", refs=["a"], blockedBy=" CI ")
        world.show(LEDGER)
        close(agent, item, " Shipped ")
        world.show(LEDGER)


def test_in_chinese(story):
    with story("balanced", git=False) as world:
        agent = world.agent()
        agent.user("整理文献")
        world.begin()
        item = opened(agent, "导出", refs=["a", "b"], blockedBy="评审")
        agent.act("longhorizon_status")
        agent.stop()
        close(agent, item, "已导出")


def test_refusals(story):
    with story(git=False) as world:
        agent = world.agent()
        item = opened(agent, "Export")
        world.begin()
        add(agent, "EXPORT")
        add(agent, " ", next="")
        close(agent, "lh-1", " ")
        close(agent, item)
        update(agent, item, next="ls")


def test_a_malformed_file(story):
    with story("balanced", git=False) as world:
        agent = world.agent()
        opened(agent, "Export")
        whole = world.get(LEDGER)
        world.put(LEDGER, '{"items":\n[7]}')
        world.begin()
        add(agent, "Import")
        agent.act("longhorizon_status")
        world.begin("It is damaged in another way")
        world.put(LEDGER, b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x01\x00")
        close(agent, "lh-1")
        world.begin("It is repaired")
        world.put(LEDGER, whole)
        agent.read()


def test_an_old_copy_is_saved(story):
    with story(git=False) as world:
        agent = world.agent()
        first = opened(agent, "First")
        with editing(world) as items:
            update(agent, first, next="make"), opened(agent, "Second")
            items[0]["title"] = "Renamed"
        world.begin()
        agent.read()
        world.show(LEDGER)


def test_a_file_from_another_tool(story):
    with story(git=False) as world:
        closed = foreign(3, openedAt=0, closedAt=5, closeNote="Done")
        save(world, foreign(1, title="Two\n  lines"), foreign(2, kind="task", openedAt=1_780_000_000_000), closed)
        world.begin()
        agent = world.agent()
        agent.send("session_start")
        agent.act("longhorizon_status", kind="issue")
        agent.stop()


def test_a_question_that_nobody_hears(story):
    with story(git=False) as world:
        world.agent().baton()
        successor = world.agent().boot(world.launches(after_minutes=6)[0]["prompt"])
        world.begin()
        successor.act("ask_user", question="Which id\n  wins?")
        world.show(LEDGER)
