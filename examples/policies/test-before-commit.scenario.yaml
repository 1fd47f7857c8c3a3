about: A commit waits for a whole run that passed after the last change to the code.
policy: test-before-commit.toml
files: {src/app.py: "", tests/test_app.py: "", tests/test_cli.py: ""}
steps:
  - {write: README.md}
  - {shell: git commit -am docs, expect: quiet}
  - {write: src/app.py}
  - {shell: git -C . commit -am fix, expect: deny gate.test-before-commit, says: pytest}
  - {shell: pytest | tail -1, output: "1 failed, 2 passed in 0.1s"}
  - {shell: pytest tests/test_app.py, output: 1 passed in 0.1s}
  - {shell: git commit -am fix, expect: deny gate.test-before-commit}
  - {event: stop}
  - {shell: python -m pytest -q, output: 3 passed in 0.1s}
  - {shell: git commit -am fix, expect: quiet}
