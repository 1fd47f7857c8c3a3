"""A program that stands in for `claude -p`. Each start plays the next turn of the script in the folder above it."""

import json
import os
import re
import sys
import time
from pathlib import Path


def main():
    project, prompt = Path.cwd(), sys.stdin.buffer.read().decode()
    starts = project.parent / "starts.jsonl"
    with starts.open("a") as file:
        print(json.dumps({"arguments": sys.argv[1:], "prompt": prompt, "pid": os.getpid()}), file=file)
    steps = json.loads((project.parent / "script.json").read_text())[len(starts.read_text().splitlines()) - 1]
    if steps and steps[0][0] == "exit":
        leave(*steps[0][1:])

    from batonpass.hosts.hooks.bridge import Bridge
    from support.hooks import Claude

    named = {"--session-id", "--resume"} & set(sys.argv)
    client = Claude(Bridge(), project, sys.argv[-1] if named else f"pid-{os.getpid()}")
    client.start("resume" if "--resume" in sys.argv else "startup")
    briefing = client.prompt(prompt).to_agent
    for name, *arguments in steps:
        match name:
            case "act":
                client.act(arguments[0], **arguments[1])
            case "shell":
                client.run(*arguments)
            case "batch":
                batch(client, *arguments)
            case "boot":
                check = re.search(r"cat '?(\.marathon-.*?\.json)'?", briefing)
                client.run(check[0], (project / check[1]).read_text("utf-8"))
                client.act("handoff_accept", restatement="The other parts are left.")
            case "stop":
                client.stop(*arguments)
            case "call":
                client.propose(*arguments)
            case "hang":
                (project.parent / "hanging").touch()
                time.sleep(*arguments or [60])
            case "exit":
                leave(*arguments)
    client.stop("That is all I have to say.")
    client.hook("SessionEnd", reason="other")


def batch(client, path):
    if client.write(path).verdict == "pass":
        (client.project / path).write_text("x")
        client.finish()
    client.run(f"cat {path}", "x")
    client.act("marathon_batch_done", done=f"Wrote {path}", evidence="cat shows it", artifacts=[path])


def leave(code, words=""):
    print(words, file=sys.stderr)
    sys.exit(code)


if __name__ == "__main__":
    main()
