about: A loop is blocked; polling is not.
profile: balanced
files: {src/app.py: "size = 1\n", docs/notes.md: "notes\n"}
steps:
  - {shell: "sleep 10; curl -sf localhost:8000/ready", fails: Connection refused, times: 6}
  - {session: looper, shell: python src/app.py, fails: "KeyError: 'id'", times: 2}
  - {shell: python src/app.py, expect: deny reset.repeated-failure}
