"""The program that clients run for each hook: `python -I -S batonpass_hook.py HOST`.

It hands the hook to the resident process and prints the answer. It is compiled on every run and each import costs
milliseconds, so it stays short and uses only built-in modules.
"""

import sys

SETTINGS = (b"BATONPASS_HOME", b"HOME", b"TMPDIR", b"XDG_CONFIG_HOME", b"XDG_STATE_HOME")
WAIT_SECONDS = 25


def socket_path() -> bytes:
    """One for each user, installation and state folder; empty if there is no private place for it."""
    import posix

    env = posix.environ
    if env.get(b"BATONPASS_RESIDENT") == b"off":
        return b""
    identity = b"\0".join([ascii((sys.executable, __file__)).encode(), *[env.get(name, b"") for name in SETTINGS]])
    for parent in (env.get(b"XDG_RUNTIME_DIR"), env.get(b"TMPDIR"), b"/tmp"):
        if parent and len(parent) < 60:
            folder = b"%s/batonpass-%d" % (parent, posix.getuid())
            try:
                if not posix.access(folder, 0):
                    posix.mkdir(folder, 0o700)
                found = posix.lstat(folder)
            except OSError:
                continue
            if found.st_uid == posix.getuid() and found.st_mode & 0o170077 == 0o040000:
                return b"%s/%x" % (folder, int.from_bytes(identity) % (2**64 - 59))
    return b""


def ask(path: bytes, host: str, payload: bytes) -> bytes:
    """The resident's answer after a "+", or something else if it gave none."""
    import _socket
    import posix

    project = posix.environ.get(b"%s_PROJECT_DIR" % host.upper().encode(), b"")
    line, answer = _socket.socket(_socket.AF_UNIX), b""
    try:
        line.settimeout(WAIT_SECONDS)
        line.connect(path)
        line.sendall(b"\0".join([host.encode(), project, payload]))
        line.shutdown(_socket.SHUT_WR)
        while part := line.recv(65536):
            answer += part
    except OSError:
        return b""
    finally:
        line.close()
    return answer


def main() -> int:
    host, payload = "".join(sys.argv[1:2]), sys.stdin.buffer.read()
    path = socket_path() if sys.platform != "win32" else b""
    if path and (answer := ask(path, host, payload)).startswith(b"+"):
        sys.stdout.buffer.write(answer[1:])
        sys.stdout.buffer.flush()
        import posix

        posix._exit(0)  # An orderly shutdown of the interpreter would take a tenth of the time.
    import subprocess

    oneshot: list[str | bytes] = [sys.executable, "-E", "-P", "-m", "batonpass.hosts.hooks.oneshot", host, path]
    return 1 if subprocess.run(oneshot, input=payload).returncode else 0


if __name__ == "__main__":
    sys.exit(main())
