"""The phrases that short replies and controls are made of.

Entries are separated by commas. `(a|b)` is a choice and `(a|)` is optional. A phrase's meaning says where it may stand
in a yes (see `phrases`), so give it one only if it means the same in all of those places: "I" has none because of
"I do it", and "一下" is never part of a yes because "确认一下" means "go and check".
"""

from enum import Enum, auto


class Meaning(Enum):
    YES = auto()
    SIGN = auto()  # A yes as an emoji.
    WHOLE = auto()  # A yes only as a whole clause: 好 also means "very", and "correct" also "fix".
    VERDICT = auto()  # "looks good"
    ASSENT = auto()  # A yes, but after "please" a request: "confirm".
    GO = auto()
    JOB = auto()  # Restates the job. Without a yes beside it, it may be about something else: "fix it".
    DEED = auto()  # Stands for "delete it" and the like, while an echoed yes is read.
    MILD = auto()  # May accompany a yes, but alone may as well decline: "that's ok".
    ENOUGH = auto()  # May call the work off, unless an order comes with it: "no changes".
    NO = auto()
    ADJUST = auto()
    ALL = auto()
    STOP = auto()
    CANCEL = auto()  # Unlike "stop", it calls the work off even beside "wait" or "for now".
    DROP = auto()  # "算了": stops when alone, but otherwise only changes the subject.
    WAIT = auto()
    THANKS = auto()
    NOTED = auto()  # Like thanks, but never after a verb: "继续了解" means "go on learning".
    SIGN_OFF = auto()  # Leaves the agent to its work: "ping me when done".
    FAREWELL = auto()  # After a mere "ok", it may as well put the work off.
    PLEASE = auto()
    LEAD = auto()  # Comes before an order.
    NOW = auto()  # Comes before or after an order.
    THEN = auto()
    SUBJECT = auto()  # Comes before a verdict.
    FOR_ME = auto()  # Comes after a verdict.
    OH = auto()
    PARTICLE = auto()
    SMILE = auto()
    REASON = auto()  # May follow a stop or a pause, never a yes.
    DOUBT = auto()  # Each word is harmless, but together they do not mean yes.
    CONTINUE = auto()
    DO_NOT_STOP = auto()  # A go-on that agrees to nothing.
    PAUSE = auto()
    TERMINATE = auto()
    SET_ASIDE = auto()
    START_OVER = auto()
    APPROVE_RISKY = auto()
    WRITE_HANDOFF = auto()


ANSWERS = frozenset({Meaning.YES, Meaning.SIGN, Meaning.WHOLE, Meaning.VERDICT, Meaning.ASSENT})
ORDERS = frozenset({Meaning.GO, Meaning.CONTINUE, Meaning.APPROVE_RISKY, Meaning.DEED})
FILLERS = frozenset(
    {
        Meaning.PLEASE,
        Meaning.LEAD,
        Meaning.NOW,
        Meaning.THEN,
        Meaning.SUBJECT,
        Meaning.FOR_ME,
        Meaning.OH,
        Meaning.PARTICLE,
        Meaning.SMILE,
    }
)
THANKING = frozenset({Meaning.THANKS, Meaning.NOTED})
LEAVING = frozenset({Meaning.SIGN_OFF, Meaning.FAREWELL})
DEED_MARK = "\ue000"

_PRAISE = "(good|great|fine|perfect|excellent|wonderful|brilliant|cool|very good)"
_PLAN = "(it|this|that|the plan|this plan|that plan|your plan|the card)"
_GOOD = "(good|great|fine|right|ok|okay|perfect|correct|reasonable|solid)"
_RISKY_STEPS = "(risky|high risk) (step|steps|operations|commands|actions)"
_WORK = "(|it|this|that|here|there|everything|work|working|(the|this) (task|marathon|run|work|plan))"
_PLAN_ZH = "(这个|这|此|方案卡|你说的|(|这个|你的)(方案|计划))"
_AGREE_ZH = "(确认|同意|批准|允许|赞成|赞同|认可|接受)"
_WORK_ZH = "(|执行|任务|工作|长跑|长跑模式|(这个|当前|本次|这次)(任务|长跑))"
_THIS_ZH = "(|把)(|这个|这事|这件事|这个任务|任务|它|长跑|这条线)"

