"""What a gate or a workflow says. A policy's own words are quoted, since any committer may have written them."""

from collections.abc import Sequence

from batonpass.analysis import prefixes
from batonpass.analysis.checks.results import checks_in
from batonpass.engine.patterns import regex
from batonpass.engine.text import Text, clip, joined, listed
from batonpass.engine.verdicts import Verdict
from batonpass.formats.quoting import printable
from batonpass.formats.workflows import Limits, Pattern
from batonpass.machines.workflows.matching import Match

_HAS_NEXT_STEP = regex(r"Next:|下一步")

VERDICTS = {
    Verdict.DENY: Text("The policy does not allow {what}{when}.", "策略不允许{what}{when}。"),
    Verdict.ASK: Text("The policy wants the user's yes for {what}{when}.", "按照策略，{what}{when}需要用户确认。"),
    Verdict.WARN: Text("The policy advises against {what}{when}.", "策略不建议{what}{when}。"),
}
IN_STATE = Text(" while “{workflow}” is in the state “{state}”", "（“{workflow}”处于“{state}”状态）")
SINCE = Text(" after {what}", "（在{what}之后）")
USED_UP = Text(" more than {count} times in a task", "（一个任务里最多 {count} 次）")
USED_ONCE = Text(" more than once in a task", "（一个任务里最多 1 次）")
DOUBTFUL = Text(
    "Its condition `{condition}` cannot be evaluated on these arguments, so it applies.",
    "它的条件 `{condition}` 无法用这些参数求值，因此按符合处理。",
)
SAYS = Text("The repository says: “{words}”", "仓库里写道：“{words}”")
ASKS = Text(
    "The repository's {rule} asks: “{words}”\nReply “yes” or “no”.",
    "仓库的 {rule} 问：“{words}”\n请回复“确认”或“不行”。",
)
NEXT = Text("Next: {steps}.", "下一步：{steps}。")
OR = Text(", or ", "，或")
NO_WAY = Text("do without it; if it is needed, tell the user", "不用它继续；确实需要的话，告诉用户")
IF_STUCK = Text(
    ". If that cannot be done, call ask_user: the user can change the policy, or start afresh with “set it aside”",
    "。如果做不到，请调用 ask_user：用户可以修改策略，或说“先放一放”从头开始",
)
ONE_AT_A_TIME = Text("send the steps as separate calls, each after the last has ended", "把各步分成几次调用，依次进行")
NARROW = Text("give the command only the other paths", "只把其余的路径交给这条命令")
SUCCEED = Text("get `{command}` to succeed", "让 `{command}` 成功")
WAIT = Text("stop and wait for the user's answer", "停下等用户回复")
MAKE_PASS = Text(
    "get `{command}` to pass, run whole and unfiltered after your last change",
    "在最后一次改动之后，完整且不加过滤地运行 `{command}` 并让它通过",
)
MAKE_FAIL = Text("see `{command}` fail", "让 `{command}` 运行并失败")
DO = Text("go on with {what}", "先{what}")
ENTERED = Text("[{rule}] The work is now in the state “{state}”.", "[{rule}] 工作现在处于“{state}”状态。")
ASKED = Text(
    "The user has been asked: “{words}” Stop and wait for the answer.", "已询问用户：“{words}” 请停下等待回复。"
)
PARKED = Text(
    "The user is away, and has been sent the question “{words}” Go on with what does not depend on it, then stop.",
    "用户不在，问题“{words}”已发给用户。先做不依赖它的事，然后停下。",
)
DECLINED = Text(
    "[{rule}] The user did not say yes. Do what they ask; they will be asked again.",
    "[{rule}] 用户没有确认。请照用户说的做；之后会再问一次。",
)
AGREED = Text(
    "[{rule}] The user said yes. First finish what was waiting for that.",
    "[{rule}] 用户已确认。请先完成等待确认的那件事。",
)
LIFTED = Text("[{rule}] The user said yes, so it no longer holds you back.", "[{rule}] 用户已确认，这条规则不再拦你。")
STATE_IS_GONE = Text(
    "The workflow “{workflow}” no longer has the state “{lost}”, so this task goes on from “{start}”.",
    "工作流“{workflow}”里已经没有“{lost}”状态，所以这个任务从“{start}”继续。",
)
STOPPING = Text("stopping", "停下")
_DOING = {
    "write": Text("changing {}", "改动 {}"),
    "read": Text("reading {}", "读取 {}"),
    "command": Text("running `{}`", "运行 `{}`"),
    "tool": Text("the tool {}", "调用 {}"),
    "class": Text("a call of the class {}", "做 {} 类的调用"),
    "hazard": Text("a call with the hazard {}", "做有 {} 风险的调用"),
    "if": Text("a call where `{}`", "做满足 `{}` 的调用"),
    "passed": Text("`{}` passed", " `{}` 通过"),
    "failed": Text("`{}` failed", " `{}` 失败"),
}
_WHERE = Text(" where `{condition}`", "（条件：`{condition}`）")


