"""The phrases that short replies and controls are made of.

Entries are separated by commas. `(a|b)` is a choice and `(a|)` is optional. Add a phrase only if it means the same
in every company: "I" is no filler because of "I do it", nor "一下" because "确认一下" means "go and check".
"""

from enum import Enum, auto


class Sense(Enum):
    YES = auto()
    NO = auto()
    ADJUST = auto()
    STOP = auto()
    DROP = auto()  # "算了": stops when alone, but otherwise only changes the subject.
    WAIT = auto()
    THANKS = auto()
    FAREWELL = auto()
    FILLER = auto()
    REASON = auto()  # May follow a stop or a pause, never a yes.
    DOUBT = auto()  # Made of harmless words, yet no yes.
    CONTINUE = auto()
    PAUSE = auto()
    TERMINATE = auto()
    SET_ASIDE = auto()
    START_OVER = auto()
    APPROVE_RISKY = auto()
    WRITE_HANDOFF = auto()


_PLAN = "(it|this|that|the plan|this plan|that plan|your plan|the card)"
_GOOD = "(good|great|fine|right|ok|okay|perfect|correct|reasonable|solid)"
_RISKY_STEPS = "(risky|high risk) (step|steps|operations|commands|actions)"
_WORK = "(|it|this|that|here|there|everything|work|working|(the|this) (task|marathon|run|work|plan))"
_PLAN_ZH = "(这个|这|此|方案卡|你说的|(|这个|你的)(方案|计划))"
_WORK_ZH = "(|执行|任务|工作|长跑|长跑模式|(这个|当前|本次|这次)(任务|长跑))"
_THIS_ZH = "(|把)(|这个|这事|这件事|这个任务|任务|它|长跑|这条线)"

