about: A Mini-Compact at 20 calls, a handoff at 35, and a resume that skips what is finished.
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
        - {summary: Step 3, deliverable: src/step3.py}
    expect: marathon=planned
  - {user: yes, expect: marathon=running}
  - {read: src/app.py, times: 18}
  - write: src/step1.py
  - {shell: pytest, output: 4 passed}
  - action: marathon_batch_done
    args: {done: Step 1 works, evidence: 4 passed, artifacts: [src/step1.py]}
    expect: marathon=compacted
  - {read: src/app.py, times: 13}
  - write: src/step2.py
  - {shell: pytest, output: 4 passed}
  - action: marathon_batch_done
    args: {done: Step 2 works, evidence: 4 passed, artifacts: [src/step2.py]}
    expect: marathon=handed_off
  - {write: src/app.py, expect: deny}
  - event: stop
  - {session: next, user: resume the marathon, expect: marathon=resuming}
  - {user: yes, expect: marathon=running, says: B3}
