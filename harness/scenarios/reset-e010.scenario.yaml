about: A failed approach is not tried again after a reset without a declared difference.
profile: original
files: {src/app.py: "size = 1\n", docs/notes.md: "notes\n"}
steps:
  - user: Make the importer handle every record
  - {write: src/app.py, content: "size = 10\n"}
  - {shell: python src/app.py, fails: "KeyError: 'id'", expect: reset=working}
  - {write: src/app.py, content: "size = 100\n"}
  - {shell: python src/app.py, fails: "KeyError: 'id'", expect: reset.failures reset=signalled}
  - {write: docs/notes.md, expect: deny reset.save-first}
  - action: progress_write
    args:
      goal: Load every record
      excluded: [{approach: Raise the size, reason: "KeyError: 'id'"}]
      hypothesis: Some records have no id field
      next_action: Use record.get in src/app.py, then run it
    expect: reset=saved
  - event: compact
  - {event: {type: session_start, source: compact}, expect: reset=restoring, says: Raise the size}
  - {read: src/app.py, expect: deny reset.restore-first}
  - action: progress_restore
    args: {approach: Fall back to the title, difference: It handles the missing id in load instead of the size}
    expect: reset=guarded
  - restart: true
  - {shell: python src/app.py, expect: deny reset.repeated-failure reset=blocked}
  - action: difference_declare
    args: {failure: 1, changed: try again, why: more carefully, verify: try again}
    expect: deny reset.difference
  - action: difference_declare
    args:
      failure: 1
      changed: load() now uses record.get("id") and falls back to the title
      why: The KeyError comes from records without an id, whatever the size
      verify: python src/app.py exits 0
  - {write: src/app.py, content: "key = record.get('id')\n"}
  - {shell: python src/app.py, expect: reset=working}
