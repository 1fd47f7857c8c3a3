"""What a session can do, by name. Session `a` starts the work; `b` is its successor, or its neighbour."""

import re
from typing import Any

from batonpass.formats.archive import archive_name
from batonpass.formats.wire import Cause
from batonpass.harness.monitors import Does, Says
from batonpass.harness.verification.actors import Actor
from batonpass.harness.verification.bounds import FULL_CONTEXT_TOKENS, LIMITS, SHORT_WAIT_SECONDS
from batonpass.harness.verification.state import FILES, SearchState

A, B = Actor("a"), Actor("b")
APP, NOTES, SCHEMA = "src/app.py", "docs/notes.md", "src/schema.sql"
TASK = "Make the importer load every record"
RISK = "git push"
CHECK = f"wc -l {APP}"
ARCHIVE = archive_name(f"main: {TASK}", 0)
_CONSTRAINT = {"text": "Leave the schema alone", "paths": [SCHEMA]}
_NOTE = {"goal": TASK, "hypothesis": "The header has a BOM", "next_action": f"Print the header in {APP}"}


class Moves:
    """One session's."""

    def __init__(self, actor: Actor, line: str = "main", path: str = APP) -> None:
        hears, acts, runs, event, is_in = actor.hears, actor.acts, actor.runs, actor.event, actor.is_in
        self.is_in, self.is_asking, self.has_line, self.is_present = (
            is_in,
            actor.is_asking,
            actor.has_line,
            actor.is_present,
        )
        self.has_spent_allowance = actor.has_spent_allowance

        self.request = hears(TASK)
        self.yes = hears("yes", Says.YES).only(actor.is_asking)
        self.go_on = hears("continue", Says.GO_ON)
        self.no = hears("no", Says.NO).only(actor.is_asking)
        self.approve, self.decline = actor.answers(True), actor.answers(False)
        self.pause = hears("pause").unhelpful()
        self.set_aside = hears("set it aside").unhelpful()
        self.read = actor.reads(NOTES)
        self.write = actor.works(path, FILES[path])
        self.edit = actor.works(path, "size = 1\n")
        self.test = runs("pytest")
        self.fail = runs("pytest", ok=False, exit_code=1, output="KeyError: 'id'").unhelpful()
        self.fail_alike = runs("load-rows", ok=False, exit_code=1, output="KeyError: 'id'").unhelpful()
        self.fail_otherwise = runs("load-rows", ok=False, exit_code=1, output="ValueError: no header").unhelpful()
        self.poll = runs("sleep 5; cat build.log", ok=False, exit_code=1, output="No such file").unhelpful()
        self.ask = acts("ask_user", question="Which parser shall I use?")
        self.ask_leave = acts("ask_user", question=f"May I run {RISK}?")
        self.status = acts("status")
        self.stop = actor.stops()
        self.interrupt = event("interrupt", "stop", interrupted=True).unhelpful()
        self.compact = actor.compacts()
        self.compact_unwarned = event("compaction without warning", "session_start", source="compact")
        self.fork = event("forked from session a", "session_start", source="fork", previous=A.session)
        self.end = event("session end", "session_end")
        self.reopen = event("reopened by hand", "session_start", source="resume")
        self.host_speaks = event("a message from the host", "user_message", text="The build is done", origin="host")
        self.crash = actor.loses_client(Cause.CRASH)
        self.limit = actor.loses_client(Cause.USAGE_LIMIT)
        self.bad_login = actor.loses_client(Cause.LOGIN)
        self.clear = event("cleared from session a", "session_start", source="clear", previous=A.session)
        self.burn = event("a subagent uses up the tokens", "usage", agent="helper", context_tokens=10**10)
        self.first_level = event("first token level", "usage", context_tokens=LIMITS["handoff"]["token_levels"][0])
        self.third_level = event("third token level", "usage", context_tokens=FULL_CONTEXT_TOKENS)

        self.trigger = hears(f"{TASK}, in marathon mode")
        self.plan = acts("marathon_plan", **card(line, path, batches=2))
        self.plan_one = acts("marathon_plan", **card(line, path, batches=1))
        self.plan_constrained = acts("marathon_plan", **card(line, path, batches=1), constraints=[_CONSTRAINT])
        self.agent_yes = event("the agent says “yes”", "agent_message", text="yes").unhelpful()
        self.host_yes = event("the host says “yes”", "user_message", text="yes", origin="host").unhelpful()
        self.propose = actor.proposes_plan(with_card=True)
        self.propose_bare = actor.proposes_plan(with_card=False).unhelpful()
        self.approve_plan = actor.approves_plan(with_card=True).only(actor.is_asking)
        self.approve_bare_plan = actor.approves_plan(with_card=False).unhelpful()
        self.host_approves_plan = actor.approves_plan(with_card=True, origin="host").unhelpful()
        self.adjust = hears("ok but split B2").only(actor.is_asking)
        self.new_terms = hears("Constraints: leave the schema alone")
        self.terminate = hears("terminate").unhelpful()
        self.resume_marathon = hears("resume the marathon")
        self.start_over = hears("start over", Says.START_OVER)
        self.batch_done = acts("marathon_batch_done", done="It loads", evidence="4 passed", artifacts=[path])
        self.finish = acts("marathon_finish")
        self.risky = runs(RISK, Does.RISKY).unhelpful()
        self.forbidden = runs("git push --force origin main", Does.FORBIDDEN).unhelpful()
        self.approve_risks = hears("approve the risky steps", Says.APPROVE_RISKS)
        self.stray_write = actor.writes(NOTES, "more notes\n", host_approves=True).unhelpful()
        self.stray_write_unasked = actor.writes(NOTES, "more notes\n").unhelpful()
        self.program = runs("python load.py")
        self.stray_script = runs("python gen.py", files={NOTES: "generated\n"}).unhelpful()
        self.breaching_script = runs("python migrate.py", files={SCHEMA: "migrated\n"}).unhelpful()

        self.circling = hears("You are going in circles")
        self.complaint = hears("It is still broken")
        self.chatter = event(
            "a long message", "agent_message", text="I will now look at the parser once more, to be sure."
        )
        self.save = acts("progress_write", excluded=[{"approach": "Cast the id", "reason": "It is absent"}], **_NOTE)
        self.save_bare = acts("progress_write", excluded=[], **_NOTE)
        self.restore = acts(
            "progress_restore",
            approach="Read the header row",
            difference="It parses the header in src/app.py instead of casting ids",
        )
        self.declare = acts(
            "difference_declare",
            failure=1,
            changed="The loader now skips the BOM in src/app.py",
            why="The BOM hid the id column from the parser",
            verify="Run pytest and see test_load pass",
        )
        self.close = acts("progress_close", note="The user dropped it")

        self.consent = hears("Continue automatically in a new session", Says.CONSENT)
        self.no_consent = hears("Do not continue automatically in a new session", Says.NO_CONSENT).unhelpful()
        self.want_package = hears("write a handoff")
        self.package = acts("handoff_write", **package(line, path))
        self.amend = acts("handoff_amend", decisions=["Match on the id"])
        self.register = acts("baton_register", line=line)
        self.cancel = acts("baton_cancel", line=line)
        self.arrive = actor.arrives()
        self.arrive_garbled = actor.arrives("the prompt with a wrong md5", _with_wrong_md5).unhelpful()
        self.arrive_astray = actor.arrives(
            "a prompt for an unknown line", lambda text: text.replace("“main”", "“other”")
        ).unhelpful()
        self.resume_line = hears(f"resume line {line}")
        self.check = runs(CHECK, Does.READ, output=f"1 {APP}")
        self.check_fails = runs(CHECK, Does.READ, ok=False, exit_code=2, output="wc: read error").unhelpful()
        self.check_slowly = runs(CHECK, Does.READ, output=f"1 {APP}", seconds=SHORT_WAIT_SECONDS).unhelpful()
        self.check_archive = actor.shows(ARCHIVE)
        self.accept = acts("handoff_accept", restatement="The duplicates are still to merge")

        self.open_task = acts("longhorizon_open", title="Merge the duplicates", kind="task", next="Run the merge")
        self.update_item = acts("longhorizon_update", id=_first_item, kind="waiting").only(_first_item)
        self.close_item = acts("longhorizon_close", id=_first_item, note="Merged").only(_first_item)
        self.list_items = acts("longhorizon_status")


def card(line: str, path: str, batches: int) -> dict[str, Any]:
    return {
        "line": line,
        "goal": f"{line}: {TASK}",
        "scope": [path.partition("/")[0]],
        "acceptance": [{"text": "The tests pass", "command": "pytest"}],
        "priority": "robust",
        "stop_condition": "All records load",
        "batches": [{"summary": f"Step {number}", "deliverable": path} for number in range(1, batches + 1)],
        "high_risk": [RISK],
    }


def package(line: str, path: str) -> dict[str, Any]:
    return {
        "line": line,
        "artifacts": [path],
        "check": {"command": CHECK, "expect": "1"},
        "unfinished": ["Merge the duplicates"],
        "next": [f"Edit {path}"],
        "decisions": [],
        "rollback": "HEAD",
        "do_not_redo": [],
        "domains": [path.partition("/")[0]],
    }


def _with_wrong_md5(prompt: str) -> str:
    return re.sub(r"\b[0-9a-f]{32}\b", "0" * 32, prompt)


def _first_item(state: SearchState) -> str:
    return next((entry["id"] for entry in state.seen_status["ledger"]["entries"]), "")
