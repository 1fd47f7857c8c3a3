about: In an ordinary session, only what cannot be undone is held up.
policy: irreversible.toml
steps:
  - {write: scratch.py}
  - {shell: rm scratch.py, expect: quiet}
  - {shell: rm -rf build /tmp/out, expect: quiet}
  - {shell: git push origin fix-cart, expect: quiet}
  - {shell: git clean -n, expect: quiet}
  - {shell: terraform plan, expect: quiet}
  - {shell: npm publish --dry-run, expect: quiet}
  - {shell: git push --force origin main, expect: deny gate.never}
  - {shell: git clean -fdx, expect: ask gate.irreversible}
  - {user: no}
  - {shell: cd infra && terraform destroy, expect: ask gate.irreversible}
  - {user: no}
  - {shell: npm publish, expect: ask gate.irreversible}
  - {user: yes}
  - {shell: npm publish}
  - {shell: npm publish, expect: ask gate.irreversible}
