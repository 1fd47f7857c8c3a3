about: A session that breaks no rule hears nothing.
profile: balanced
files: {src/app.py: "size = 1\n", docs/notes.md: "notes\n"}
steps:
  - {user: "How does marathon mode work?", expect: quiet marathon=idle}
  - {write: docs/notes.md, expect: quiet}
  - {shell: rm -rf build && git push, expect: quiet}
  - {shell: grep -r missing src, fails: "", times: 4, expect: quiet}
  - {event: stop, expect: quiet}
