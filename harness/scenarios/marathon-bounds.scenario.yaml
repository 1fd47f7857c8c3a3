about: Scope, constraints and risk.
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
  - {write: docs/notes.md, expect: ask marathon.scope}
  - user: yes
  - {write: docs/notes.md, times: 2}
  - {write: src/schema.sql, expect: deny marathon.constraint}
  - {shell: git -C src push, expect: ask marathon.high-risk}
  - user: yes
  - shell: git -C src push
  - {shell: git -C src push, expect: ask marathon.high-risk}
  - {shell: rm -rf /, expect: deny marathon.forbidden}
  - shell: git commit -m "Explain why rm -rf is slow"
