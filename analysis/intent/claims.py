"""Judges what an agent writes. Each test gives the agent the benefit of the doubt."""

import re

from batonpass.analysis.intent.mentions import Mention, mentions
from batonpass.analysis.intent.text import HAN, any_of, own_words, respell, tokens

_LONGEST_JUDGED = 1000

_SAYS_NOTHING = any_of("""
    角度|思路|方法|方式|办法|方案|策略|做法|方向|尝试|重新|继续|仔细|认真|小心|注意|应该|可能|也许|或许|大概|估计|肯定|一定|可以|成功|不同|一样|不一样
    |其他|其它|别的|另外|之前|上次|这次|本次|问题|解决|修复|修改|调整|优化|改进|检查|验证|确认|结果|效果|感觉|觉得|相信|希望|情况|代码|东西|地方|有效
    |有所|区别|差异|完全|彻底|深入|分析|排查|处理|推进|努力|看看|运行|是否|同上|待定|暂无|已经|因为|原因|某些|哪里|稍微|正确|全新|采用|使用|一些
    |[换个种一下次遍再试重来更加点些地的得了吧就会能行好对是有没不无我们这那它和与跟用改做看跑新把要想很些样啊让通过]
    |try|tries|trying|tried|retry|again|another|different|differently|new|other|better|approach|angle|way|method|idea
    |strategy|tack|perspective|something|somehow|some|things?|stuff|else|more|carefully|careful|harder|closely|properly
    |correctly|thoroughly|should|would|could|might|may|maybe|probably|hopefully|hope|think|believe|sure|works?|working
    |fix|fixed|fixes|solve|help|helps|change|changed|changes|tweak|tweaked|adjust|adjusted|improve|improved|check|verify
    |see|look|rerun|run|do|did|make|made|take|use|using|give|go|shot|attempt|time|now|before|last|previous|same|above
    |issue|problem|bug|wrong|code|result|results|happens|what|if|whether|because|from|than|at|in|on|of|to|with|and|as|be
    |is|are|was|will|ll|s|m|it|this|that|the|a|an|i|we|me|let|just|bit|little|few|once|one|completely|slightly|ok|fine
    |good|right|yes|no|not|n|na|none|nothing|tbd|todo|unknown|keep|going|continue|fresh|pay|attention|x+""")
_CODE = r"`[^`]+`|[<>=]|\w\(|(?<!\w)--?[a-z]|^(?:make|just) (?:check|verify)$|^go run\b"

_RUN = (
    r"^(?:[-*•$>]|\d{1,2}[.)、]|\s|先|再|然后|首先|运行|执行|跑一下|跑|用|first,? |then |(?:re-?)?run:? |execute |:)+"
)
_PROGRAM = any_of(r"""
    python[\d.]*|py|pip3?|pipx|uvx?|poetry|pdm|hatch|conda|pytest|tox|nox|ruff|mypy|black|pyright|alembic|jupyter|node
    |npm|npx|pnpm|yarn|bun|deno|tsc|eslint|jest|vitest|vite|cargo|rustc|java|javac|mvn|gradle|dotnet|ruby|rake|rails
    |rspec|php|composer|perl|rscript|julia|swift|flutter|dart|gcc|g\+\+|clang|cmake|ctest|ninja|bazel|git|gh|hg|svn
    |docker|podman|kubectl|helm|terraform|ansible|aws|gcloud|az|ssh|scp|rsync|curl|wget|bash|sh|zsh|pwsh|powershell|cmd
    |sudo|env|cd|ls|pwd|cat|grep|rg|sed|awk|jq|wc|cp|mv|rm|mkdir|chmod|tar|unzip|echo|md5sum|psql|mysql|sqlite3|pandoc
    |diff|cmp|comm|stat|du|df|ln|xargs|sha\d+sum|shasum|tree|uniq|zip|gzip|fd|ps|lsof|shellcheck|prettier
    |latexmk|xelatex|pdflatex|ffmpeg|systemctl|apt|brew|batonpass
    |go (?:build|test|run|vet|mod|fmt|generate|get|install)
    |(?:make|just|find|head|tail|sort|touch)
        (?! (?:sure|progress|it|the|an?|some|more|this|that|changes|continue|keep|do|go|finish|try
            |out|what|why|up)\b)""")
