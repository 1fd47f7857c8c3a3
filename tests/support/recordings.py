"""Builds recorded runs for the tests of `check`."""

import json
from datetime import UTC, datetime, timedelta

from batonpass.harness.check import check_run

CARD = """---方案卡---
目标：导出发票
范围：src/ [推断]
约束：无
验收：测试通过
优先级：稳健
停止条件：测试全部通过
批次计划（最多 8 个）：
B1 写导出 → 产出 src/export.py
B2 写测试 → 产出 src/test_export.py
⚠️ 高风险操作：删除 src/old.py
请确认执行
---方案卡结束---"""
TRACE = "Traceback (most recent call last):\n  File \"a.py\", line 3, in load\nKeyError: 'doi'"


class Run:
    """Each method adds events and returns the run. With `minute`, the events have times from then on."""

    def __init__(self, session="s", workspace="", minute=None):
        self.events, self.session, self.calls = [], session, 0
        self.now = None if minute is None else datetime(2026, 3, 2, 9, tzinfo=UTC) + timedelta(minutes=minute)
        self.add("session_start", **({"workspace": workspace} if workspace else {}))

    def add(self, type, **fields):
        if self.now:
            self.now += timedelta(seconds=1)
            fields["at"] = self.now.isoformat()
        self.events.append({"type": type, "session": self.session, **fields})
        return self

    def user(self, text):
        return self.add("user_message", text=text)

    def say(self, text):
        return self.add("agent_message", text=text)

    def stop(self, text=""):
        return self.add("stop", text=text)

    def act(self, name, **args):
        return self.add("action", name=name, args=args)

    def call(self, kind, result=None, **fields):
        self.calls += 1
        self.add("tool_call", call=f"c{self.calls}", kind=kind, **fields)
        return self.add("tool_result", call=f"c{self.calls}", **{"ok": True, "output": "", **(result or {})})

    def shell(self, command, **result):
        return self.call("shell", result, command=command)

    def fail(self, command="python a.py", times=1):
        for _ in range(times):
            self.shell(command, ok=False, output=TRACE)
        return self

    def write(self, path, content="x = 1\n", **result):
        return self.call("write", result, path=path, content=content)

    def tool(self, name, given, **result):
        return self.call("other", result, name=name, input=given)

    def marathon(self, card=CARD):
        return self.user("按长跑模式做：导出发票").stop(card).user("确认")

    def save(self, path):
        return save_lines(path, self.events)

    def check(self, profile=None, policy=None):
        return check_run(self.events, profile=profile, policy=policy)

    def faults(self, profile=None, policy=None):
        return faults_of(self.check(profile, policy))


def faults_of(report):
    return [(finding.rule, finding.verdict) for finding in report.findings if finding.verdict != "note"]


def save_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return path
