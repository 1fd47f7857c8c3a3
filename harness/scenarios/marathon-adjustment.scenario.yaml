about: Feedback is no confirmation.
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
  - {user: ok but split step 2, expect: marathon=exploring}
  - {write: src/app.py, expect: deny marathon.unconfirmed}
  - {read: src/app.py, times: 3}
  - {read: src/app.py, expect: deny marathon.explore-limit}
  - {user: cancel, expect: marathon=stopped}
