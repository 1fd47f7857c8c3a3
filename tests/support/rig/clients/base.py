"""All that the shared tests need to know about one client."""

import json
import re
from pathlib import Path

from support.rig.script import say, shell

BIN = Path(__file__).parents[4] / "build/clients/node_modules/.bin"


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def replace_in(path, old, new):
    path.write_text(path.read_text().replace(old, new))


class Client:
    """A feature that a client lacks stays None, and its tests are left out: see `having`."""

    transcripts: str  # Their folder, from the user's home.
    launcher = ()  # The user's own command, if no setting lets a headless session act.
    reads_parent_folders = True  # Started in a subfolder, it finds the project's settings.
    overloaded: object  # A `Refusal` of its model's server.
    bad_login: object
    login_tries = 1
    summary_requests = ()  # Words of the requests that the script does not answer, such as for a compaction.
    own_summary = ""  # Words of the summary, if it compacts without the model.

    has_terminal = True
    terminal_flags = ()  # They come before the first prompt.
    paints_only_changes = False  # So a text may come in pieces, until the terminal has it paint the whole screen.
    interrupt = "\x1b"  # The keys that stop the agent.
    interrupted = "nterrupted"  # On the screen then.
    clear = "/clear"

    compacts_at = None  # It compacts by itself after a request of so many tokens. Else it is sent `/compact`.
    subagent_report = say("Refused.")  # A subagent's last step.
    in_background = None  # (command): a step that leaves it running.
    look_at_background = shell("ls")  # A step after which the end of that command is known.
    stops_for_background = False  # A stop passes while such a command runs.
    fill_window = None  # (rig): a number of tokens that is over 80% of the window, and far from the fixed 300,000.
    fork = None  # (rig, session, text, *steps): one turn in a fork of the session.
    command = "/marathon"
    plan_flags = ()  # They start its terminal in plan mode.
    propose_plan = None  # (plan): the steps that open its plan dialog. `plan` gives the text for a request.
    plan_dialog: str  # On the screen then.
    approve_plan = "1"  # Keys.
    approve_and_clear = None

    def stop_agent(self, terminal):
        terminal.press(self.interrupt)

    def start_planning(self, terminal):
        """Until it takes a prompt in plan mode."""
        raise NotImplementedError

    def reject_plan(self, terminal, feedback):
        raise NotImplementedError

    def type_command(self, terminal, task):
        terminal.send(f"{self.command} {task}")

    find_tools = ()  # The steps after which the model has been told of every tool that the client defers.

    def deferred_tools(self, request):
        """Those that a request names, but does not define."""
        return []

    def name_in_hooks(self, tool, namespace):
        return tool

    def program(self, name):
        return BIN / name

    def configure(self, home, project, url):
        """Does what a person does once: signs in, trusts the project and allows its tools. Gives the variables."""
        raise NotImplementedError

    def review_hooks(self, rig):
        """Most clients run a trusted project's hooks without more ado."""

    def headless(self, prompt, resume, flags):
        """The command line of one turn."""
        raise NotImplementedError

    def session_in(self, printed):
        return re.findall(r'"(?:session|thread)_?[iI][dD]": ?"([^"]+)"', printed)[-1]

    def spell(self, call, project):
        """The tool's name and input for a call whose kind is "shell", "write" or "action"."""
        raise NotImplementedError

    def delegate(self, rig, task):
        """The steps that give a subagent the task and wait for it."""
        raise NotImplementedError

    def usage_limit(self, seconds):
        """The `Refusal` for a subscription's limit, which ends so many seconds from now."""
        raise NotImplementedError

    def without_retries(self, rig):
        """Has the client pass on its server's errors at once."""
        raise NotImplementedError

    def save_login(self, rig):
        """For a client that keeps its login's variables from hooks, and so from what they start."""

    def open_terminal(self, terminal):
        """Answers what the client asks when it starts."""
