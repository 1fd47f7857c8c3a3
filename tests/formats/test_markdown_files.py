"""Packages and PROGRESS files as people write and save them."""

import re
from datetime import date

import pytest
from attrs import evolve

from batonpass.engine.errors import InputError
from batonpass.formats.markdown import MAX_LINES
from batonpass.formats.package import (
    Check,
    EntryFile,
    entry_name,
    parse_entry,
    parse_package,
    render_entry,
    render_package,
)
from batonpass.formats.progress import Excluded, parse_progress, render_progress
from batonpass.formats.times import to_the_minute

HABITS = {
    "stars": (r"^- ", "* "),
    "dots": (r"^- ", "•"),
    "numbers": (r"^- ", "1. "),
    "no bullets": (r"^- ", ""),
    "indented": (r"^(?=.)", "  "),
    "top headings": (r"^## ", "# "),
    "deep headings": (r"^## ", "####"),
    "bold headings": (r"^## (.*)", r"**\1**"),
    "underlined headings": (r"^## (.*)", r"\1\n-----"),
    "numbered headings": (r"^## ", "## 1. "),
    "full-width colons": (r"^([^:\n\[]*): ", r"\1："),
    "bold labels": (r"^- ([^:\n\[]*):", r"- **\1**:"),
    "bold labels and colons": (r"^- ([^:\n\[]*):", r"- **\1:**"),
    "title": (r"\A", "# Notes\n\nWritten on Saturday.\n\n"),
    "text below": (r"\Z", "\n# Other things\n\nLunch: noodles\n"),
    "fenced": (r"(?s)\A(.*)\Z", r"```md\n\1```\n"),
    "no-break spaces": (" ", "\xa0"),
    "blank lines": (r"\n", "\n\n"),
    "trailing spaces": (r"\n", "  \r\n"),
}


@pytest.mark.parametrize("habit", HABITS.values(), ids=HABITS)
def test_habits_change_nothing(package, progress, language, habit):
    def saved(text):
        return re.sub(*habit, text, flags=re.MULTILINE)

    assert parse_package(saved(render_package(package, language)), "a") == package
    assert parse_progress(saved(render_progress(progress, language)), "a") == progress


def test_package_layout(package):
    assert render_package(package, "zh").splitlines() == [
        "## 接续点 · orders · 2026-03-14 09:30",
        "- 来源会话: s1  |  结束原因: 用户要求",
        "- 原目标: 迁移订单表",
        "- 基线: HEAD=1a2b3c4  |  远端 main=1a2b3c4  |  域锁=无",
        "- 产物: db/new.sql | db/订单 副本.sql",
        "- 校验命令: cat db/*.sql | grep -c TABLE  →  期望输出: 2",
        "- 未完成: ①搬数据 ②切换",
        "- 下一步: 第 1 个动作 = python copy.py --all （之后 ②pytest -q）",
        "- 关键决定: ①保留旧表，因为报表还在用",
        "- 回滚点: git tag before-move",
        "- ⛔ 不要重做: 无",
    ]


def test_a_package_written_by_hand():
    package = parse_package(
        """### 接续点 · 订单 · 2026年3月14日 下午2:05
- 原目标：迁移订单表
- 产物："C:\\temp\\new.sql"、`db/a,b.sql`        ← 逐一确认
- 校验命令：
  ```sh
  # count them
  ls db | wc -l
  ```
  - 期望输出：`2`
- 未完成：
  1. 搬数据
  2. 目标：切换
- 下一步：1. `make copy` 2. 看日志
- 不要重做：建表；`make a; make b`
- 补充：没有别的了
""",
        "a",
    )
    assert (package.line, package.time) == ("订单", "2026-03-14 14:05")
    assert package.artifacts == ("C:\\temp\\new.sql", "db/a,b.sql")
    assert package.check == Check("# count them\nls db | wc -l", "2")
    assert (package.unfinished, package.next) == (("搬数据", "目标：切换"), ("make copy", "看日志"))
    assert package.do_not_redo == ("建表", "make a; make b")


def test_the_last_block_of_a_line_rules(package):
    newer, other = evolve(package, goal="迁移全部表"), evolve(package, line="docs")
    log = "\n今天的记录\n\n".join(render_package(block, "zh") for block in (package, newer, other))
    assert (parse_package(log, "a"), parse_package(log, "a", line="orders")) == (other, newer)
    with pytest.raises(InputError, match="接续点 · billing"):
        parse_package(log, "a", line="billing")


