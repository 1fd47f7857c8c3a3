about: One baton, announced, launched once and taken once.
profile: original
files: {src/app.py: "size = 1\n", docs/notes.md: "notes\n"}
steps:
  - user: Make the importer handle every record
  - user: Continue automatically in a new session
  - action: handoff_write
    args:
      line: importer
      artifacts: [src/app.py]
      check: {command: wc -l src/app.py, expect: "1"}
      unfinished: [Merge the duplicates]
      next: [python src/app.py --merge]
      decisions: [Match on the id]
      rollback: HEAD
      do_not_redo: [python src/app.py --import]
    expect: handoff=frozen
  - {action: baton_register, args: {line: importer}, expect: handoff=registered}
  - {event: stop, expect: handoff=notified, says: importer}
  - {action: baton_register, args: {line: importer}, expect: deny handoff.one-baton}
  - {wait: 4, launches: 0}
  - restart: true
  - {wait: 2, launches: 1}
  - {wait: 1, launches: 0}
  - {arrive: successor, expect: boot=verifying}
  - {read: docs/notes.md, expect: deny boot.verify}
  - {shell: wc -l src/app.py, output: 1 src/app.py, expect: boot=verified}
  - {shell: python src/app.py --merge, expect: deny boot.restate}
  - {action: handoff_accept, args: {restatement: The duplicates are left}, expect: boot=working}
  - shell: python src/app.py --merge
  - {shell: python src/app.py --import, expect: deny boot.do-not-redo}
  - {write: src/app.py, expect: deny boot.no-code-change}
  - {session: main, write: src/app.py, expect: deny handoff.superseded}
  - {arrive: latecomer, expect: boot.fingerprint boot=halted}
