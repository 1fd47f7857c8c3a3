"""Takes one task from its card to its summary, through as many sessions as it needs.

The user's replies go to the client, so they reach the engine by the hooks, like any other message.
"""

import shlex
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from batonpass.analysis.intent import Control, Intent, fold, read_message
from batonpass.engine.errors import InputError
from batonpass.engine.text import Text, listed
from batonpass.formats.wire import Cause
from batonpass.hosts import NAMES
from batonpass.hosts.clients.failures import Failure
from batonpass.hosts.launch.client_session import ClientSession, Screen
from batonpass.hosts.launch.launchers import LOGS, PROMPT, Process, WorkspaceLauncher
from batonpass.hosts.state import sweep
from batonpass.runtime.core import Launch
from batonpass.runtime.parsing import USER_CHARS

# To the agent, in the user's name: running the command is their request for a marathon and their consent to batons.
CONSENT = Text("Continue automatically in a new session.", "请自动接续。")
OPENING = Text("Marathon mode. {consent}\n\n{task}", "按长跑模式做。{consent}\n\n{task}")

PERMISSIONS = Text(
    "Sessions start as `{command}`, with the permissions that you set for {client} and no more. Nobody can answer its "
    "own prompts, so what it would ask about is refused. Ctrl-C pauses.",
    "会话以 `{command}` 启动，只有你为 {client} 设定的权限。"
    "没有人能回答它自己的确认提示，所以它要询问的操作都会被拒绝。按 Ctrl-C 暂停。",
)
SESSION = Text("Session {number}", "第 {number} 个会话")
LOG = Text("Log: {path}", "日志：{path}")
REPLY = Text("Your reply", "你的回复")
STOPPED_EARLY = Text(
    "The agent has stopped with work left. Tell it what to do, say “continue”, or press Ctrl-D to leave.",
    "AI 已停下，但工作还没做完。可以告诉它怎么做、说“继续”，或按 Ctrl-D 退出。",
)
WAITS = Text(
    "The policy asks for {minutes} minutes between sessions. Ctrl-C pauses.",
    "策略要求两个会话之间间隔 {minutes} 分钟。按 Ctrl-C 暂停。",
)
NOT_STARTED = Text("The session did not start: {error}", "会话没有启动：{error}")
CALL_IN_FLIGHT = Text(
    "Waiting for the call under way. Press Ctrl-C again to end it now.",
    "正在等当前的调用结束。再按一次 Ctrl-C 立即结束。",
)

DONE = Text("Done. Sessions: {count}.", "完成。会话数：{count}。")
NO_MARATHON = Text("The session has ended, and no marathon is under way.", "会话已结束，目前没有进行中的长跑。")
NOT_ENFORCING = Text(
    "batonpass is off or only observing here, so nothing would wait for you. See `batonpass on`.",
    "batonpass 在这里已关闭或只观察，任何操作都不会等你确认。请看 `batonpass on`。",
)
CALLED_OFF = Text("The work was called off.", "工作已取消。")
PAUSED = Text("Paused. Nothing starts by itself.", "已暂停。不会自动启动任何会话。")
NO_SUCCESSOR = Text("The work is saved, but no new session follows.", "工作已保存，但不会再开新会话。")
TAKEN_OVER = Text(
    "Another session has taken the work over. See `batonpass status`.",
    "工作已由另一个会话接手。请看 `batonpass status`。",
)
FAILED = Text("The work is not finished.", "工作还没做完。")
TO_GO_ON = Text("To go on: {command}", "想继续，运行：{command}")


_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Interrupts:
    """Ctrl-C, a closed terminal and SIGTERM, heard only where it is safe to stop.

    A `KeyboardInterrupt` at just any moment could lose hold of a session that was being started.
    """

    def __init__(self) -> None:
        self.count = 0
        self._at_once = False

    @contextmanager
    def caught(self) -> Iterator[None]:
        # One that is ignored, as under `nohup`, stays so.
        wanted = [number for number in _SIGNALS if signal.getsignal(number) is not signal.SIG_IGN]
        before = {number: signal.signal(number, self._hear) for number in wanted}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def check(self) -> None:
        if self.count:
            raise KeyboardInterrupt

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """For a wait that has no loop to `check` in."""
        self._at_once = True
        try:
            self.check()
            yield
        finally:
            self._at_once = False

    def _hear(self, *_: object) -> None:
        self.count += 1
        if self._at_once:
            self._at_once = False
            raise KeyboardInterrupt


POLL_SECONDS = 0.1
TICK_SECONDS = 10
WAIT_SECONDS = 2  # Between looks at a wait, which the user may cancel from elsewhere.
CALL_SECONDS = 60  # How long a pause waits for the call under way.
_ENDINGS = {"idle": NO_MARATHON, "stopped": CALLED_OFF, "handed_off": NO_SUCCESSOR}


