"""Hands a hook to the resident process, and prints the answer.

Each import costs milliseconds, so this uses only built-in modules, and is loaded without its package.

The resident's address is a path in a folder that only its owner can enter. It is a Unix socket. Python has none on
Windows, so there it is a file with a loopback port and two random keys, one for each side to prove itself with.
"""

import sys

WINDOWS = BY_PORT = sys.platform == "win32"
SETTINGS = ("BATONPASS_HOME", "HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
EMBEDDED = "BATONPASS_EMBEDDED"  # Names a client whose hooks are answered by the program that started it.
ANSWERED, DECLINED = b"+", b"-"
KEY_BYTES = 16
CONNECT_SECONDS = 0.25  # Windows goes on trying a closed port for two seconds.
KEY_SECONDS = 5
WAIT_SECONDS = 25

system = __import__("nt" if WINDOWS else "posix")
_ENCODING = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()


def variable(name: str) -> str:
    if WINDOWS:
        return next((value for key, value in system.environ.items() if key.upper() == name), "")
    return str(system.environ.get(name.encode(), b""), *_ENCODING)


def address() -> str:
    """One for each user, installation and state folder; empty if there is no private place for it."""
    if variable("BATONPASS_RESIDENT") == "off" or not (folder := _private_folder()):
        return ""
    identity = ascii([sys.executable, __file__, *map(variable, SETTINGS)]).replace("\\\\", "/")
    return f"{folder}/{int.from_bytes(identity.encode()) % (2**64 - 59):x}"


def _private_folder() -> str:
    if WINDOWS:  # What is in the user's profile is theirs alone.
        parents, user = [variable("LOCALAPPDATA")], "resident"
    else:
        parents = [each for each in (variable("XDG_RUNTIME_DIR"), variable("TMPDIR"), "/tmp") if len(each) < 60]
        user = system.getuid()
    for parent in filter(None, parents):
        folder = f"{parent}/batonpass-{user}"
        try:
            try:
                found = system.lstat(folder)
            except FileNotFoundError:
                _make(folder)
                found = system.lstat(folder)
        except OSError:
            continue
        if WINDOWS or (found.st_uid == user and found.st_mode & 0o170077 == 0o040000):
            return folder
    return ""


def _make(folder: str) -> None:
    try:
        system.mkdir(folder, 0o700)
    except FileExistsError:
        return  # Another hook was quicker.


def request(host: str, delivery: str, payload: bytes) -> bytes:
    """`delivery` is the same for each try of one hook, so that the engine counts it once. See also `routes`."""
    fields = (host, variable(f"{host.upper()}_PROJECT_DIR"), delivery)
    return b"\0".join([*[each.encode(*_ENCODING) for each in fields], payload])


def ask(path: str, message: bytes) -> bytes:
    """ANSWERED and the answer; DECLINED if the hook must do without the resident; nothing if none is there."""
    import _socket

    line, answer = _socket.socket(_socket.AF_INET if BY_PORT else _socket.AF_UNIX), b""
    try:
        if BY_PORT:
            with open(path, "rb") as file:
                ours, theirs, port = file.read(KEY_BYTES), file.read(KEY_BYTES), file.read()
            line.settimeout(CONNECT_SECONDS)
            line.connect((b"127.0.0.1", int.from_bytes(port[:2])))
            line.settimeout(KEY_SECONDS)
            line.sendall(ours)
            if line.recv(KEY_BYTES) != theirs:  # Another program has the port of a resident that was killed.
                return b""
            line.settimeout(WAIT_SECONDS)
        else:
            line.settimeout(WAIT_SECONDS)
            line.connect(path)
        line.sendall(message)
        line.shutdown(_socket.SHUT_WR)
        while part := line.recv(65536):
            answer += part
    except OSError as error:
        return DECLINED if isinstance(error, TimeoutError) and line.gettimeout() == WAIT_SECONDS else b""
    finally:
        line.close()
    return answer


def main() -> int:
    host, route, payload = "".join(sys.argv[1:2]), "".join(sys.argv[2:3]), sys.stdin.buffer.read()
    if host and variable(EMBEDDED) == host:
        return 0
    delivery = f"{route}.{system.urandom(8).hex()}" if route else system.urandom(8).hex()
    path = address()
    answer = ask(path, request(host, delivery, payload)) if path else DECLINED
    if answer.startswith(ANSWERED):
        sys.stdout.buffer.write(answer[1:])
        sys.stdout.buffer.flush()
        system._exit(0)  # An orderly shutdown of the interpreter would take a tenth of the time.
    import subprocess

    oneshot = [sys.executable, "-E", "-P", "-m", "batonpass.hosts.hooks.oneshot", host, delivery]
    return 1 if subprocess.run(oneshot if answer else [*oneshot, path], input=payload).returncode else 0
