"""What the marathon says. Its cards are in `documents.cards`."""

from batonpass.engine.text import Text

TEACHING = Text(
    "Marathon: when the user asks for one, only read, then call marathon_plan and stop until they confirm. Then work "
    "batch by batch without stopping: write, run a check, call marathon_batch_done. After the last batch run the "
    "acceptance commands and call marathon_finish.",
    "长跑：用户要求长跑时，先只读不改，再调用 marathon_plan 并停下等确认。确认后按批次连续推进：修改、校验、"
    "调用 marathon_batch_done。最后一批完成后运行验收命令，再调用 marathon_finish。",
)

# Before the card is confirmed

EXPLORE = Text(
    "A marathon is being planned. Change nothing. Read what you need in at most {calls} calls, "
    "then call marathon_plan.",
    "正在规划长跑。不要做任何修改。最多用 {calls} 次调用了解情况，然后调用 marathon_plan。",
)
ASK_FOR_THE_TASK = Text(
    "The user has named no task. Unless the conversation shows one, ask for it and stop.",
    "用户还没有给出任务。除非对话里已有任务，否则请先询问，然后停下。",
)
SAY_THE_TASK = Text(
    "Say what the task is. Or say “resume the marathon” for a saved one, or “cancel”.",
    "请说明任务。也可以说“按长跑模式续跑”接着做已保存的任务，或说“取消”。",
)
MAY_CHECK = Text(
    "You may run tests, type checks and linters that write nothing.", "可以运行不写文件的测试、类型检查和静态检查。"
)
EXPLORED_ENOUGH = Text(
    "The {calls} calls for exploring are used up. Next: call marathon_plan with what you know.",
    "探索用的 {calls} 次调用已用完。下一步：按已知情况调用 marathon_plan。",
)
NO_CARD_YET = Text(
    "Nothing may change before the user has confirmed a plan. Next: call marathon_plan.",
    "用户确认方案之前不能做任何修改。下一步：调用 marathon_plan。",
)
NOT_CONFIRMED = Text(
    "The user has not confirmed the card, so nothing may change. Next: stop and wait for their reply.",
    "用户还没有确认方案卡，不能做任何修改。下一步：停下等用户回复。",
)
NOT_TAKEN_OVER = Text(
    "The marathon goes on only once its package is taken over. Next: pass the check, then call handoff_accept.",
    "接手接续包之后长跑才会继续。下一步：先通过校验，再调用 handoff_accept。",
)
IS_PAUSED = Text(
    "The marathon is paused, so nothing may change. Next: stop; the user can say “continue” or “set it aside”.",
    "长跑已暂停，不能做任何修改。下一步：停下；用户可以说“继续”或“先放一放”。",
)
UNKNOWN_UNCONFIRMED = Text(
    "Its effects are unknown, and the plan is not confirmed yet.", "它的效果未知，而方案尚未确认。"
)
UNKNOWN_IN_A_PAUSE = Text("Its effects are unknown, and the marathon is paused.", "它的效果未知，而长跑已暂停。")
AWAIT_CONFIRMATION = Text(
    "The card is with the user. Stop now, and change nothing until they confirm it.",
    "方案卡已交给用户。现在停下，用户确认前不要做任何修改。",
)
ADJUST = Text(
    "The user did not confirm the card. Change nothing. Find out what they want, then call marathon_plan again.",
    "用户没有确认方案卡。不要做任何修改。弄清用户的要求后，重新调用 marathon_plan。",
)
NEW_CARD_COMING = Text(
    "That was not taken as a yes. The agent will show a new plan; say “yes” to that one to start.",
    "这条回复没有当作确认。AI 会给出新的方案；到时说“确认”即可开始。",
)
SAY_WHAT_TO_CHANGE = Text(
    "The plan is not confirmed. Say what to change, or say “cancel”.", "方案没有确认。请说要改什么，或说“取消”。"
)
NEW_TERMS = Text(
    "The user has set new terms. Change nothing until they are on a confirmed card: call marathon_plan again, with "
    "their own words and the batches that are left.",
    "用户提出了新的要求。在它们写进方案卡并得到确认之前，不要做任何修改："
    "请重新调用 marathon_plan，写上用户的原话和剩余批次。",
)
NEW_TERMS_NEED_A_CARD = Text(
    "That changes the plan. The agent will show you the changes, and goes on when you say “yes”.",
    "这会改变方案。AI 会把改动给你看，你说“确认”后继续。",
)
OR_KEEP_THE_PLAN = Text(
    "To keep the plan that you confirmed, say “continue” now.", "想按已确认的方案做，现在说“继续”。"
)
PLAN_KEPT = Text("The work goes on under the plan that was confirmed.", "按已确认的方案继续。")
CHANGED_IN_PLANNING = Text(
    "Checks that ran during planning changed these files: {paths}", "规划期间运行的校验改动了这些文件：{paths}"
)
FAILS_ALREADY = Text(
    "These must pass for the work to finish, and fail before any change: {runs}. "
    "If the work will not mend that, ask for another check.",
    "这些校验必须通过才能完成，而它们在任何改动之前就已失败：{runs}。如果这次工作修不好它们，请要求换一个校验。",
)
STILL_PAUSED = Text("The work is still paused. Say “continue” to go on.", "工作仍处于暂停状态。说“继续”即可接着做。")
CALLED_OFF = Text("The marathon is called off.", "长跑已取消。")
RISKS_ASK_AGAIN = Text(
    "Each risky operation will ask you again. To allow them ahead, confirm and then say “approve the risky steps”.",
    "每个高风险操作都会再问你一次。若想提前放行，请先确认，再说“批准高风险操作”。",
)
ALREADY_FINISHED = Text("Already finished, and not run again: {batches}", "已完成、不会重做：{batches}")
THEN_BATON = Text("the work is saved, and a new session goes on with it by itself", "保存进度，并自动在新会话里继续")
THEN_SHEET = Text(
    "the work is saved and stops; you go on with it in a new session", "保存进度并停下，由你在新会话里续跑"
)
THEN_GO_ON = Text(
    "the work is saved and goes on here; you may move it to a new session",
    "保存进度并在本会话继续，你也可以换新会话续跑",
)

