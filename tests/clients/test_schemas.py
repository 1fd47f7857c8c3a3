import json
import subprocess

import batonpass
from support.rig.clients import BIN

COUNT = (
    "console.log(require('js-tiktoken').getEncoding('o200k_base').encode(require('fs').readFileSync(0, 'utf8')).length)"
)


def test_the_tools_take_at_most_2500_tokens():
    with batonpass.Engine(None, store="memory") as engine:
        tools = [{"name": a.name, "description": a.description, "inputSchema": a.parameters} for a in engine.actions()]
    listing = json.dumps(tools, separators=(",", ":"), ensure_ascii=False).encode()
    tokens = int(subprocess.check_output([BIN / "node", "-e", COUNT], cwd=BIN.parents[1], input=listing))
    print(f"{len(tools)} tools, {tokens} tokens")
    assert tokens <= 2_500
