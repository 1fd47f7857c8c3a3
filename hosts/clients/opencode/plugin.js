// opencode has no command hooks, so this plugin runs them, with the input and the replies of Claude Code's.
// It decides nothing itself, and without batonpass it lets everything through.
import { spawnSync } from "node:child_process";
import { isMainThread } from "node:worker_threads";

const SETTINGS = {/* settings */};
const HEADLESS = isMainThread && process.argv.includes("run");
const IN_TERMINAL = !isMainThread; // Its own interface runs the plugins in a worker.
const GOES_ON = ["tool-calls", "unknown"];

async function server(input) {
  if (input.batonpass) return {}; // It is installed in two places, and the other copy came first.
  input.batonpass = true;
  const { client, directory } = input;
  const sessions = new Map();

  // Synchronous, because opencode does not wait for a plugin's `event` handler.
  function hook(session, name, fields = {}) {
    const { root } = session;
    const payload = { hook_event_name: name, session_id: root.id, cwd: directory, headless: HEADLESS, ...fields };
    Object.assign(payload, session === root ? { tokens: root.tokens, window: root.window } : { agent_id: session.id });
    const options = { input: JSON.stringify(payload), cwd: directory, encoding: "utf8", windowsHide: true };
    const done = spawnSync(SETTINGS.hook[0], SETTINGS.hook.slice(1), { ...options, timeout: SETTINGS.seconds * 1000 });
    let reply = {};
    try {
      reply = JSON.parse(done.stdout || "{}");
    } catch {}
    if (done.status !== 0 && !root.warned) root.warned = reply.systemMessage = SETTINGS.missing;
    if (reply.systemMessage) root.notices.push(reply.systemMessage);
    const specific = reply.hookSpecificOutput ?? {};
    const refusal = reply.reason ?? specific.permissionDecisionReason;
    return { refusal, context: specific.additionalContext, input: specific.updatedInput };
  }

  async function add(session, part, noReply) {
    const parts = [{ type: "text", metadata: { batonpass: true }, ...part }];
    return (await client.session.prompt({ path: { id: session.id }, body: { ...session.setup, noReply, parts } })).data;
  }

  // An `ignored` message is shown to the user, and kept from the model.
  async function show(root) {
    const text = root.notices.splice(0).join("\n\n");
    if (text && HEADLESS) process.stderr.write(`${text}\n`);
    else if (text) await add(root, { text, ignored: true }, true);
  }

  async function history(id, limit) {
    return (await client.session.messages({ path: { id }, query: { limit } })).data ?? [];
  }

  // A fork does not name its parent, but its copies of the messages keep their times.
  async function parentOf(fork, last) {
    const since = (each) => each.id !== fork.id && each.time.created <= fork.time.created && !each.parentID;
    for (const each of ((await client.session.list()).data ?? []).filter(since)) {
      if (each.time.updated < last.time.created) continue;
      if ((await history(each.id)).some(({ info }) => info.time.created === last.time.created)) return each.id;
    }
  }

  async function open(id) {
    if (sessions.has(id)) return sessions.get(id);
    const info = (await client.session.get({ path: { id } })).data;
    const session = { id, notices: [] };
    session.root = info.parentID ? (await open(info.parentID)).root : session;
    if (!info.parentID) {
      const last = (await history(id, 1))[0]?.info;
      const forked = last && last.time.created < info.time.created;
      const idle = [...sessions.values()].filter((each) => each.root === each && !each.busy);
      const cleared = IN_TERMINAL && !last && idle.sort((a, b) => a.used - b.used).at(-1);
      if (cleared) close(cleared, "clear");
      const source = forked ? "fork" : last ? "resume" : cleared ? "clear" : "startup";
      hook(session, "SessionStart", { source, parent_id: forked ? await parentOf(info, last) : undefined });
    }
    sessions.set(id, session);
    return session;
  }

  function close(root, reason) {
    hook(root, "SessionEnd", { reason });
    for (const each of sessions.values()) if (each.root === root) sessions.delete(each.id);
  }

  function seeAnswer(session, info) {
    if (info.role !== "assistant" || info.summary || session.ended === info.id) return;
    if (info.error?.name === "MessageAbortedError") {
      session.ended = info.id;
      hook(session, "Interrupt");
    } else if (info.finish && !info.error) {
      session.ended = info.id;
      session.tokens = info.tokens.input + info.tokens.cache.read + info.tokens.cache.write;
      info.parentID = session.answering ?? info.parentID;
      session.answering = undefined;
      if (session !== session.root || GOES_ON.includes(info.finish) || session.calling === info.id) return;
      const { refusal } = hook(session, "Stop", { last_assistant_message: takeSaid(session) });
      if (!refusal) return;
      // `opencode run` exits when the turn ends, too soon for a new prompt. With this the turn does not end.
      info.finish = "unknown";
      session.refusal = add(session, { text: refusal, synthetic: true }, true);
      session.refusal.then(() => session.busy || add(session, { text: "Go on.", synthetic: true })).catch(() => {});
    }
  }

  function takeSaid(session) {
    const { said } = session;
    session.said = "";
    return said;
  }

  return {
    async config(config) {
      const environment = IN_TERMINAL ? { BATONPASS_IN_TERMINAL: "1" } : {};
      const batonpass = { type: "local", command: SETTINGS.server, environment, timeout: SETTINGS.seconds * 1000 };
      config.mcp = { batonpass, ...config.mcp };
      // Else a call that nobody can permit ends the run, which looks like a crash.
      if (HEADLESS) config.experimental = { continue_loop_on_deny: true, ...config.experimental };
      config.command = { marathon: SETTINGS.marathon, ...config.command };
    },

    async "chat.message"({ sessionID, variant }, { message, parts }) {
      if (parts.some((part) => part.metadata?.batonpass)) return;
      const session = await open(sessionID);
      Object.assign(session, { used: Date.now(), setup: { agent: message.agent, model: message.model, variant } });
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored);
      const prompt = typed.map((part) => part.text).join("\n");
      const { refusal, context } = hook(session, "UserPromptSubmit", { prompt });
      if (refusal) throw new Error(refusal);
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}0`;
      if (context) parts.push({ id, sessionID, messageID: message.id, type: "text", text: context, synthetic: true });
    },

    async "chat.params"({ sessionID, agent, model }) {
      const session = sessions.get(sessionID);
      if (session?.setup?.agent === agent) session.window = model.limit?.context;
    },

    // The request may have been put together before the refusal was stored.
    async "experimental.chat.messages.transform"(_, { messages }) {
      const session = sessions.get(messages[0]?.info.sessionID);
      const stored = await session?.refusal?.catch(() => {});
      if (!stored) return;
      session.refusal = undefined;
      if (messages.some(({ info }) => info.id === stored.info.id)) return;
      messages.push(stored);
      session.answering = stored.info.id;
    },

    async "experimental.text.complete"({ sessionID }, { text }) {
      if (sessions.has(sessionID)) sessions.get(sessionID).said = text;
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const session = await open(sessionID);
      const call = { tool_name: tool, tool_use_id: callID, tool_input: args };
      const { refusal, input } = hook(session, "PreToolUse", { ...call, said: takeSaid(session) });
      if (refusal) throw new Error(refusal);
      Object.assign(args, input);
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      const session = await open(sessionID);
      const { output, content, metadata, isError } = result ?? {};
      const call = { tool_name: tool, tool_use_id: callID, tool_input: args };
      const { context } = hook(session, "PostToolUse", { ...call, tool_response: { output, content, metadata, isError } });
      if (context && content) content.push({ type: "text", text: context });
      else if (context && result) result.output += `\n\n${context}`;
      if (session === session.root) await show(session);
    },

    async "shell.env"({ sessionID }, { env }) {
      if (sessions.has(sessionID)) env.OPENCODE_SESSION_ID = sessions.get(sessionID).root.id;
    },

    async "experimental.session.compacting"({ sessionID }) {
      const session = await open(sessionID);
      session.tokens = undefined;
      hook(session, "PreCompact");
    },

    event({ event: { type, properties } }) {
      const session = sessions.get(properties?.sessionID);
      if (!session) return;
      const { info, part, status } = properties;
      if (type === "message.updated") seeAnswer(session, info);
      if (type === "message.part.updated" && part.type === "tool") {
        session.calling = part.messageID;
        const call = { tool_name: part.tool, tool_use_id: part.callID, tool_input: part.state.input };
        if (part.state.status === "error") hook(session, "PostToolUseFailure", { ...call, error: part.state.error });
      }
      if (type === "session.compacted") {
        takeSaid(session);
        hook(session, "SessionStart", { source: "compact" });
      }
      if (type === "session.status") {
        session.busy = status.type !== "idle";
        // opencode waits out a limit without a word, which `batonpass run` would take for a hang.
        if (status.type === "retry" && HEADLESS) console.error(JSON.stringify({ ...status, sessionID: session.root.id }));
        if (!session.busy && session === session.root) show(session).catch(() => {});
      }
    },

    async dispose() {
      for (const each of [...sessions.values()]) if (each.root === each) close(each, "exit");
    },
  };
}

export default { id: "batonpass", server };