def test_more_items_than_there_are_circled_numbers(package):
    package = evolve(package, unfinished=tuple(f"table {n}" for n in range(60)))
    assert parse_package(render_package(package, "en"), "a") == package


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("- 产物", "- 东西", 'line 1: the package lacks "产物"'),
        ("- 回滚点", "- 下一步", "line 10: .* first is on line 8"),
    ],
)
def test_a_damaged_package_names_the_line(package, old, new, cause):
    with pytest.raises(InputError, match=f"^a.md: {cause}"):
        parse_package(render_package(package, "zh").replace(old, new), "a.md")


def test_entry(package):
    text = render_entry(package, "notes/orders.md", "zh")
    assert "⏭️ 本线下一项: python copy.py --all" in text and "本口径截至 2026-03-14 09:30" in text
    typed = "* **接续包**：`notes/orders.md`\n\n> 本口径截至：2026/3/14 9:30。"
    assert parse_entry(typed, "a") == EntryFile("notes/orders.md", package.time)
    assert entry_name("a/b", date(2026, 3, 14), "zh") == "接续入口_a_b_2026-03-14.md"
    assert entry_name("orders", package.time, "en") == "handoff-entry_orders_2026-03-14.md"
    with pytest.raises(InputError, match="本口径截至"):
        parse_entry("- 接续包: a.md", "a")


def test_progress_layout(progress):
    text = render_progress(evolve(progress, task="2.10"), "zh")
    assert text.startswith('---\ntask-id: "2.10"\nchange-id: orders\ntimestamp: 2026-03-14T09:30:00+08:00\n')
    assert re.findall(r"^## (.*)", text, re.MULTILINE) == ["目标", "已排除方案", "当前假设", "下一动作", "反重复契约"]
    assert "\n- [加大超时] 尝试于 09:10，失败原因：TimeoutError: lock\n" in text


def test_progress_written_by_hand():
    progress = parse_progress(
        """---
task-id: '2.1'  # from the plan
timestamp: 2026/3/14 9:30
failure-count: 4 次
---
## 一、目标
- 让迁移跑完
## 已排除方案（4 条）
试过这些：
1. [方案 A: 加大超时] 尝试于 9:10, 失败原因: 仍然
   超时
2. **分批提交**
   - 失败原因：死锁
3. 换驱动：装不上
4. [重启] 没有变化
## 当前假设
锁被占着。
目标：找到占锁的人
## 下一动作
```sh
# 目标
psql -f locks.sql
```
""",
        "a",
    )
    assert (progress.task, progress.timestamp, progress.failure_count) == ("2.1", "2026-03-14T09:30:00", 4)
    assert progress.excluded == (
        Excluded("方案 A: 加大超时", "仍然 超时", "9:10"),
        Excluded("分批提交", "死锁"),
        Excluded("换驱动", "装不上"),
        Excluded("重启", "没有变化"),
    )
    assert (progress.goal, progress.hypothesis) == ("让迁移跑完", "锁被占着。\n目标：找到占锁的人")
    assert progress.next_action == "```sh\n# 目标\npsql -f locks.sql\n```"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("## 当前假设", "## 想法", '"当前假设" .* is missing'),
        ("## 下一动作", "## 目标", "line 22: a second section"),
        ("count: 2", "count: two", "line 6: failure-count"),
        ("2026-03-14T09:30:00+08:00", "03/04/2026", "line 4: the timestamp '03/04/2026' is unclear"),
        ("- [加大超时]", "| 加大超时 |", "line 15: a table"),
    ],
)
def test_a_damaged_progress_file_names_the_line(progress, old, new, cause):
    with pytest.raises(InputError, match=f"^a.md: .*{cause}"):
        parse_progress(render_progress(progress, "zh").replace(old, new), "a.md")


def test_line_limit():
    with pytest.raises(InputError, match="limit of 200,000 lines"):
        parse_progress("\n" * (MAX_LINES + 1), "a")


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-14T21:05:00+08:00",
        "2026.3.14 21:05",
        "２０２６年３月１４日（周六）21点05分",
        "14/03/2026 21:05",
        "3/14/2026 9:05 PM",
        "March 14, 2026 at 9:05pm CST",
    ],
)
def test_date_spellings(written):
    assert to_the_minute(written) == "2026-03-14 21:05"


@pytest.mark.parametrize("written", ["03/04/2026 21:05", "21:05", "March 14", "yesterday"])
def test_an_unclear_date_is_not_guessed(written):
    assert to_the_minute(written) == written
