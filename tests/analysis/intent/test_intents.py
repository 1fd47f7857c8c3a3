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
    (STOP, ["stop", "never mind", "no, stop", "wait, cancel", "算了，终止", "terminate it"]),
    (Intent(Reply.ADJUST, bare=True), ["adjust", "no, wrong", "please adjust"]),
    (BARE, ["please", "don't wait", "不要终止", "ok...", "yes no", "ok, adjust"]),
    (control(Control.PAUSE), ["pause", "不，暂停", "stop, pause", "wait", "wait, stop for now", "pause, terminate"]),
    (control(Control.CONTINUE), ["don't stop", "不要暂停", "no, keep going", "别停，我去睡了"]),
    (Intent(Reply.STOP, Control.TERMINATE, bare=True), ["terminate"]),
    (Intent(choice=1, bare=True), ["第一个", "first", " 1 "]),
    (Intent(choice=10, bare=True), ["第十个", "the tenth one"]),
    (Intent(control=Control.PAUSE), ["Stop. I need to phone Ann", "please stop, the server is down, sorry"]),
    (Intent(Reply.ADJUST, Control.PAUSE), ["stop, use the other table"]),
    (ADJUST, ["ok but split B2"]),
    (NOTHING, ["why did you split B2", "stop the server", "ok, Ann will phone", "马上好", "~~yes~~", "ok " * 101]),
    (line("orders"), ["let's resume line orders", "lets resume line orders", "ok, resume line orders", "接续：orders"]),
    (line("orders"), ["“resume line orders”", "resume line ` orders `", "resume\tline orders now, please"]),
    (line("X"), ["resume line X"]),
    (line("'90s hits"), ["resume line '90s hits"]),
    (line("the dogs'"), ["resume line the dogs'"]),
    (line("x" * 288), ["resume line " + "x" * 288]),
    (NOTHING, ["resume line " + "x" * 289, "not resume line orders", "接续包在哪", "resume line orders?"]),
    (Intent(trigger=True, bare=True), ["marathon mode", "in “marathon mode”", "用「长跑模式」做", "一口气做完"]),
    (Intent(trigger=True), ["一口气把它做完", "marathon mode: fix the importer", "marathon mode" + "!" * 188]),
    (Intent(trigger=True, bare=True), ["marathon mode" + "!" * 187]),
    (Intent(Reply.CONFIRM, trigger=True, bare=True), ["确认，一口气做完", "确认一口气做完", "yes, do it in one go"]),
    (
        Intent(Reply.CONFIRM, consent=True, bare=True),
        ["确认，自动接续", "确认 自动接续", "go ahead and hand off automatically"],
    ),
    (Intent(Reply.CONFIRM, consent=False, bare=True), ["确认，不要自动接续"]),
    (Intent(consent=False, bare=True), ["好的，取消自动接续"]),
    (Intent(every=True, bare=True), ["all", "both", "全部", "all four"]),
    (evolve(YES, every=True), ["yes to all", "approve both", "都可以", "全部同意", "两个都行"]),
    (evolve(NO, every=True), ["no to all", "neither", "都不行", "全部拒绝"]),
    (YES, ["all good", "all right", "by all means"]),
    (Intent(complains=True), ["still broken", "还是不行"]),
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
