"""What an agent that follows the protocols as a prompt prints and writes."""

from pathlib import Path

from batonpass.engine.text import md5
from support.recordings import Run

EXAMPLES = Path(__file__).parents[2] / "examples/runs"
POLICY = EXAMPLES / "policy.toml"
REPORT = "已完成：导出写好了\n证据：3 passed\n下一步：B2 写测试 → src/test_export.py"
GOAL = "把照片都缩到 1600 像素"
PACKAGE = f"""## 接续点 · photos · 2026-03-02 09:00
- 来源会话：a  |  结束原因：上下文将满
- 原目标：{GOAL}
- 基线：HEAD=4f2a9c1
- 产物：resize.py
- 校验命令：wc -l done.txt → 期望输出：120
- 未完成：①2025 目录
- 下一步：python resize.py 2025
- 关键决定：无
- 回滚点：HEAD
- ⛔ 不要重做：①python resize.py 2024
"""
PROMPT = f"读 notes/handoff.md，md5 {md5(PACKAGE.encode())}，先跑校验命令。"
ARCHIVE = {
    "task_goal": "导出发票",
    "checkpoint_time": "2026-03-02 09:00",
    "scope": ["src"],
    "constraints": [],
    "acceptance": ["测试通过"],
    "priority": "稳健",
    "stop_condition": "测试通过",
    "completed_batches": ["B1"],
    "current_batch": {"id": "B2", "status": "in_progress", "summary": "写测试"},
    "remaining_batches": [],
    "artifacts": [],
    "resume_command": "按长跑模式续跑",
}


def first_batch():
    return Run().marathon().say("[执行 B1：写导出]").write("src/export.py").shell("pytest")


def scheduling(run=None, prompt=PROMPT, **more):
    run = run or Run("a").user(GOAL).user("请自动接续").write("notes/handoff.md", PACKAGE)
    return run.tool("scheduler", {"mode": "create", "prompt": prompt, **more})
