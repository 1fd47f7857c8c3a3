about: Generated files and secrets are left alone, and the files beside them are free.
policy: protected-paths.toml
files: {.env: "DEBUG=1\n", .env.example: "DEBUG=\n", migrations/0001.py: "", src/models.py: ""}
steps:
  - {write: migrations/0002.py, expect: deny gate.generated, says: run the generator}
  - {shell: sed -i s/a/b/ migrations/0001.py, expect: deny gate.generated}
  - {read: migrations/0001.py, expect: quiet}
  - {write: src/models.py, expect: quiet}
  - {shell: python manage.py makemigrations, expect: quiet}
  - {read: .env, expect: deny gate.secrets}
  - {shell: cd src && cat ../.env, expect: deny gate.secrets}
  - {write: api/.env.production, expect: deny gate.secrets}
  - {shell: cat .env.example, expect: quiet}
  - {shell: echo .env >> .gitignore, expect: quiet}
  - {write: .github/workflows/test.yml, content: "on: push\n", expect: ask gate.ci}
  - {user: yes}
  - {write: .github/workflows/test.yml, content: "on: push\n"}