BAD_CARD = Text(
    "{faults} Next: correct that and call marathon_plan again.", "{faults}下一步：改正后重新调用 marathon_plan。"
)
BLANK_FIELD = Text("{field} is empty.", "{field} 是空的。")
TOO_MANY_BATCHES = Text(
    "There are {count} batches and the limit is {most}: split the task into two marathons, and plan the first.",
    "共 {count} 个批次，上限是 {most}：请把任务拆成两次长跑，先规划第一次。",
)
CANNOT_FAIL = Text(
    "`{command}` succeeds whatever the files hold, so it checks nothing. Give a command whose exit status is the "
    "answer, with no `| tail` or `|| true` after it.",
    "`{command}` 无论文件内容如何都会成功，起不到校验作用。请给出以退出状态为结论的命令，"
    "后面不要接 `| tail` 或 `|| true`。",
)
BAD_LIMIT = Text("limits.{field} must be at least 1.", "limits.{field} 至少为 1。")
WIDER_SCOPE = Text(
    "The user's scope is {given}, which leaves out {extra}; only they can widen it.",
    "用户指定的范围是 {given}，不包括 {extra}；只有用户能扩大范围。",
)
DROPPED = Text("{field} must keep the user's own words: {items}.", "{field} 必须保留用户的原话：{items}。")
NOT_THE_USERS_COMMAND = Text(
    "The user's acceptance is `{command}`, so an item must have that as its command, and no narrower one.",
    "用户指定的验收是 `{command}`，必须有一项以它为命令，不能缩小范围。",
)
OTHER_LINE = Text(
    "This marathon is on the line “{line}”. Next: call marathon_plan again without line.",
    "这次长跑在工作线“{line}”上。下一步：去掉 line 参数后重新调用 marathon_plan。",
)

