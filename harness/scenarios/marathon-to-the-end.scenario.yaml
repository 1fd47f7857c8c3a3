about: Evidence is observed, and the gates come last.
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
    expect: marathon=planned
  - {user: yes, expect: marathon=running}
  - {event: stop, expect: deny marathon.early-stop}
  - write: src/step1.py
  - action: marathon_batch_done
    args: {done: It works, evidence: Trust me, artifacts: [src/step1.py]}
    expect: deny marathon.evidence
  - write: src/step1.py
  - {shell: pytest, output: 4 passed}
  - action: marathon_batch_done
    args: {done: Step 1 works, evidence: 4 passed, artifacts: [src/step1.py]}
    expect: marathon=verifying
  - write: src/app.py
  - shell: pytest | tail -1
  - {action: marathon_finish, expect: deny marathon.gates}
  - shell: pytest
  - {action: marathon_finish, expect: marathon=done}
  - event: stop