class Exit(IntEnum):
    DONE = 0
    UNFINISHED = 1
    INTERRUPTED = 130


class _Leaving(Exception):
    def __init__(self, why: Text) -> None:
        self.why = why


class Run:
    def __init__(self, workspace: WorkspaceLauncher, screen: Screen, task: str) -> None:
        """Raises `InputError`, with nothing started, if the task could not be run or would not be guarded."""
        launcher, task = workspace.launcher, task.strip()
        if not 0 < len(task) <= USER_CHARS:
            raise InputError(f"the task must have 1 to {USER_CHARS:,} characters. A longer one can go in a file.")
        if launcher.host is None:
            raise InputError(f"run needs a client ({', '.join(NAMES)}), without {PROMPT}, and not `{launcher}`")
        launcher.check(workspace.root)
        if not workspace.enforcing:
            raise InputError(NOT_ENFORCING.en)
        intent, language = read_message(task), workspace.engine.policy.language

        self._workspace, self._screen, self._task = workspace, screen, task
        self._host = launcher.host
        self._language = (intent.language or "en") if language == "auto" else language
        self._resumes = _resumes(intent, workspace)
        self._interrupts = Interrupts()
        self._sessions: list[ClientSession] = []
        self._line = ""
        self._claimed: Launch | None = None

    def drive(self) -> Exit:
        sweep(LOGS)
        self._say(PERMISSIONS.of(command=self._workspace.launcher, client=self._host.title))
        with self._interrupts.caught():
            first = self._new_session()
            try:
                self._begin(first)
                while (ending := self._go_on(self._sessions[-1])) is None:
                    pass
                return ending
            except _Leaving as leaving:
                return self._leave(leaving.why)
            except BaseException as error:
                self._pause()
                if not isinstance(error, KeyboardInterrupt | EOFError):
                    raise
                self._leave(PAUSED)
                return Exit.UNFINISHED if isinstance(error, EOFError) else Exit.INTERRUPTED

    def _new_session(self) -> ClientSession:
        self._sessions.append(ClientSession(self._workspace, self._host.command_line, self._screen))
        self._screen.heading(SESSION.of(number=len(self._sessions))[self._language])
        return self._sessions[-1]

    def _begin(self, client: ClientSession) -> None:
        if not self._resumes:
            self._turn(client, OPENING.of(consent=CONSENT, task=self._task)[self._language])
            return
        self._turn(client, self._task)  # A resume phrase counts only as a whole message.
        if not client.session.consent:
            self._workspace.engine.session(client.session.id).user(CONSENT[self._language])

    def _go_on(self, client: ClientSession) -> Exit | None:
        """Does what the last turn calls for: another turn, another session, or the end."""
        session, progress = client.session, client.progress
        if session.lost_line:
            self._say(TAKEN_OVER)
            return Exit.UNFINISHED
        if progress.marathon == "done":
            self._screen.heading(DONE.of(count=len(self._sessions))[self._language])
            return Exit.DONE
        if not self._workspace.enforcing:
            return self._leave(NOT_ENFORCING)
        if session.line and self._workspace.queries.has_waiting_baton(session.line):
            self._pass_baton(client)
            return None
        progress.say(session.question or progress.last_words)
        if not session.question:
            if ending := _ENDINGS.get(progress.marathon):
                return self._leave(ending)
            self._say(STOPPED_EARLY)
        with self._interrupts.at_once():
            while not (reply := self._screen.ask(REPLY[self._language]).strip()):
                pass
        self._turn(client, reply)
        return None

    def _turn(self, client: ClientSession, message: str) -> None:
        self._interrupts.check()
        self._watch(client, process := client.send(message))
        self._recover(client, process)

    def _recover(self, client: ClientSession, process: Process) -> None:
        """Starts a client that failed again, as often and as late as the engine says."""
        failure = client.failure()
        while failure and (client.arrived or failure.cause is not Cause.CRASH):
            session = client.supervised_as
            result = self._workspace.report(session, failure, attended=True).result
            client.look()
            if result.get("failed"):
                raise _Leaving(FAILED)
            if "resume_at" not in result:
                return  # Its work is done, handed on, or waits for the user.
            asked, prompt = client.session.questions, self._await_resume(session)
            if client.session.questions != asked:  # A reply that is sent again must not answer another question.
                raise _Leaving(TAKEN_OVER)
            client.look()
            try:
                process = client.send_again(prompt)
            except InputError as error:  # Such as while the client updates itself.
                if not client.arrived:
                    raise
                failure = Failure(Cause.CRASH, str(error))
            else:
                self._watch(client, process)
                failure = client.failure()
        if not client.progress.heard:
            raise self._unheard(process)

    def _await_resume(self, session: str) -> str:
        workspace = self._workspace
        while due := workspace.queries.wait_of(session):
            self._interrupts.check()
            if not workspace.enforcing:
                self._pause()
                raise _Leaving(NOT_ENFORCING)
            if order := workspace.claim_resume(session):
                return order.prompt
            with self._interrupts.at_once():
                time.sleep(min(max(due - time.time(), POLL_SECONDS), WAIT_SECONDS))
        raise _Leaving(PAUSED if workspace.queries.session(session).halted else TAKEN_OVER)

    def _pass_baton(self, client: ClientSession) -> None:
        """One try. After a failed start the baton waits again, until the engine gives it up."""
        if minutes := self._workspace.engine.queries.minutes_between_sessions():
            self._say(WAITS.of(minutes=f"{minutes:g}"))
        while not (launch := self._valid_claim()):
            if not (self._workspace.queries.has_waiting_baton(self._line) and self._workspace.enforcing):
                return client.look()
            self._interrupts.check()
            self._claim()
            time.sleep(POLL_SECONDS)
        self._interrupts.check()
        self._claimed = None
        if failure := self._start_successor(launch, self._new_session()):
            self._sessions.pop()
            self._say(NOT_STARTED.of(error=failure.error))
            self._workspace.give_back(launch, failure)
        return None

    def _claim(self) -> None:
        self._claimed = self._workspace.claim(self._line, attended=True) or self._claimed

    def _valid_claim(self) -> Launch | None:
        """A baton that was claimed while its session still ran may have been withdrawn since."""
        return self._claimed if self._claimed and self._workspace.awaits(self._claimed) else None

    def _start_successor(self, launch: Launch, client: ClientSession) -> Failure | None:
        """Why it did not arrive, if it did not."""
        try:
            process = client.send(launch.prompt, launch.baton)
        except InputError as error:
            return Failure(Cause.CRASH, str(error))
        self._watch(client, process)
        if self._workspace.awaits(launch) and (failure := client.failure()):
            return failure
        self._recover(client, process)
        return None

    def _watch(self, client: ClientSession, process: Process) -> None:
        self._screen.step(LOG.of(path=process.log)[self._language])
        tick_at = 0.0
        while client.running:
            self._interrupts.check()
            if client.silent:
                if not any(each.arrived for each in self._sessions):
                    raise self._unheard(process)
                client.end_as_hung()  # The hooks are known to work, and the user may have left.
            self._line = self._line or client.session.line
            if self._line and time.monotonic() >= tick_at:
                # So that the notice of a baton says who will start it, and when.
                tick_at = time.monotonic() + TICK_SECONDS
                self._claim()
            time.sleep(POLL_SECONDS)
            client.look()
        self._line = client.session.line or self._line
        client.close_turn()

    def _pause(self) -> None:
        """The engine first, so that nothing more changes or launches. The screen last, for it may be gone."""
        last = self._sessions[-1]
        try:
            for client in self._sessions[-2:]:  # Until a successor arrives, the baton belongs to the session before it.
                client.interrupt()
            self._await_call(last)
        finally:
            if last.process:
                last.process.end()
        last.interrupt()  # It may have arrived only meanwhile.
        self._line = last.session.line or self._line
        last.close_turn()

    def _await_call(self, client: ClientSession) -> None:
        def under_way() -> bool:
            client.look()
            return client.running and client.progress.call_in_flight and self._interrupts.count == 1

        deadline = time.monotonic() + CALL_SECONDS
        if under_way():
            self._say(CALL_IN_FLIGHT)
        while under_way() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)

    def _leave(self, why: Text) -> Exit:
        self._screen.heading(why[self._language])
        if why is not TAKEN_OVER and self._line in _resumable(self._workspace):
            phrase = self._workspace.engine.queries.resume_phrase(self._line)[self._language]
            command = ["batonpass", "run", phrase, "--host", self._host.name]
            self._say(TO_GO_ON.of(command=shlex.join(command)))
        return Exit.UNFINISHED

    def _unheard(self, process: Process) -> InputError:
        outcome = "it stayed silent" if process.exit_code is None else process.outcome()
        return InputError(
            f"{self._host.title} ran none of batonpass's hooks ({outcome}). {self._host.installation().still_to_do.en} "
            f"`batonpass doctor --live` checks them. Log: {process.log}"
        )

    def _say(self, text: Text) -> None:
        self._screen.say(text[self._language])


def _resumable(workspace: WorkspaceLauncher) -> list[str]:
    return [line.name for line in workspace.engine.queries.overview().lines if line.saved and not line.finished]


def _resumes(intent: Intent, workspace: WorkspaceLauncher) -> bool:
    if intent.control is Control.RESUME_LINE:
        # With nothing to resume, the client would take the phrase for an ordinary task, outside any marathon.
        known = _resumable(workspace)
        if not any(fold(intent.target) in ("", fold(line)) for line in known):
            raise InputError(f"there is no line “{intent.target}” to resume. Those that can be: {listed(known).en}")
    return intent.control in (Control.RESUME_LINE, Control.RESUME_MARATHON)