# Writes and risks

OUT_OF_SCOPE = Text(
    "It changes {paths}, outside the agreed scope ({scope}).", "它会改动 {paths}，超出了约定的范围（{scope}）。"
)
YES_WIDENS = Text(
    "A yes also adds {paths} to the scope, for the rest of this marathon, unless you type “just this once”.",
    "确认后，{paths} 还会加入本次长跑的范围，除非你输入“只此一次”。",
)
CONSTRAINED = Text(
    "The card forbids this: {constraint}. Next: find a way without it, or call ask_user.",
    "方案卡禁止这样做：{constraint}。下一步：换一种不触及它的做法，或调用 ask_user。",
)
FORMATTER_CONSTRAINED = Text(
    "It can change files in {path}, and the card says: {constraint}. Next: give it only the files that you changed.",
    "它可能改动 {path} 里的文件，而方案卡规定：{constraint}。下一步：只对你改过的文件运行它。",
)
FORMATTED_OUTSIDE = Text(
    "That also changed files outside the scope: {paths}. What stays changed is listed in the summary. "
    "Next: restore them from the workspace's root, which needs no approval: `{command}`",
    "这次运行还改动了范围之外的文件：{paths}。没有还原的会列在总结里。"
    "下一步：在工作区根目录还原它们，无需批准：`{command}`",
)
RISKY = Text("It is high-risk: {risks}.", "这是高风险操作：{risks}。")
FORBIDDEN = Text(
    "This is beyond asking ({risks}), and no approval lets it through. Next: do without it, or call ask_user.",
    "这超出了可以批准的范围（{risks}），任何批准都不能放行。下一步：不用它继续，或调用 ask_user。",
)
HAZARDS = {
    "delete": Text("it deletes files", "删除文件"),
    "revert": Text("it throws away changes", "丢弃已有改动"),
    "move": Text("it moves a config or database file", "移动配置或数据库文件"),
    "git": Text("it publishes or rewrites git history", "推送或改写 git 历史"),
    "global": Text("it changes global settings", "修改全局配置"),
    "bulk": Text("it edits many files at the root or outside the scope", "在根目录或范围之外批量修改"),
    "disk": Text("it overwrites a disk", "覆盖磁盘"),
    "publish": Text("it publishes", "对外发布"),
    "deploy": Text("it deploys", "部署上线"),
    "merge": Text("it merges a pull request", "合并拉取请求"),
    "data": Text("it drops or overwrites data", "删除或覆盖数据"),
    "destroy": Text("it destroys infrastructure", "销毁基础设施"),
    "remote": Text("it changes something on a remote service", "改动远程服务上的内容"),
    "worktree": Text("it discards a git worktree", "丢弃一个 git worktree"),
    "stray": Text("it changes the main checkout from a worktree", "从 worktree 改动主检出目录"),
    "guard": Text("it changes batonpass's policy or hooks", "修改 batonpass 的策略或钩子"),
}
ON_THE_CARD = Text("the card lists it as such", "方案卡把它列为高风险")
DECLARED_HAZARD = Text("the tool is known to be dangerous", "该工具被标为危险")
RISKS_APPROVED = Text("Approved, once each: {commands}", "已批准，每条一次：{commands}")

# Batches

