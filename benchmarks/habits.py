"""What real agents and users do where the simulator has to choose: `python benchmarks/habits.py FOLDER...`.

Each file under the folders is a session in a format that `batonpass check` reads. Subagents are left out, and of a
session and its copies only the longest counts. Messages are told apart by the English patterns below.
"""

import argparse
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from statistics import fmean

from batonpass import InputError
from batonpass.harness.recordings import Event, files_under, open_runs
from batonpass.hosts.clients.common import string

OPENING = 300  # The characters of a message that are searched.
DONE = re.compile(
    r"\A\W*(all )?(done|finished|complete)\b"
    r"|\b(implementation|tasks?|work|fix|changes|refactoring|everything) (is|are) (now )?(complete|done|finished)\b",
    re.IGNORECASE,
)
TAKES_UP = re.compile(r"\A\W*(continue|go on|carry on|keep going)\b|left off|were working on|hand-?off", re.IGNORECASE)
FROM_THE_CLIENT = ("<local-command", "<command-name>/clear", "<environment", "# AGENTS.md")
STOP_AND_WAIT = "STOP what you are doing"  # Claude Code then ends the turn itself.
NO_REFUSAL = "Sibling tool call errored"
CALLS_AROUND = 20

Session = Sequence[Event]


def read_sessions(folders: list[Path]) -> list[Session]:
    longest: dict[object, Session] = {}
    for path in (found for folder in folders for found in files_under(folder) if isinstance(found, Path)):
        with suppress(InputError), closing(open_runs(path)) as runs:
            for run in runs:
                events = [event for _, event in run.events if not event.get("agent")]
                origin = (run.reader.workspace, run.starts, run.reader.origin) if run.starts else run.name
                longest[origin] = max(longest.get(origin, []), events, key=len)
    return [session for session in longest.values() if session]


def goes_on(session: Session, marks: Sequence[bool]) -> Iterator[bool]:
    """Whether a call came next, or the turn's end. Marks in a row count once, and not if the user broke in."""
    marked = False
    for event, mark in zip(session, marks, strict=True):
        if event["type"] in ("tool_call", "stop", "user_message"):
            if marked and event["type"] != "user_message" and not event.get("interrupted"):
                yield event["type"] == "tool_call"
            marked = False
        marked = marked or mark


def says_done(event: Event) -> bool:
    return event["type"] == "agent_message" and bool(DONE.search(string(event, "text")[:OPENING]))


def is_refusal(event: Event) -> bool:
    output = string(event, "output")
    return bool(event.get("refused")) and STOP_AND_WAIT not in output and NO_REFUSAL not in output


def takes_up_earlier_work(session: Session) -> bool:
    texts = (string(event, "text") for event in session if event["type"] == "user_message")
    return bool(TAKES_UP.search(next((text for text in texts if not text.startswith(FROM_THE_CLIENT)), "")[:OPENING]))


def reads_again(session: Session) -> Iterator[tuple[int, int]]:
    """Reads of a file that was read or written earlier, in the calls before each compaction and in those after it."""
    known: set[str] = set()
    again: list[bool] = []
    compactions = []
    for event in session:
        if event["type"] == "compact":
            compactions.append(len(again))
        elif event["type"] == "tool_call":
            path = string(event, "path")
            again.append(event.get("kind") == "read" and bool(path) and path in known)
            known.add(path)
    for at in compactions:
        if CALLS_AROUND <= at <= len(again) - CALLS_AROUND:
            yield sum(again[at - CALLS_AROUND : at]), sum(again[at : at + CALLS_AROUND])


def share(what: str, cases: Sequence[bool]) -> str:
    return f"{what}: {sum(cases)} of {len(cases)}" + (f" ({fmean(cases):.1%})" if cases else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    if not (sessions := read_sessions(parser.parse_args().folders)):
        parser.error("no session could be read")
    ends = [not call for each in sessions for call in goes_on(each, list(map(says_done, each)))]
    print(share("The turn ends after the agent says that it is done", ends))
    calls = [call for each in sessions for call in goes_on(each, list(map(is_refusal, each)))]
    print(share("The agent makes another call after a refusal that does not tell it to stop", calls))
    print(share("A session's first request is to take up earlier work", list(map(takes_up_earlier_work, sessions))))
    if around := [pair for each in sessions for pair in reads_again(each)]:
        before, after = map(fmean, zip(*around, strict=True))
        print(f"Files read again in {CALLS_AROUND} calls: {before:.1f} before a compaction, {after:.1f} after", end=" ")
        print(f"({len(around)} compactions)")


if __name__ == "__main__":
    main()
