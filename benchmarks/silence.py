"""How often `balanced` speaks in sessions where nobody asked it to: `python benchmarks/silence.py FOLDER...`.

Each file under the folders is a session in a format that `batonpass check` reads. It is replayed alone, with the rules
enforced. The sessions are split in two by file name: tune on the first half, and check on the second.
"""

import argparse
import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from attrs import frozen

from batonpass import Decision, InputError
from batonpass.harness.check.audit import UNTIMED_START
from batonpass.harness.check.replay import CheckPolicy, Replay, load_check_policy
from batonpass.harness.recordings import Recording, files_under, open_runs

NO_RULE = "(text without a rule)"


@frozen
class Session:
    path: Path
    spoken: dict[int | None, Decision]  # By line of the file.

    @property
    def held_out(self) -> bool:
        """By the name before its last `-`, so that the parts of one recording stay together."""
        return hashlib.sha256(self.path.stem.rsplit("-", 1)[0].encode()).digest()[0] % 2 == 1

    @property
    def rules(self) -> set[str]:
        return {rule for decision in self.spoken.values() for rule in rules_of(decision)}

    @property
    def denials(self) -> set[str]:
        """A question holds up a call too, so it counts."""
        findings = (finding for decision in self.spoken.values() for finding in decision.findings)
        return {finding.rule for finding in findings if finding.verdict in ("deny", "ask")}


def rules_of(decision: Decision) -> list[str]:
    return [finding.rule for finding in decision.findings] or [NO_RULE]


def replay(recording: Recording, policy: CheckPolicy) -> Iterator[tuple[int | None, Decision]]:
    engine = Replay(policy, recording.reader.root)
    classifier = engine.classifier(recording.reader.tools)
    engine.now = recording.starts or UNTIMED_START
    for line, event in recording.events:
        envelope = engine.parse(event, classifier)
        engine.now = envelope.at
        if not event.get("refused"):  # The client or its user turned the call down.
            decision = engine.submit(envelope, event, enforce=True)
            if decision.to_agent or decision.to_user:
                yield line, decision


def read_sessions(folders: list[Path], unread: list[str]) -> Iterator[Session]:
    policy = load_check_policy("balanced", None, None)
    files = (found for folder in folders for found in files_under(folder) if isinstance(found, Path))
    for path in files:
        try:
            with closing(open_runs(path)) as recordings:
                for recording in recordings:
                    yield Session(path, dict(replay(recording, policy)))
        except InputError as error:
            unread.append(f"{path}: {error}")


def describe(label: str, sessions: list[Session]) -> str:
    counts = sum(bool(session.spoken) for session in sessions), sum(bool(session.denials) for session in sessions)
    return f"{label:28}{len(sessions):>10}" + "".join(f"{f'{n / max(len(sessions), 1):.1%} ({n})':>14}" for n in counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--show", action="store_true", help="print what was said, and where")
    options, unread = parser.parse_args(), list[str]()
    sessions = list(read_sessions(options.folders, unread))
    if not sessions:
        parser.error("no session could be read")
    if options.show:
        for session in sessions:
            for line, decision in session.spoken.items():
                print(f"{session.path}:{line}: {decision.verdict.value}\n{decision.to_agent}\n{decision.to_user}\n")
        print(*unread, sep="\n")
    print(f"{'':28}{'sessions':>10}{'any text':>14}{'a denial':>14}")
    print(describe("all", sessions))
    print(describe("first half", [session for session in sessions if not session.held_out]))
    print(describe("second half", [session for session in sessions if session.held_out]))
    denials = Counter(rule for session in sessions for rule in session.denials)
    print("\nSessions by rule:")
    for rule, count in Counter(rule for session in sessions for rule in session.rules).most_common():
        print(f"{rule:38}{count:>14}{denials[rule]:>14}")
    print(f"\n{len(unread)} files could not be read.")


if __name__ == "__main__":
    main()
