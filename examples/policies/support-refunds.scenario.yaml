about: Refunds need a verified customer and a note, and big or many ones need a human.
policy: support-refunds.toml
steps:
  - {tool: lookup_order, input: {order: 17}, expect: quiet ticket=unverified}
  - {tool: refund, input: {order: 17, amount: 40}, expect: deny workflow.ticket, says: verify_customer}
  - {tool: verify_customer, input: {postcode: "1011"}, fails: The postcode does not match, expect: ticket=unverified}
  - {tool: verify_customer, input: {postcode: "1012"}, expect: ticket=verified}
  - {tool: refund, input: {order: 17, amount: 40}, expect: quiet}
  - {event: stop, expect: deny gate.note-the-refund}
  - {tool: refund, input: {order: 18, amount: 150}, expect: ask gate.big-refund}
  - {user: yes}
  - {tool: refund, input: {order: 18, amount: 150}}
  - {tool: refund, input: {order: 19, amount: 5}, expect: ask gate.many-refunds}
  - {user: no}
  - {tool: add_note, input: {text: Both parcels arrived broken}}
  - {event: stop}
  - {session: another customer, tool: refund, input: {order: 20, amount: 5}, expect: deny ticket=unverified}