PHRASES = {
    Meaning.YES: f"""
        y (please|pls|thanks), yes, yeah, yea, yep, yup, ya, yah, aye, yessir, yes (sir|i do|and yes|now), ok, okay,
        okey, oki, okie, k,
        okey dokey, okie dokie, alright, alrighty, all right, (ok|okay|alright|alrighty|all right|fine) then, sure,
        sure (thing|why not), for sure, of course, absolutely, definitely, certainly, totally, affirmative, exactly,
        indeed, you bet, i (agree|approve|confirm|accept) (|{_PLAN}), i agree with {_PLAN},
        (|plan) (approved|confirmed|accepted), agreed, allowed, (|permission|approval) granted,
        you have my (approval|ok|go ahead), lgtm, sgtm, wfm, +1, (|you have the) green light, by all means,
        be my guest, it's a go, yse, yeas, oky, okya, comfirmed, aproved,
        好(的|吧|滴|哒|嘞|咧|呀|啊|的呢), 行(吧|的|啊|呀|嘞), 是的, 对的, 没错, 嗯, 嗯(呢|呐|哼), 恩, 妥了,
        妥妥的, 要得,
        当然, 必须的, ok的, 欧克, 欧了, (我|已|我已){_AGREE_ZH}(|了), 我(同意|批准|赞成|赞同|认可|接受){_PLAN_ZH},
        好的吧, 那(好|行)吧, 准了, 准奏, 听你的, 交给你了, 就它了, (好|行)(谢谢|的谢谢)""",
    Meaning.SIGN: "👍, 👌, ✅, ✔, ☑, 🆗",
    Meaning.WHOLE: """
        y, correct, deal, 好(|好|好好), 行(|行|行行), 是(|是|是是), 对(|对|对对), 冲(|冲|冲冲), 那(好|行), 好得, 可, 成,
        中, 妥, 安排, (|确认|审核|审批)通过, 确认(无误|没问题|ok)""",
    Meaning.VERDICT: f"""
        {_PRAISE}, all (good|clear|fine), very well,
        no (problem|problems|objection|objections|concerns|complaints|issues),
        i have no (problem|problems|objection|objections|concerns|complaints|issues),
        (|{_PLAN}|plan|all|it all|that all|everything) (looks|look|sounds|seems) {_GOOD},
        that's fine, (that's|it's) (good|great|right|perfect|correct|reasonable|solid|approved),
        that (is|was) (it|the idea),
        ({_PLAN} is|plan is|everything is) ({_GOOD}|approved), (good|great|solid|nice) (plan|idea),
        sounds like a (|good) plan, (that|this|(the|that|this|your) plan) works (|for us), works for (me|us),
        that('ll| will) work, (|i'm|i am) (ok|okay|fine|good|happy) with {_PLAN}, (i like|love|i love) {_PLAN},
        (|we're|you're) good to go, you're good, (i'm|i am) on board,
        (|完全)(可以|可行)(|的|哒|滴), 完全ok(|的), (很|挺|非常|蛮)(好|不错|合理|棒)(|的), 不错,
        太好了, 完美,
        好主意, 阔以, 可一, (|完全|我)(没|没有|没啥|没什么|无|木|木有)(问题|意见|异议|毛病)(|的),
        (方案|计划|这样|看着|我看|我觉得)(行|ok), (这个|那)(可以|没问题|ok)""",
    Meaning.ASSENT: f"""
        agree, approve, confirm, accept, allow, (approve|accept|agree with) {_PLAN}, allow (it|that),
        (confirm|approve|accept) (|the|this) plan, comfirm, confrim, confim, conferm, aprove,
        {_AGREE_ZH}, (确认|同意|批准|允许|认可|接受)了, 确定, 却认, 确任, {_AGREE_ZH}(|这个|该|此|你的)(方案|计划),
        (方案|计划)(确认|同意|批准|通过)""",
    Meaning.GO: f"""
        (|let's) go (|ahead|right ahead|for it), (go|go ahead|go for it|do it|do that) then,
        (|let's) (go with|go ahead with|do|run|ship|execute|start|implement) {_PLAN}, please do, do so,
        make it (so|happen), (confirm|approve|accept) and (go|go ahead|start|run|execute),
        (|let's|you can|you may|feel free to) (start|begin|execute|go ahead|get started|get going), let's roll,
        kick it off, get (on with|to) it, get to work, have at it, off you go, fire away, go (ahaed|ahed|head),
        (|你|咱们|我们)(开始|开工|开干|开搞|开跑|开整|动手)(|吧), (|你|去)(执行|启动|实施)(|吧),
        开始(做|干|干活|处理|工作|你的工作|跑)(|吧), 可以(开始|执行|开工|动手)了, (好|行)开始,
        (好|行)(开始|执行)吧, go ahead (yes|yeah), 确认并(开始|执行),
        (执行|实施)(|这个|该|你的)(方案|计划)(|吧), (做|干|搞|来|跑|上|去|走|去做|整|弄|冲)吧,
        你(做|干|搞|弄|去做)吧, 走起, 搞起,
        (|就)(这么|这样)(办|做|干|来|搞|弄|定了)(|吧), 照(做|办)(|吧),
        (|就)(按|照|按照){_PLAN_ZH}(来|做|办|走|搞|执行|推进|开始)(|吧)""",
    Meaning.DEED: DEED_MARK,
    Meaning.MILD: """
        (that's|it's) (ok|okay|alright), it's fine, (|that) makes sense,
        就这样(|吧), 就是(这样|这个意思),
        (没|没有)(问题|意见)了""",
    Meaning.ENOUGH: """
        no changes (|needed), that('ll| will) do, we're good, (可以|ok)了, 不用(改|调整)(|了), 无需(修改|调整)""",
    Meaning.NO: """
        n, no, nope, nah, negative, no way, (absolutely|definitely|of course|please do|i'd rather) not, don't,
        do not, not (ok|okay|approved|confirmed|allowed|acceptable), (don't|do not) (do|run) (it|that|this), no go,
        (|i) (don't|do not) (approve|agree|confirm|proceed|start|go ahead), deny, denied, reject, rejected, decline,
        none, neither, (none|neither) of them,
        不, 否, 别, 不(行|能|可以|可|要|用|好|了|必|准|许|确认|通过|ok)(|了), (|我)(不同意|不批准|不允许|拒绝),
        驳回, (不要|别|不)(执行|开始|做|这么做|这样做), 👎, ❌, 🚫, ⛔""",
    Meaning.ADJUST: "adjust, wrong, 不对, (调整|修改|改)(|一下)",
    Meaning.ALL: """
        (|to|for|do|run) (all|both|them all|them both|(all|both) of (them|those|these)|all (2|3|4|5|two|three|four)),
        (|我)(|两个|三个|这些|这几个|两条)(都|全都|全部|全部都), 所有
        """,
    Meaning.STOP: f"""
        (|let's) (stop|halt) {_WORK}, stpo, stop what you're doing, (|that's) enough, (don't|do not) (continue|go on),
        (停止|停掉){_WORK_ZH}(|吧), 停(|下|下来|手|住|了)(|吧), 打住, 住手, 够了, (别|不要)继续, 🛑""",
    Meaning.CANCEL: f"""
        (|let's) (abort|cancel|quit) {_WORK}, cancle, terminate (it|this|that), (取消|中止){_WORK_ZH}(|吧),
        (别|不要|不用|不)(|再)(做|干|搞|弄|跑|继续|执行)了, 到此为止(|吧)""",
    Meaning.DROP: """
        never mind, nevermind, nvm, forget (it|about it), drop it, scrap (it|that),
        (|还是)算了(|吧), 放弃(|吧), 作罢""",
    Meaning.WAIT: """
        wait, hold (|on|up|off|it|your horses), hang on, (one|just a|give me a|gimme a) (sec|second|moment|minute),
        not (yet|now), not so fast,
        等等, 等(|我)(一下|下|会|会儿|一会|一会儿|一等), 稍等(|一下|片刻), 慢着, 且慢, 别急, 缓(缓|一缓|一下)""",
    Meaning.THANKS: """
        (thanks|thank you) (|a lot|so much|very much|again), many thanks, thx, ty, tks, thanx, cheers,
        and (thanks|thank you), appreciate it, much appreciated, (good|great|nice) (job|work), well done,
        (谢谢|感谢|多谢|非常感谢)(|你|您|了), 谢了, 谢啦, 辛苦(了|你了|啦), 麻烦你(了|啦), 拜托了,
        干得(好|不错|漂亮), 🙏, ❤, 🎉""",
    Meaning.NOTED: """
        nice, awesome, sweet, got it, noted, understood, roger, roger that,
        收到, 明白, 了解, (|我)(知道|明白|了解)了, 懂了, 辛苦, 麻烦(了|啦), 赞, 棒, 太棒了""",
    Meaning.FAREWELL: """
        bye, goodbye, (see you|see ya|cya|talk) (|later|soon|tomorrow|in the morning),
        再见, 拜拜, (明天|明早|回头)见""",
    Meaning.PLEASE: "please, pls, plz, 拜托",
    Meaning.LEAD: "just, 请, 请你, 麻烦, 麻烦你, 帮我, 给我, 那就, 那么, 就, 直接, 现在, 马上, 立即, 立刻, 赶紧, 快",
    Meaning.NOW: "now, right (now|away), immediately, as (is|planned|proposed)",
    Meaning.THEN: "then, and",
    Meaning.SUBJECT: "(|这个|该|你的)(方案|计划), 看起来, 看着, 听起来, 我觉得, 我看, 这样",
    Meaning.FOR_ME: "(to|by|from|with|for) me, on my end",
    Meaning.OH: """
        oh, ah, hey, hi, hello, yo, sorry, (|good) morning, (i'm|i am) back, 那, 抱歉, 早, 早安, 早上好, 我回来了""",
    Meaning.PARTICLE: "啊, 呀, 啦, 哈, 哦, 噢, 喔, 呗, 咯, 喽, 啰, 嘞",
    Meaning.SMILE: "😊, 🙂, 😀, 😄, 💪, 🚀",
    Meaning.REASON: """
        actually, whoa, for (now|today|a bit|a moment|a while|a second|a sec|a minute),
        a (moment|sec|second|minute), let me (think|check|look|see), i changed my mind, i'll be (|right) back,
        先, 暂时, 一下, 下, 一会, 一会儿, 吧, 还是, 你, 我们, 咱们, 今天,
        (|让)我(|先|再)(看看|想想|看一下|想一下), (|明天|以后|回头|之后)再说""",
    Meaning.DOUBT: f"""
        oh sure, ya (sure|good|ok|okay), ({_PRAISE}|nice|awesome) (start|{DEED_MARK}), (是|对)(哦|噢|喔), (好|行)啦,
        啊对对对, 确定(啊|呀|哦|哈)""",
    Meaning.CONTINUE: f"""
        (|let's|you can|you may) (continue|proceed|resume|go on|carry on|keep going),
        (continue|resume) (it|work|working), continue the task, (continue|proceed|carry on) with {_PLAN},
        (confirm|approve|accept) and (continue|proceed), (continue|proceed|go on|carry on) then,
        (好|行|确认并)继续(|吧),
        (continue|resume|carry on|pick up) (|from) where (you|we) left off, keep (at it|it up|on going),
        keep working, unpause, contine, contiune, countinue, continu, procede, proceeed,
        (|你)(继续|接着)(|执行|做|干|跑|来|推进|工作|任务|往下做)(|吧), 可以继续了, 恢复(执行|任务)""",
    Meaning.PAUSE: f"""
        (|let's) pause {_WORK}, puase, take a break,
        暂停{_WORK_ZH}, 停(一下|一停|一会|一会儿), ⏸""",
    Meaning.TERMINATE: f"(|let's) terminate (|(the|this) (task|marathon|run|work|plan)), 终止{_WORK_ZH}(|吧)",
    Meaning.SET_ASIDE: f"""
        (|let's) (set|put) (it|this|that|the task|this task|the marathon) aside, set aside,
        (shelve|park) (it|this|that),
        {_THIS_ZH}(|先|暂时)(放一放|放放|放一边|放一下|放着|搁置|搁一搁)""",
    Meaning.START_OVER: """
        (|let's) start (over|all over|over again|afresh|again|from scratch|from the beginning),
        start (over|again) from (scratch|the beginning|the top),
        从头(开始|来|再来|来过|做), 重头(开始|来), 重新(开始|来|来过), 重来""",
    Meaning.APPROVE_RISKY: f"""
        (|i) (approve|allow) (|the|all|all the|these|those) (|listed) {_RISKY_STEPS},
        (|the) {_RISKY_STEPS} (|are) approved,
        (|我)(批准|同意|允许)(|所有|全部|这些|上述)(|的)高风险(操作|步骤|命令),
        高风险操作(|我)(|都|全部)(批准|同意)(|了)""",
    Meaning.WRITE_HANDOFF: """
        (|let's) (write|create|prepare|make|write up) (|a|the) (handoff|hand off|handover) (|package|note),
        (can|could) you (|please) write a handoff (|please) (|?),
        (写|生成|准备)(|个|一个|一份|份|一下|下|好)(接续包|交接包),
        (|let's) (continue|carry on|continue this|hand off|hand this off) (in|to) a (new|fresh) (session|chat),
        (|let's) (switch|move) to a (new|fresh) (session|chat) (|and continue), switch sessions (|and continue),
        (换|换个|换一个|换新|换个新|开新|开个新|新开|新开个|新开一个)(会话|对话|窗口)(继续|接着)(|做|处理)(|吧)""",
}