PHRASES = {
    Sense.YES: f"""
        y, yes, yeah, yea, yep, yup, ya, yah, aye, yessir, yes (sir|i do), ok, okay, okey, oki, okie, k, okey dokey,
        okie dokie, alright, alrighty, all right, sure, sure (thing|why not), for sure, of course, absolutely,
        definitely, certainly, totally, affirmative, exactly, indeed, you bet,
        (|i) (agree|approve|confirm|accept) (|{_PLAN}), (|i) agree with {_PLAN}, allow (|it|that),
        (|plan) (approved|confirmed|accepted), agreed, allowed, (|permission|approval) granted,
        you have my (approval|ok|go ahead), lgtm, sgtm, wfm, +1, fine, good, great, perfect, excellent, wonderful,
        brilliant, correct, cool, deal, all (good|clear|fine), very (good|well), (|you have the) green light,
        by all means, be my guest, (|{_PLAN}|plan|all|it all|that all|everything) (looks|look|sounds|seems) {_GOOD},
        (that's|it's|{_PLAN} is|plan is|everything is) ({_GOOD}|approved), (good|great|solid|nice) (plan|idea),
        sounds like a (|good) plan, (that|this|(the|that|this|your) plan) works (|for me|for us),
        works for (me|us), that('ll| will) (do|work) (|for me), (|that) makes sense, it's a go,
        (|i'm|i am) (ok|okay|fine|good|happy) with {_PLAN}, (i like|love|i love) {_PLAN},
        (|we're|you're) good to go, (we're|you're) good, (i'm|i am) on board,
        (|i have) no (problem|problems|objection|objections|concerns|complaints|issues),
        (|let's) go (|ahead|right ahead|for it),
        (|let's) (go with|go ahead with|do|run|ship|execute|start|implement) {_PLAN}, please do, do so,
        make it (so|happen),
        (|let's|you can|you may|feel free to) (start|begin|execute|go ahead|get started|get going), let's roll,
        kick it off, get (on with|to) it, get to work, have at it, off you go, fire away, yse, yeas, oky, okya,
        comfirm, comfirmed, confrim, confim, conferm, aprove, aproved, go (ahaed|ahed|head),
        好, 好(的|吧|滴|哒|嘞|咧|得|呀|啊|的呢), 行, 行(吧|的), 可, 是, 是的, 对, 对的, 没错, 嗯, 嗯(呢|呐|哼), 恩,
        成, 中, 妥, 妥了, 妥妥的, 要得, 当然, 必须的, (|都|完全)(可以|可行|ok)(|的|了), 都行,
        (很|挺|非常|蛮)(好|不错|合理|棒)(|的), 不错, 太好了, 完美, 好主意, 欧克, 欧了, 阔以, 可一, 却认, 确任,
        (|我|已)(确认|同意|批准|允许|赞成|赞同|认可|接受)(|了), 确定, 确认无误, (|审核|审批)通过, 准了, 准奏,
        听你的, 交给你了, 就它了, (|完全|都|我)(没|没有|没啥|没什么|无|木|木有)(问题|意见|异议|毛病)(|了|的),
        (|你|咱们|我们)(开始|开工|开干|开搞|开跑|开整|动手)(|吧), (|你|去)(执行|启动|实施)(|吧),
        开始(做|干|干活|处理|工作|你的工作|跑)(|吧), 可以(开始|执行|开工|动手)了,
        (做|干|搞|来|跑|上|去|走|去做|整|弄|冲)吧, 冲, 走起, 搞起, 安排,
        (|就)(这么|这样)(办|做|干|来|搞|弄|定了)(|吧), 就这样(|吧), 就是(这样|这个意思), 照(做|办)(|吧),
        放手(做|干|去做)(|吧), (|就)(按|照|按照){_PLAN_ZH}(来|做|办|走|搞|执行|推进|开始)(|吧),
        (方案|计划|这样|看着|我看)行, 这个(可以|没问题|ok), 👍, 👌, ✅, ✔, ☑, 🆗, 🚀""",
    Sense.NO: """
        n, no, nope, nah, negative, no way, (absolutely|definitely|of course|please do|i'd rather) not, don't,
        do not, not (ok|okay|approved|confirmed|allowed|acceptable), (don't|do not) (do|run) (it|that|this), no go,
        (|i) (don't|do not) (approve|agree|confirm|proceed|start|go ahead), deny, denied, reject, rejected, decline,
        不, 否, 别, 不(行|能|可以|可|要|用|好|了|必|准|许|确认|通过|ok)(|了), (|我)(不同意|不批准|不允许|拒绝),
        驳回, (不要|别|不)(执行|开始|做|这么做|这样做), 👎, ❌, 🚫, ⛔""",
    Sense.ADJUST: "adjust, wrong, 不对, (调整|修改|改)(|一下)",
    Sense.STOP: f"""
        (|let's) (stop|halt|abort|cancel|quit) {_WORK}, stpo, cancle, stop what you're doing, (|that's) enough,
        (don't|do not) (continue|go on),
        (停止|取消|中止|停掉){_WORK_ZH}(|吧), 停(|下|下来|手|住|了)(|吧), 打住, 住手, 够了,
        (别|不要|不用|不)(|再)(做|干|搞|弄|跑|继续|执行)了, (别|不要)继续, 到此为止(|吧), 🛑""",
    Sense.DROP: """
        never mind, nevermind, nvm, forget (it|about it), drop it, scrap (it|that),
        (|还是)算了(|吧), 放弃(|吧), 作罢""",
    Sense.WAIT: """
        wait, (wait|hold on|hang on) (|a sec|a second|a minute|a moment), one (sec|second|moment), not (yet|now),
        等等, 等(一下|下|会|会儿), 稍等(|一下), 慢着, 且慢""",
    Sense.THANKS: """
        (thanks|thank you) (|a lot|so much|very much|again), many thanks, thx, ty, tks, thanx, cheers,
        appreciate it, much appreciated, (good|great|nice) (job|work), well done, nice, awesome, got it, noted,
        understood, roger, roger that,
        (谢谢|感谢|多谢|非常感谢)(|你|您|了), 谢了, 谢啦, 辛苦(|了|你了), 麻烦(了|你了), 收到,
        (|我)(知道|明白|了解)(|了), 懂了, 干得(好|不错|漂亮), 赞, 棒, 太棒了, 🙏, ❤, 🎉""",
    Sense.FAREWELL: "bye, goodbye, see you, good night, 再见, 拜拜, 晚安",
    Sense.FILLER: """
        please, pls, plz, now, right (now|away), immediately, then, and, just, oh, ah, hey, whoa, yo, to me, by me,
        from me, on my end, with me, as (is|planned|proposed), no changes (|needed),
        请, 请你, 麻烦, 麻烦你, 帮我, 给我, 那, 那就, 那么, 就, 直接, 现在, 马上, 立即, 立刻, 赶紧, 快, 啊, 呀, 啦,
        哈, 哦, 噢, 喔, 呗, 咯, 喽, 啰, 嘞, 不用(改|调整)(|了), 无需(修改|调整), 😊, 🙂, 😀, 😄, 💪, 拜托(|了),
        (|这个|该|你的)(方案|计划), 看起来, 看着, 听起来, 我觉得, 我看, 这样""",
    Sense.REASON: """
        actually, sorry, for (now|today|a bit|a moment|a while|a second|a sec|a minute),
        a (moment|sec|second|minute), let me (think|check|look|see), i changed my mind, i'll be (|right) back,
        先, 暂时, 一下, 下, 一会, 一会儿, 吧, 还是, 我们, 咱们, 今天, 抱歉,
        (|让)我(|先|再)(看看|想想|看一下|想一下), (|明天|以后|回头|之后)再说""",
    Sense.DOUBT: """
        please confirm,
        (请|请你|麻烦|麻烦你|帮我|给我)(确认|确定), oh (great|sure|good|perfect), just (great|perfect|ok|okay),
        (good|great|fine|nice) start""",
    Sense.CONTINUE: f"""
        (|let's|you can|you may) (continue|proceed|resume|go on|carry on|keep going),
        (continue|resume) (it|work|working), continue the task, (continue|proceed|carry on) with {_PLAN},
        keep working, unpause, contine, contiune, countinue, continu, procede, proceeed,
        (|你)(继续|接着)(|执行|做|干|跑|来|推进|工作|任务|往下做)(|吧), 可以继续了, 恢复(执行|任务)""",
    Sense.PAUSE: f"""
        (|let's) pause {_WORK}, puase, take a break,
        暂停{_WORK_ZH}, 停(一下|一停|一会|一会儿), ⏸""",
    Sense.TERMINATE: f"(|let's) terminate {_WORK}, 终止{_WORK_ZH}",
    Sense.SET_ASIDE: f"""
        (|let's) (set|put) (it|this|that|the task|this task|the marathon) aside, set aside,
        (shelve|park) (it|this|that),
        {_THIS_ZH}(|先|暂时)(放一放|放放|放一边|放一下|放着|搁置|搁一搁)""",
    Sense.START_OVER: """
        (|let's) start (over|all over|over again|afresh|again|from scratch|from the beginning),
        start (over|again) from (scratch|the beginning|the top),
        从头(开始|来|再来|来过|做), 重头(开始|来), 重新(开始|来|来过), 重来""",
    Sense.APPROVE_RISKY: f"""
        (|i) (approve|allow) (|the|all|all the|these|those) (|listed) {_RISKY_STEPS},
        (|the) {_RISKY_STEPS} (|are) approved,
        (|我)(批准|同意|允许)(|所有|全部|这些|上述)(|的)高风险(操作|步骤|命令),
        高风险操作(|我)(|都|全部)(批准|同意)(|了)""",
    Sense.WRITE_HANDOFF: """
        (|let's) (write|create|prepare|make|write up) (|a|the) (handoff|hand off|handover) (|package|note),
        (can|could) you (|please) write a handoff (|please) (|?),
        (写|生成|准备)(|个|一个|一份|份|一下|下|好)(接续包|交接包)""",
}