def quoted(words: str) -> str:
    """On one line, and unable to close its quotation marks."""
    return printable(" ".join(words.split())).replace("”", '"').replace("“", '"')


def described(pattern: Pattern, found: Match | None = None) -> Text:
    """For a sentence: by its most telling key."""
    if pattern.stop:
        return STOPPING
    keys = pattern.keys
    name = next((name for name in ("passed", "failed", "command", *_DOING) if name in keys), "")
    if not name:
        return Text("a call", "调用")
    values = found.paths if found and name in ("write", "read") else keys[name]
    shown = printable(values) if isinstance(values, str) else listed(map(printable, values), 3).en.replace("; ", ", ")
    doing = Text(*(_DOING[name][language].format(shown) for language in ("en", "zh")))
    return joined([doing, _WHERE.of(condition=printable(pattern.if_)) if pattern.if_ and name != "if" else ""], "")


def finding(
    verdict: Verdict, limits: Limits, pattern: Pattern, found: Match | None, when: Text | str, next_step: Text
) -> Text:
    cause = VERDICTS[verdict].of(what=described(pattern, found), when=when)
    doubt = DOUBTFUL.of(condition=printable(pattern.if_)) if found and found.doubtful else ""
    own = SAYS.of(words=quoted(limits.message)) if limits.message.strip() else ""
    if verdict is Verdict.ASK:  # A question is cut at its last next step, which must not be the one in the quotation.
        return joined([cause, doubt, own, NEXT.of(steps=WAIT)], " ")
    if found and found.sweeps and next_step != ONE_AT_A_TIME:
        return joined([cause, doubt, own, NEXT.of(steps=NARROW)], " ")
    says_enough = verdict is Verdict.WARN or (_HAS_NEXT_STEP.search(limits.message) and next_step != ONE_AT_A_TIME)
    return joined([cause, doubt, own, "" if says_enough else NEXT.of(steps=next_step)], " ")


def steps_to(patterns: Sequence[Pattern]) -> Text:
    """What the agent can do so that one of them matches."""
    steps = list(dict.fromkeys(_step_to(pattern) for pattern in patterns))[:3]
    if not steps:
        return NO_WAY
    return joined([*[piece for step in steps for piece in (OR, step)][1:], "" if steps == [WAIT] else IF_STUCK], "")


def _step_to(pattern: Pattern) -> Text:
    if pattern.confirmed is not None:
        return WAIT
    if pattern.failed:
        return MAKE_FAIL.of(command=printable(pattern.failed))
    if pattern.passed:
        is_known = checks_in(prefixes.wanted(pattern.passed), prefixes.ANYWHERE)
        return (MAKE_PASS if is_known else SUCCEED).of(command=printable(pattern.passed))
    return DO.of(what=described(pattern))


def label(patterns: Sequence[Pattern]) -> str:
    """For a diagram."""

    def shown(key: str, value: object) -> str:
        if isinstance(value, bool):
            return key if value else f"not {key}"
        return f"{key} {', '.join(value) if isinstance(value, tuple) else value}"

    return clip(" or ".join(" and ".join(shown(*each) for each in pattern.keys.items()) for pattern in patterns), 120)
