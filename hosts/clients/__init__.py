"""One package for each agent client. Its `HOST` puts four modules together:

- `tools`: what the client calls its tools, and how it reports their results. See `host.Dialect`.
- `hooks`: reads a hook's input as `hook_events`, and writes the reply.
- `settings`: what `install` writes, and what in the client's settings would keep the hooks from firing.
- `transcript`: the one decoder of its transcripts, for the hooks and for `check`. See `transcripts`.
"""
