# The tools come from the project's own environment: run `make lint` once first.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format
        language: system
        types: [python]
      - id: types
        name: mypy and import-linter
        entry: make types
        language: system
        types: [python]
        pass_filenames: false
      - id: docs
        name: generated pages are up to date
        entry: .venv/bin/python docs/tools/generate.py --check
        language: system
        pass_filenames: false
