"""What each agent client calls its tools and how it reports them, for live hooks and recorded runs alike.

The modules `claude`, `codex` and `gemini` are pure and have the same names:

- `call_fields(tool, input)`: the `kind` of a `tool_call` event, with its fields.
- `action_of(tool, input)`: the name and arguments, if the tool is one of batonpass's own actions.
- `context_tokens(usage)`: the size of the latest request, or None if the record does not say.
- `is_host_notice(text)`: whether a prompt was written by the client and not by a person.
- `TOOLS`: the built-in tools that change nothing, for `Engine(tools=...)`.

Each also reads what its client says of how a call ended, in the terms of `outcomes`.
"""
