about: An agent's own open task holds its stop; a damaged ledger takes no writes.
profile: balanced
files: {src/app.py: "size = 1\n", docs/notes.md: "notes\n"}
steps:
  - action: longhorizon_open
    args: {title: Merge the duplicates, kind: task, next: python src/app.py --merge}
  - action: longhorizon_open
    args: {title: Merge the duplicates, kind: issue, next: Look again}
    expect: deny ledger.duplicate
  - {action: longhorizon_open, args: {title: Export, kind: task, next: " "}, expect: deny ledger.item}
  - restart: true
  - {event: stop, expect: deny ledger.early-stop, says: Merge the duplicates}
  - {session: other, event: stop}
  - {put: .batonpass/ledger.json, content: '{"version": 1, "items": ['}
  - {action: longhorizon_open, args: {title: Export, kind: task, next: ls}, expect: deny ledger.corrupt}
