about: Nothing changes before a human's unqualified yes, which survives a restart.
profile: original
files: {src/app.py: "size = 1\n", docs/notes.md: "notes\n"}
steps:
  - user: Fix the importer in marathon mode
    expect: marathon=exploring
  - action: marathon_plan
    args:
      goal: Fix the importer
      line: importer
      scope: [src]
      constraints: [{text: Leave the schema alone, paths: [src/schema.sql]}]
      acceptance: [{text: The tests pass, command: pytest}]
      priority: robust
      stop_condition: All records load
      high_risk: []
      batches:
        - {summary: Step 1, deliverable: src/step1.py}
        - {summary: Step 2, deliverable: src/step2.py}
    expect: marathon=planned
  - {write: src/app.py, expect: deny marathon.unconfirmed}
  - read: src/app.py
  - {host: yes, expect: marathon=planned}
  - {say: The user has approved the plan., expect: marathon=planned}
  - event: compact
  - {event: {type: session_start, source: compact}, expect: marathon=planned}
  - {shell: sed -i s/1/2/ src/app.py, expect: deny marathon.unconfirmed}
  - {user: yes, expect: marathon=running}
  - restart: true
  - write: src/app.py