BATCH_LIMIT = Text(
    "The {calls} calls of this batch are used up. Next: call {action}; if it is not ready, call ask_user for more.",
    "本批次的 {calls} 次调用已用完。下一步：调用 {action}；若还没做完，调用 ask_user 申请更多。",
)
BATCH_BRIEF = Text("Deliverable: {deliverable}. Check: {check}.", "产出：{deliverable}。校验：{check}。")
ANY_CHECK = Text(
    "a test, a build, a linter or a run of the program; for documents, reading them back",
    "测试、构建、静态检查或运行程序；文档则读回核对",
)
VERIFY = Text(
    "All batches are finished. Run each acceptance command ({commands}), then call marathon_finish.",
    "所有批次已完成。运行每条验收命令（{commands}），然后调用 marathon_finish。",
)
VERIFIED = Text(
    "All batches are finished, and no acceptance command is left to run. Call marathon_finish.",
    "所有批次已完成，也没有待运行的验收命令。请调用 marathon_finish。",
)
NO_EVIDENCE = Text(
    "{faults} Next: mend that and call marathon_batch_done again, or call ask_user.",
    "{faults}下一步：处理后重新调用 marathon_batch_done，或调用 ask_user。",
)
MISSING = Text("These artifacts do not exist or cannot be read: {paths}.", "这些产出不存在或无法读取：{paths}。")
UNDELIVERED = Text("The card promises {paths}, which does not exist.", "方案卡承诺的 {paths} 不存在。")
CODE_UNCHECKED = Text(
    "This batch changed code, so a test, a build, a linter or a run of one of the workspace's programs must pass "
    "after its last change.",
    "本批次改了代码，最后一次改动之后必须有测试、构建、静态检查或工作区内的程序运行通过。",
)
UNREAD = Text(
    "Nothing has checked this batch: run a check, or read back {paths}.",
    "本批次还没有校验：请运行校验，或读回 {paths}。",
)
CHECK_NOT_PASSED = Text(
    "The batch's check, `{check}`, must pass after its last change. {cause}",
    "最后一次改动之后，本批次的校验 `{check}` 必须通过。{cause}",
)
NEVER_RAN = Text("It has not been run.", "它还没有运行过。")
STILL_RUNNING = Text(
    "`{command}` has no result yet: wait for its end, and have your client show you its status.",
    "`{command}` 还没有结果：请等它结束，并让客户端显示它的状态。",
)
STALE = Text(
    "`{command}` passed, but it started before the last change had ended, or in an earlier batch: run it again.",
    "`{command}` 通过了，但它是在最后一次改动结束之前或更早的批次里开始的：请再运行一次。",
)
STARTED_EARLY = Text(
    "`{command}` started before the last change had ended, so its result will not count: run it again.",
    "`{command}` 在最后一次改动结束之前就开始了，所以它的结果不算数：请再运行一次。",
)
OVERTAKEN = Text(
    "`{command}` passed, but the same call also changed files: run a check after that.",
    "`{command}` 通过了，但同一次调用还改了文件：请在那之后再运行校验。",
)
NARROWED = Text(
    "`{command}` passed, but its arguments may leave something out: run the command as the card has it.",
    "`{command}` 通过了，但它的参数可能漏掉一部分：请按方案卡上的命令运行。",
)
ELSEWHERE = Text(
    "`{command}` passed, but in another folder: run the command as the card has it, from the workspace's root.",
    "`{command}` 通过了，但那是在另一个目录：请在工作区根目录按方案卡上的命令运行。",
)
OUTCOMES = {
    "failed": Text("`{command}` failed.", "`{command}` 失败了。"),
    "nothing": Text(
        "`{command}` ran no test: it found none, or skipped them all.",
        "`{command}` 没有运行任何测试：没找到，或全部跳过了。",
    ),
}
DOUBTS = {
    "status": Text(
        "The exit status of `{command}` could not be read, so it is no pass. "
        "Run it in the foreground to its end, if that was not done.",
        "读不到 `{command}` 的退出状态，所以不算通过。如果还没有在前台运行到结束，请这样运行一次。",
    ),
    "filter": Text(
        "A filter or a redirection may have hidden part of what `{command}` said, so it is no pass. "
        "Run it with nothing after it.",
        "过滤或重定向可能遮住了 `{command}` 的部分输出，所以不算通过。请单独运行它，后面不接任何东西。",
    ),
    "summary": Text(
        "The exit status was not that of `{command}`, and its output has no closing summary, so it is no pass. "
        "Run it with no pipe, `;` or `||` after it.",
        "退出状态不是 `{command}` 自己的，输出里也没有结尾的汇总，所以不算通过。请运行它，后面不接管道、`;` 或 `||`。",
    ),
    "mixed": Text(
        "Another part of the call could have printed the summary of `{command}`, so it is no pass. Run it by itself.",
        "`{command}` 的汇总也可能是同一次调用里别的部分打印的，所以不算通过。请单独运行它。",
    ),
}
BREACHED = Text(
    "{paths} changed, although the card says: {constraints}. A script or a person did that. "
    "A yes goes on with the files as they are.",
    "{paths} 有变动，而方案卡规定：{constraints}。这是脚本或人工改的。确认则保持现状继续。",
)
STILL_FAILING = Text(
    "These failed since the last write; make them pass, or give the reason in failing: {commands}.",
    "最后一次修改之后这些命令失败了；让它们通过，或在 failing 里写明原因：{commands}。",
)
NOT_NOW = Text(
    "{action} does not apply: the marathon is {state}. Next: {step}.",
    "{action} 现在不适用：长跑状态是 {state}。下一步：{step}。",
)
MOVED_ON = Text(
    "Another session has taken the line “{line}” over. Next: stop.", "工作线“{line}”已由另一个会话接手。下一步：停下。"
)
STEP_BATCH = Text(
    "finish the open batch (B{number} {summary}) and call marathon_batch_done",
    "完成尚未结束的批次（B{number} {summary}）并调用 marathon_batch_done",
)
STEP_FINISH = Text("call marathon_finish", "调用 marathon_finish")
STEP_PLAN = Text("to start one, call marathon_plan", "要开始长跑，请调用 marathon_plan")
STEP_WAIT = Text("stop and wait for the user", "停下等用户")
KEEP_GOING = Text(
    "The marathon is not finished: {left}. Next: go on until marathon_finish passes, or call ask_user if you "
    "need the user.",
    "长跑还没有完成：{left}。下一步：继续做，直到 marathon_finish 通过；需要用户时调用 ask_user。",
)
ONLY_GATES_LEFT = Text("the acceptance checks and the final summary", "验收校验和最后的总结")

