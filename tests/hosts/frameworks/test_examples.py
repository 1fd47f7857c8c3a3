"""Each example prints what its docstring promises. That of the Claude Agent SDK is in clients/."""

import subprocess
import sys
from pathlib import Path

import pytest

from support.frameworks import require

EXAMPLES = Path(__file__).parents[3] / "examples"
MARATHON = "deny: write hello.txt (marathon.unconfirmed)\ndeny: stop (marathon.early-stop)\nmarathon: done\n"
BY_BUTTON = """marathon_batch_done: deny
write: run
shell: run
write: not run
shell: run
marathon_batch_done: allow
marathon_finish: allow
in the sandbox: /testbed/site/hello.txt
"""


@pytest.mark.parametrize(
    ("example", "adapter", "ending"),
    [
        ("langchain_agent", "langchain", MARATHON),
        ("openai_agents_agent", "openai_agents", MARATHON),
        ("pydantic_ai_agent", "pydantic_ai", MARATHON),
        ("plain_loop", "plain", MARATHON),
        ("async_server", "plain", "45 finished\n5 blocked by reset.repeated-failure\nentries kept of user0: 0\n"),
        ("remote_sandbox", "plain", BY_BUTTON),
        ("custom_machine", "plain", "deny [testing.first] Untested changes: 1. Next: run pytest.\nallow tested\n"),
    ],
    ids=lambda value: value if "\n" not in value else "",
)
def test_example(example, adapter, ending, tmp_path):
    require(adapter)
    printed = subprocess.check_output([sys.executable, EXAMPLES / f"{example}.py"], cwd=tmp_path, encoding="utf-8")
    assert printed.endswith(ending)
    assert list(tmp_path.iterdir()) == []