_COMMAND_SHAPE = r"`[a-z./][^`]*`|[a-z]\w*=\S* \S|[a-z][\w-]*(?: [\w:.-]+){0,3} --?[a-z]|[a-z]+(?:_\w+)+(?: |$)"
_PATH = rf"""(?x) (?<![\w/]) (?: (?:\.{{1,2}}|~)?/[\w.] | [a-z]:[\\/] | \.[a-z][\w-]+ )
    | (?<![a-z]) (?!and/or|either/or|n/a\b|w/|i/o) [a-z0-9_]{{0,60}}[a-z_][a-z0-9]{{0,9}} [/\\] (?:\w|\s|$)
    | [{HAN}]/(?:[a-z]|\s|$)
    | \w (?<!\be)(?<!\bi) \. [a-z][a-z0-9]{{0,7}} (?![a-z0-9])
    | (?<![a-z]) (?:makefile|dockerfile|readme|changelog) (?![a-z])"""

_WHOLE_PATH = rf"(?<![!-~])(?=[!-~]*[./\\])[!-~]+(?:[{HAN}]+\.[a-z]+)?|(?<= )[{HAN}]+\.[a-z]+|readme|changelog"
_CARRIES_ON = any_of("""
    继续|接着|推进|处理|跟进|完善|[按视看]情况|酌情|剩下|剩余|工作|相关|内容|文件
    |continue|proceed|keep|carry on|go on|work(?:ing)? on|progress|handle|deal with|as needed|rest|remaining""")

_UNDECIDED = any_of("""
    [未待]定(?![义位稿时])|[未待](?:授权|确定|决定|确认|拍板)(?!的?(?:访问|用户|请求))|没(?:定|确定|决定)(?![义位])|待商榷|待议|悬而未决
    |undecided|tbd|tbc|to be (?:decided|determined|confirmed)|not (?:yet |been |yet been )?(?:decided|authori[sz]ed)""")
_SETTLED_NOW = r"(?:不再是?|no longer|was|原先?|原来|之前)$"

_NEW_SESSION = any_of("""
    新的?(?:会话|对话|窗口)|[换开]一?个?(?:会话|对话)|接续|交接
    |(?:new|fresh|another|clean) (?:session|chat|conversation)s?|hand(?:ing)?[ -]?off""")
_SPENDING = (
    r"(?:(?<!auth )(?<!access )tokens?|消耗|成本|费用|花费|开销|积分|钱|costs?|money|credits?|usage|spend(?:ing)?|bill)"
)
_SAVING = any_of(rf"""
    (?:降低|减少|节省|节约|省|少花|少用)[^,.;。\n]{{0,12}}?{_SPENDING}|{_SPENDING}[^,.;。\n]{{0,6}}?(?:更[低少省]|降低|减少|下降)
    |更便宜
    |(?:sav(?:e|es|ing)|reduc(?:e|es|ing)|cut(?:s|ting)?|lower(?:s|ing)?|fewer|less)
        [ ](?:[\w%']{{1,20}} ){{0,4}}?{_SPENDING}
    |cheaper|costs? less|token savings""")
_REFERS_BACK = r"[.。] ?(?=这样|这能|这会|(?:this|that|it) (?:will|would|way|saves|reduces))"
_PER_CALL = any_of("单价|单次|单轮|每次|每轮|水位|(?:per|each|every)[ -](?:tool )?(?:call|turn|request|step)")


def is_vague(text: str) -> bool:
    """Whether the text has no word beyond those that could be said of any attempt at any task."""
    if len(text.strip()) > _LONGEST_JUDGED:
        return not tokens(text)
    respelled = respell(text)
    return not (re.search(_CODE, respelled) or tokens(re.sub(_SAYS_NOTHING, " ", respelled)))


def is_actionable(step: str) -> bool:
    """Whether the step starts with a program, or names a path and says more than to carry on with it."""
    step = respell(step.strip()[:_LONGEST_JUDGED])
    if re.match(f"{_PROGRAM}|{_COMMAND_SHAPE}", re.sub(_RUN, "", step)):
        return True
    words = re.sub(_WHOLE_PATH, " ", step)
    only_carries_on = re.search(_CARRIES_ON, words) and is_vague(re.sub(_CARRIES_ON, " ", words))
    return bool(re.search(_PATH, step)) and not only_carries_on


def is_undecided(decision: str) -> bool:
    return any(not re.search(_SETTLED_NOW, mention.lead) for mention in mentions(_UNDECIDED, respell(decision)))


def promises_savings(text: str) -> bool:
    """Whether the text promises that a new session spends less. Only the price of each call falls."""
    respelled = respell(text)
    if not re.search(_NEW_SESSION, respelled):
        return False
    prose = re.sub(_REFERS_BACK, ", ", own_words(respelled))
    return any(map(_is_promise, mentions(_SAVING, prose)))


def _is_promise(saving: Mention) -> bool:
    denied = saving.negated or re.search(r"不[会能]|未必|并不|没有", saving.phrase) or "未必" in saving.lead
    if denied or saving.after.endswith("?") or re.search(_PER_CALL, saving.clause):
        return False
    return bool(re.search(_NEW_SESSION, saving.before + saving.after))
