"""The whole reading of a message, for one message on each side of each distinction."""

import pytest
from attrs import evolve

from batonpass.analysis.intent import Control, Intent, Reply, read_message

NOTHING = Intent()
BARE = Intent(bare=True)
YES = Intent(Reply.CONFIRM, pleasantry=True, bare=True)
THANKS = Intent(pleasantry=True, bare=True)
NO = Intent(Reply.STOP, bare=True)
STOP = Intent(Reply.STOP, stop_word=True, bare=True)
ADJUST = Intent(Reply.ADJUST)


def control(which, target=""):
    return Intent(control=which, target=target, bare=True)


def line(name):
    return control(Control.RESUME_LINE, name)


READINGS = [
    (
        YES,
        [
            "yes",
            "好的，谢谢",
            "yesss",
            "gooood",
            "gogogo",
            "嗯就这么办",
            "好的就这么办",
            "嗯嗯好",
            "ok :)",
            "that's fine",
        ],
    ),
    (Intent(Reply.CONFIRM, Control.CONTINUE, bare=True), ["continue", "好，继续"]),
    (THANKS, ["thanks", "bye", "ok, bye", "thanks, bye"]),
    (NO, ["no", "no thanks"]),
    (STOP, ["stop", "never mind", "no, stop", "wait, stop for now"]),
    (Intent(Reply.ADJUST, bare=True), ["adjust", "no, wrong", "please adjust"]),
    (BARE, ["please", "wait", "不要暂停", "don't stop", "ok...", "yes no", "pause, terminate", "ok, adjust"]),
    (control(Control.PAUSE), ["pause", "不，暂停", "stop, pause"]),
    (Intent(Reply.STOP, Control.TERMINATE, bare=True), ["terminate"]),
    (Intent(choice=1, bare=True), ["第一个", "first", " 1 "]),
    (Intent(choice=10, bare=True), ["第十个", "the tenth one"]),
    (Intent(Reply.STOP, stop_word=True), ["Stop. I need to phone Ann", "please stop, the server is down, sorry"]),
    (Intent(Reply.ADJUST, stop_word=True), ["stop, use the other table"]),
    (ADJUST, ["ok but split B2"]),
    (NOTHING, ["why did you split B2", "stop the server", "ok, Ann will phone", "马上好", "~~yes~~", "ok " * 101]),
    (line("orders"), ["let's resume line orders", "lets resume line orders", "ok, resume line orders", "接续：orders"]),
    (line("orders"), ["“resume line orders”", "resume line ` orders `", "resume\tline orders now, please"]),
    (line("X"), ["resume line X"]),
    (line("'90s hits"), ["resume line '90s hits"]),
    (line("the dogs'"), ["resume line the dogs'"]),
    (line("x" * 288), ["resume line " + "x" * 288]),
    (NOTHING, ["resume line " + "x" * 289, "no, resume line orders", "接续包在哪", "resume line orders?"]),
    (Intent(trigger=True, bare=True), ["marathon mode", "in “marathon mode”", "用「长跑模式」做", "一口气做完"]),
    (Intent(trigger=True), ["一口气把它做完", "marathon mode: fix the importer", "marathon mode" + "!" * 188]),
    (Intent(trigger=True, bare=True), ["marathon mode" + "!" * 187]),
    (Intent(circling=True, bare=True), ["we are going in circles"]),
    (Intent(consent=True, bare=True), ["enable auto handoff"]),
    (Intent(consent=False, bare=True), ["no auto handoff"]),
    (evolve(ADJUST, scope=("src",)), ["Scope: src", "\ufeffscope: src", "Scope:\n\nsrc\nand then rest"]),
    (evolve(ADJUST, scope=("src",)), ["Goal: tidy up\nScope: src, src, none", "范围：`src`）"]),
    (evolve(ADJUST, scope=("My Documents/notes",)), ["Scope: My Documents/notes"]),
    (evolve(ADJUST, scope=("src/a.py", "b.md", "X/")), ["Scope: src/a.py b.md X/"]),
    (evolve(ADJUST, scope=("我的文档", "src")), ["范围：我的文档、src"]),
    (evolve(ADJUST, scope=("docs",), constraints=("不改接口",)), ["范围换成 docs，约束：不改接口"]),
    (evolve(ADJUST, scope=("docs",)), ["I did not like that one; set the scope to docs"]),
    (evolve(ADJUST, scope_added=("docs",)), ["范围加上 docs"]),
    (evolve(ADJUST, constraints=("keep X", "a - b")), ["Constraints:\n- keep X\n- a - b\nThanks\n- c"]),
    (evolve(ADJUST, acceptance=("make a; make b",)), ["Acceptance: make a; make b.", "验收：make a; make b；无"]),
]


@pytest.mark.parametrize(
    ("text", "intent"), [(text, intent) for intent, texts in READINGS for text in texts], ids=lambda v: str(v)[:24]
)
def test_reading(text, intent):
    assert evolve(read_message(text), language="") == intent
