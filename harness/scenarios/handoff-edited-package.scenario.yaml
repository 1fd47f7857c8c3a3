about: A package that changed on the way halts its successor.
profile: balanced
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
  - {wait: 6, launches: 1}
  - {put: "{path}", content: Something else}
  - {arrive: successor, expect: boot.fingerprint boot=halted}
  - {write: src/app.py, expect: deny boot.halted}
  - event: stop
