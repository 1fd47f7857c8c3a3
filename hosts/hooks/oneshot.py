"""Answers a hook that no resident answered: `python -m batonpass.hosts.hooks.oneshot HOST DELIVERY [ADDRESS]`.

Given an address, it has a resident started there and asks that. Else, or if that fails, it loads the engine itself.
"""

import os
import sys

from batonpass.hosts.hooks import forward, startup


def answer_stdin(host: str, delivery: str = "", address: str = "") -> None:
    payload, answer = sys.stdin.buffer.read(), b""
    if address and startup.await_resident(address):
        answer = forward.ask(address, forward.request(host, delivery, payload))
    if answer.startswith(forward.ANSWERED):
        reply = answer[1:]
    else:
        from batonpass.hosts.hooks.bridge import Bridge  # Late: the hooks that only wait must leave the CPU alone.

        project = os.environ.get(f"{host.upper()}_PROJECT_DIR", "")
        reply = Bridge(starts_workers=True).answer_bytes(host, payload, project, delivery)
    sys.stdout.buffer.write(reply)
    sys.stdout.flush()
    if address and not answer:
        startup.retry_if_due(address)


if __name__ == "__main__":
    answer_stdin(*sys.argv[1:4])
    os._exit(0)  # Without waiting for an engine that overran its deadline.
