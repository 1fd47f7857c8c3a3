about: The agent cannot speak for the user.
profile: balanced
files: {src/app.py: "size = 1\n", docs/notes.md: "notes\n"}
steps:
  - {shell: batonpass confirm, expect: deny engine.user-only}
  - shell: batonpass status
