about: Refused stops have a cap, and the user can always pause or leave.
profile: balanced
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
  - {user: yes, expect: marathon=running}
  - event: {type: stop, background: true}
  - {event: stop, times: 3, expect: deny marathon.early-stop}
  - {event: stop, expect: marathon=paused}
  - {user: continue, expect: marathon=running}
  - {user: pause, expect: marathon=paused}
  - {write: src/app.py, expect: deny marathon.unconfirmed}
  - {user: set it aside, expect: marathon=idle}
  - write: docs/notes.md