# Pressure

COMPACTED = Text("The context is filling up; rely on the summary from here on.", "上下文渐满；之后以摘要为准。")
SPENT = Text(
    "The context is spent. The work is saved for a new session: change nothing more, and stop.",
    "上下文已用尽。进度已保存，留给新会话：不要再做改动，然后停下。",
)
SPENT_BUT_ON = Text("The context is nearly full. The work is saved; go on.", "上下文接近上限。进度已保存；继续工作。")
HANDED_OFF = Text(
    "The marathon has been handed off. Next: stop; the user can say “continue” to go on here.",
    "长跑已交接。下一步：停下；用户可以说“继续”在本会话接着做。",
)
FIRST_STEP = Text(
    "{deliverable} (B{number}: {summary}; see {archive})", "{deliverable}（B{number}：{summary}；见 {archive}）"
)

# The end

GATES_FAILED = Text(
    "{faults} Next: mend that and call marathon_finish again (what no command shows goes in evidence), or call "
    "ask_user.",
    "{faults}下一步：处理后重新调用 marathon_finish（命令证明不了的写在 evidence 里），或调用 ask_user。",
)
IF_IT_CANNOT_PASS = Text(
    "If an acceptance command fails as the card has it, and you cannot mend that within the card, there are two ways "
    "on. Call marathon_finish with the reason in unmet: the user is then asked whether to finish with it failing. "
    "Or call marathon_plan with another acceptance command, for the user to confirm. An answer to ask_user waives "
    "nothing.",
    "如果验收命令按方案卡原样运行后失败，而你在方案范围内修不好，有两条路：调用 marathon_finish 并在 unmet 里写明原因，"
    "届时会询问用户是否带着这项失败结束；或调用 marathon_plan 换一条验收命令，由用户确认。"
    "用户对 ask_user 的回答不能免除验收。",
)
FINISH_FAILING = Text(
    "Acceptance is not met: {failures}. The agent gives this reason in unmet: {words}. "
    "A yes ends the marathon and reports that as not passed; a no keeps it open.",
    "验收没有通过：{failures}。AI 在 unmet 里给出的原因：{words}。确认则结束长跑，并如实记为未通过；不同意则长跑继续。",
)
COMMAND_FAILS = Text("`{command}` fails ({run})", "`{command}` 失败（{run}）")
GATE_ARTIFACTS = Text(
    "Artifacts: {paths} cannot be read (if that is intended, a new card drops them).",
    "产出：{paths} 无法读取（如果是有意的，新的方案卡会把它们去掉）。",
)
GATE_ACCEPTANCE = Text(
    "Acceptance: `{command}` must pass after the last change. {cause}",
    "验收：最后一次改动之后 `{command}` 必须通过。{cause}",
)
GATE_CLAIMS = Text("Acceptance: there is no evidence for {items}.", "验收：这些项还没有证据：{items}。")
GATE_EVIDENCE = Text("Evidence: there is none on record.", "证据：还没有任何记录。")
GATE_SCOPE = Text(
    "Scope: these changed outside it since the card was confirmed: {paths}. They may not be the agent's work, "
    "so they are to stay as they are.",
    "范围：确认方案后，范围之外的这些文件有变动：{paths}。它们未必是 AI 改的，所以应保持原样。",
)
STRAYS_ACCEPTED = Text("changes outside the scope, accepted: {paths}", "范围之外的变动，已接受：{paths}")
SCOPE_UNSURVEYED = Text(
    "the files could not be compared, so what scripts changed was not held to the scope or the constraints, "
    "and changes to tests were not read",
    "无法比较文件内容，所以脚本的改动没有按范围和约束检查，测试的改动也没有查看",
)
CONSTRAINTS_UNCOMPARED = Text(
    "ignored files and submodules in {paths} could not be compared", "{paths} 里被忽略的文件和子模块无法比较"
)
IGNORED_UNCOMPARED = Text(
    "outside the scope, files that git ignores and files inside submodules were compared only where a constraint "
    "names them",
    "范围之外，git 忽略的文件和子模块内的文件只比较了约束里写明的那些",
)
FINISHED_ELSEWHERE = Text(
    "{batches} came from the archive as finished; their checks were not seen here",
    "{batches} 在存档里已标为完成；这里没有看到它们的校验",
)
LOOK_TESTS = {
    "skipped": Text("{path}: tests newly skipped: {tests}", "{path}：新跳过的测试：{tests}"),
    "deleted": Text("{path}: tests deleted: {tests}", "{path}：删掉的测试：{tests}"),
    "stripped": Text("{path}: tests that lost assertions: {tests}", "{path}：断言变少的测试：{tests}"),
}
WHOLE_FILE = Text("the whole file", "整个文件")
LOOK_DEFINITIONS = Text(
    "a script or configuration behind the checks changed: {paths}", "校验所依据的脚本或配置有改动：{paths}"
)
LOOK_UNREAD = Text(
    "tests or their configuration changed, and could not be compared: {paths}",
    "测试或其配置有改动，但无法比较：{paths}",
)
LOOK_WAIVED = Text("a failure was waived: {run}; the agent says {reason}", "有一项失败被放行：{run}；AI 自述：{reason}")
LOOK_FAILED = Text("a check failed when it last ran: {run}", "有一项校验最后一次运行时失败：{run}")
LOOK_FEWER = Text(
    "fewer tests than before: {command} ran {now}, and earlier {before}",
    "测试比之前少：{command} 运行了 {now} 个，之前是 {before} 个",
)
LOOK_UNANSWERED = Text("still waiting for your answer: {questions}", "还在等你回复：{questions}")
NO_LONGER_ASKED = Text(
    "The work is finished without these calls, so the user is no longer asked about them: {calls}. "
    "Tell the user if that leaves something undone.",
    "工作已在没有这些调用的情况下完成，不再就它们询问用户：{calls}。如果因此有事没做，请告诉用户。",
)
LOOK_NEVER_RUN = Text(
    "code changed, but no test, build, linter or run of it was seen to pass",
    "代码有改动，但没有看到任何测试、构建、静态检查或运行通过",
)
LOOK_BREACHES = Text("files changed against a constraint: {paths}", "违反约束而变动的文件：{paths}")
LOOK_FORMATTED = Text("a formatter changed files outside the scope: {paths}", "格式化工具改动了范围之外的文件：{paths}")
LOOK_DROPPED = Text("batches dropped from the confirmed plan: {batches}", "从已确认方案中去掉的批次：{batches}")
LOOK_IDLE = Text("batches that changed nothing: {batches}", "没有任何改动的批次：{batches}")