_DONE = """(?:when|once|after|if)(?: (?:you|youre|youve|you are|it|its|it is|thats|everything is|everythings))?(?: all)?
    [ ](?:done|finished|finish|finishes|ready|complete|completes|stuck|get stuck|need me|need anything)"""
_TELL_ME = "(?:(?:ping|tell|text|message|call|wake|notify|dm|update) me(?: up)?|let me know|lmk|report back|shout)"
_AWAY = "(?:bed|sleep|lunch|dinner|home|the gym|a (?:meeting|walk|run|nap)|the (?:day|night))"
_THE_JOB = """(?:it|this|that|them|these|those|everything|(?:it|them) all|all of (?:it|them|that|this)|the whole thing
    |(?:the|this|that|these|those|your) (?:plan|changes?|fix|fixes|work|job|task|proposal|approach|batches|steps
        |suggestions?|recommendations?))"""
_TELL_ME_ZH = """(?:再|就|记得|请)?(?:(?:叫|喊|告诉|通知|找|问|@)我|[跟和给]我(?:说|讲|汇报)|说一声|汇报)
    (?:一[声下])?(?:就[行好])?吧?"""

# Phrases with too many forms to list, as patterns over words without apostrophes.
FORMS = {
    Meaning.SIGN_OFF: f"""
        {_TELL_ME} (?:{_DONE}|how it goes)|{_DONE} {_TELL_ME}|(?:good ?|g)?night(?: night)?|nite|gn|good luck|have fun
        |(?:im|i am) (?:off|away)|afk|(?:(?:im|i am) )?(?:(?:going|heading|off|out)(?: out| off)?(?: to| for)? {_AWAY}
            |(?:heading|stepping|logging|signing) (?:out|off|away)(?: for {_AWAY})?)
        |(?:until|till) (?:(?:its|youre|it is|you are) )?(?:all )?(?:done|finished)|(?:直到|一直)做完
        |take your time|no rush|(?:its )?all yours|(?:no need to|dont) (?:ask|check with|wait for) me(?: again)?
        |(?:全部?|都)?(?:[做弄搞跑改干写]?(?:完成?|好)|搞定|完事儿?|结束)了?(?:[之以]?后)?{_TELL_ME_ZH}|有(?:问题|事|情况){_TELL_ME_ZH}
        |我?先?去?(?:睡觉?|吃饭|吃个饭|下班|开会|开个会|休息|出门|忙|撤|下线)去?[了啦]|我先?去(?:睡觉?|吃个?饭|开个?会|忙)
        |晚安|加油|慢慢[来做]|不着?急|等你的?(?:好?消息|结果)|(?:中[途间])?(?:不用|不必|别)再?问我了?""",
    Meaning.FAREWELL: """
        (?:ill|will) (?:check(?: back| in)?|be back)(?: later| tomorrow| in the morning| in an hour)
        |我?(?:明天|明早|早上|回来|回头|晚点)我?[再来]?(?:看结果|验收)""",
    Meaning.NOTED: """
        (?:(?:i|ive|i have) )?(?:read|reviewed|checked|looked at) (?:it|the plan|the card)|reviewed
        |(?:方案|计划)?我?(?:已经?)?(?:看|读|审|检查|核对)(?:过了?|完了|了一?[下遍]?)|已阅""",
    Meaning.GO: """
        (?:lets )?(?:(?:apply|implement|execute|follow|carry out|follow through (?:with|on))[ ]
            (?:the|this|that|your) (?:plan|proposal|recommendations?|suggestions?)
            |give (?:it|this|that) a (?:try|go|shot)|get (?:it|this) done
            |go (?:ahead )?with your (?:suggestion|proposal))
        |你?(?:(?:放心|放手|大胆|只管|尽管)去?[做干搞改]|[做干跑搞动]起来)吧?
        |[就全]?(?:按照?|照着?)(?:这个|你的|这张|上面的?)?(?:方案卡?|计划|思路|建议|卡片?|你说的)(?:来|做|办|改|执行|实施|推进)吧?""",
    Meaning.JOB: f"""
        (?:lets )?(?:(?:do|apply|implement|try|run|execute
            |(?:make|fix|address|add|build|create|write|finish|tackle|handle)(?![ ]\\w+[ ](?:plan|proposal|approach)))
            [ ]{_THE_JOB}|implement|apply|(?:try|build) it out|see it through)
        |赶紧的|你看着[办做来]吧?|先这[么样][做干来办]吧?|试[试一]下?看?吧?|(?:把它)?(?:[做干跑]完|搞定)它?吧?|[改修写]吧|开始[改修写]吧?""",
    Meaning.DO_NOT_STOP: """
        (?:dont|do not|never|no need to) (?:stop|pause)(?: working| now| here| yet)?
        |(?:中[途间]|先)?(?:别|不要|不用|不必)(?:暂停|停止|停下来?|停)""",
    Meaning.WAIT: """
        (?:dont|do not) (?:(?:change|touch|edit|do|write|run) anything(?: else)?|make any(?: more)? (?:changes|edits))
            (?: yet)?
        |(?:dont|do not) (?:start|proceed|continue|do (?:it|that)) yet|(?:stop|quit) (?:editing|changing things
            |making (?:changes|edits))|hands off
        |(?:can|could) (?:you|we)(?: please)? (?:stop|pause|wait|hold on)(?: here| now| for an? \\w+)?(?: \\?)?
        |(?:别|不要)再?(?:改|动|写|修改|往下[做改写])(?:代码|文件|东西)?了|(?:先|暂时)(?:别|不要)(?:改|动|动手|写|做|开始|执行|继续)
            (?:代码|文件|任何东西)?了?|什么都(?:别|不要)[改动做]|别动""",
}
