about: The third token level calls for a package.
profile: original
files: {src/app.py: "size = 1\n", docs/notes.md: "notes\n"}
steps:
  - user: Make the importer handle every record
  - {tokens: 120000, expect: handoff.budget handoff=idle}
  - {tokens: 300000, expect: handoff.budget handoff=closing}
  - {event: stop, expect: deny handoff.close-first}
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
  - {action: baton_register, args: {line: importer}, expect: deny handoff.consent}
  - event: stop