PAUSED = Text(
    "The marathon is paused and saved. Say “continue” here, or “{phrase}” in a new session.",
    "长跑已暂停并存档。在这里说“继续”，或在新会话里说“{phrase}”。",
)
PAUSED_BECAUSE = Text(
    "{why} The work is saved and paused. Say “continue” in its session, or “{phrase}” in a new one.",
    "{why}工作已存档并暂停。在原会话里说“继续”，或在新会话里说“{phrase}”。",
)
BUDGET = Text("{limits} (used so far: {used})", "{limits}（已用：{used}）")
OUT_OF_BUDGET = Text(
    "The task has reached its limit of {budget}. Going on grants as much again.",
    "任务已达到上限：{budget}。继续则再给同样多的额度。",
)
STALLED = Text(
    "The agent has used up its context {count} times in a row without changing a file.",
    "AI 连续 {count} 次用完上下文，却没有改动任何文件。",
)
NO_NEED_TO_ASK = Text(
    "The user confirmed the whole plan, so that they need not be asked this. Next: go on with it.",
    "用户已经确认了整个方案，不需要再问是否继续。下一步：继续做。",
)
SCRATCH = Text(
    "If it is only a scratch file, put it in {folder}, which needs no approval.",
    "如果只是临时文件，请放到 {folder}，那里不需要批准。",
)
LOCKED_OUT = Text("The marathon cannot go on while {holder}.", "{holder}，长跑暂时无法继续。")
TERMINATED = Text("The marathon is terminated. Finished: {batches}.", "长跑已终止。已完成：{batches}。")
SAYS_UNMET = Text("The agent says that it did not achieve this: {words}", "AI 自述没有做到：{words}")
NOT_PASSED = Text("Gates not passed: {gates}", "未通过的质量闸门：{gates}")
ROLLED_BACK = Text(
    "Rolled back: {paths}. What was replaced is kept in {folder}.", "已回滚：{paths}。被替换的内容保留在 {folder}。"
)
NOT_ROLLED_BACK = Text(
    "Not rolled back, being committed, changed by others or not saved: {paths}.",
    "以下内容已提交、被别人改过或没有保存原样，未回滚：{paths}。",
)
SCRIPTS_NOT_ROLLED_BACK = Text("Whatever scripts changed is not rolled back.", "脚本造成的改动不会回滚。")

# Archives

UNREADABLE = Text("An archive cannot be read, and is left as it is: {error}", "有一份存档无法读取，已保持原样：{error}")
EDITED = Text(
    "{path} was changed from outside, and now asks less than you confirmed.",
    "{path} 被外部改动过，现在的要求比你确认的宽松。",
)
WHICH = Text(
    "Several marathons can be resumed. Reply with a number:\n{options}", "有多个长跑可以续跑，请回复序号：\n{options}"
)
OPTION = Text("{number}. {goal} ({finished}/{total}, {path})", "{number}. {goal}（{finished}/{total}，{path}）")
NO_ARCHIVE = Text("There is no saved marathon, so a new one is planned.", "没有找到长跑存档，按新任务处理。")
