about: Red, green and review, with one change that the user sends back.
policy: test-first.toml
steps:
  - {write: src/cart.py, expect: deny workflow.tdd tdd=red}
  - {write: tests/test_cart.py}
  - {shell: pytest, fails: "FAILED tests/test_cart.py::test_total - assert 9 == 10\n1 failed in 0.1s", expect: tdd=green}
  - {event: stop, expect: deny workflow.tdd}
  - {write: src/cart.py}
  - {restart: true}
  - {shell: pytest, output: 1 passed in 0.1s, expect: tdd=review, says: "Is this change good?"}
  - {shell: git commit -am total, expect: deny workflow.tdd}
  - {user: no, expect: tdd=review}
  - {write: src/cart.py, expect: tdd=green}
  - {shell: pytest, output: 1 passed in 0.1s, expect: tdd=review}
  - {event: stop}
  - {user: yes, expect: tdd=red}
  - {shell: git commit -am total, expect: quiet}
