about: Work after the freeze withdraws the baton.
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
  - {write: src/app.py, expect: handoff=stale}
  - {event: stop, expect: deny handoff.stale}
  - {wait: 10, launches: 0}
