/**
 * @typedef {object} Message
 * @property {number} seq
 * @property {string} id
 * @property {string} ref
 * @property {string} kind
 * @property {{id: string, name: string}} author
 * @property {string} text
 * @property {string} time
 * @property {Record<string, string> | null} states
 */

/** @typedef {{at: string, state?: string, text: string}} Step */

/**
 * @typedef {object} Approval
 * @property {string} id
 * @property {string} agent
 * @property {string} channel
 * @property {string} room
 * @property {string} text
 * @property {boolean} [question]
 * @property {string} [grant]
 * @property {string} until
 */

const pageSize = 1000;
const maxShown = 500;
const room = new URLSearchParams(location.search).get("room") || "general";
const messagesPath = `v1/rooms/${encodeURIComponent(room)}/messages`;

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string) => HTMLInputElement} */
const input = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * Children that are strings become text, never markup.
 * @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className: string, ...children: (Node | string)[]) => HTMLElementTagNameMap[Tag]}
 */
const element = (tag, className, ...children) => {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
};

/** @type {(time: string) => string} */
const clock = (time) => new Date(time).toLocaleTimeString();

/** @type {(path: string, body?: object) => Promise<any>} */
const call = async (path, body) => {
  const response = await fetch(path, body && { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("Gavel cannot be reached.");
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  if (response.status === 401) throw new Error("You are signed out. Run “gavel console” for a new link.");
  const refusal = await response.json().catch(() => ({})); // a proxy's is not JSON
  throw new Error(refusal.error ?? `Gavel cannot be reached (${response.status}).`);
};

/** @type {(error: unknown) => string} */
const reason = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(step: Step) => HTMLElement} */
const stepOf = ({ at, state, text }) => element("li", "", `${clock(at)} ${state ? `${state}: ` : ""}${text}`);

/**
 * Alone, "passed" would read as a success.
 * @type {(state: string) => string}
 */
const inWords = (state) => (state === "passed" ? "passed (its judge saw no need to speak)" : state);

/** @type {(message: Message, agent: string, state: string, open: boolean) => HTMLElement} */
const storyOf = (message, agent, state, open) => {
  const steps = element("ol", "steps");
  const story = element("details", "", element("summary", state, `${agent}: ${inWords(state)}`), steps);
  story.dataset.agent = agent;
  story.open = open;
  story.addEventListener("toggle", async () => {
    if (!story.open) return;
    try {
      const why = await call(`${messagesPath}/${encodeURIComponent(message.id)}/why`);
      keepingPlace(() => steps.replaceChildren(...why.agents[agent].steps.map(stepOf)));
    } catch (error) {
      steps.replaceChildren(reason(error));
    }
  });
  return story;
};

/**
 * Stories that are open in the item it replaces stay open.
 * @type {(message: Message, replaced?: HTMLElement) => HTMLElement}
 */
const itemOf = (message, replaced) => {
  const opened = [...(replaced?.querySelectorAll("details") ?? [])].filter((d) => d.open).map((d) => d.dataset.agent);
  const text = element("p", "text", message.text);
  text.dir = "auto";
  return element("li", message.kind,
    element("bdi", "author", message.author.name),
    // Anyone can take any name, so the id is shown too.
    element("span", "meta", element("bdi", "", message.author.id), ` · ${clock(message.time)} · ${message.ref}`),
    text,
    ...Object.entries(message.states ?? {})
      .filter(([agent]) => `agent:${agent}` !== message.author.id)
      .map(([agent, state]) => storyOf(message, agent, state, opened.includes(agent))),
  );
};

/**
 * Follows the end of the room through a change, unless the reader has scrolled away.
 * @type {(change: () => void) => void}
 */
const keepingPlace = (change) => {
  const view = byId("view");
  const following = view.scrollHeight - view.scrollTop - view.clientHeight < 40;
  change();
  if (following) view.scrollTop = view.scrollHeight;
};

/** @type {Map<number, {item: HTMLElement, shown: string}>} */
const rows = new Map();

/** @type {(messages: Message[]) => void} */
const show = (messages) => {
  const kept = new Set(messages.map((message) => message.seq));
  for (const [seq, row] of rows) {
    if (kept.has(seq)) continue;
    row.item.remove();
    rows.delete(seq);
  }
  for (const message of messages) {
    const shown = JSON.stringify(message);
    const row = rows.get(message.seq);
    if (row?.shown === shown) continue;
    const item = itemOf(message, row?.item);
    if (row) row.item.replaceWith(item);
    else byId("messages").append(item);
    rows.set(message.seq, { item, shown });
  }
};

/**
 * Spells out the characters that could hide or reorder a part of what is approved.
 * @type {(text: string) => string}
 */
const unmasked = (text) => text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (c) => `\\u{${c.codePointAt(0)?.toString(16)}}`);

/** @type {(approval: Approval) => HTMLElement} */
const formOf = (approval) => {
  const { id, agent, question, grant } = approval;
  const problem = element("p", "trouble");
  /** @type {(response: object) => Promise<void>} */
  const respond = (response) =>
    call("v1/answer", { agent, id, ...response }).then(refreshSoon, (error) => problem.replaceChildren(reason(error)));
  /** @type {(label: string, response: object) => HTMLElement} */
  const button = (label, response) => {
    const node = element("button", "", label);
    node.type = "button";
    // The second click of a pair would land on whichever request took this one's place.
    node.addEventListener("click", (event) => event.detail > 1 || respond(response));
    return node;
  };
  const words = element("input", "");
  words.required = true;
  words.ariaLabel = "Answer";
  const choices = question ? [words, element("button", "", "Answer")] : [button("Approve once", { approve: true })];
  if (grant && !question) choices.push(button("Approve for the conversation", { approve: true, always: true }));
  const form = element("form", question ? "question" : "approval",
    element("span", "author", `${agent} ${question ? "has a question" : "needs approval"}`),
    element("span", "meta", element("bdi", "", `${approval.channel}:${approval.room}`), ` · ${id} · until ${clock(approval.until)}`),
    element("p", "text", question ? approval.text : unmasked(approval.text)),
    problem,
    element("div", "choices", ...choices, button("Decline", { decline: true })),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    respond({ text: words.value });
  });
  return form;
};

/** @type {Map<string, HTMLElement>} */
const forms = new Map();

/**
 * Forms that are shown already are left alone, with whatever has been typed in them.
 * @type {(approvals: Approval[]) => void}
 */
const showWaiting = (approvals) => {
  const open = new Map(approvals.map((approval) => [`${approval.agent} ${approval.id}`, approval]));
  for (const [key, form] of forms) {
    if (open.has(key)) continue;
    form.remove();
    forms.delete(key);
  }
  for (const [key, approval] of open) {
    if (!forms.has(key)) forms.set(key, byId("waiting").appendChild(formOf(approval)));
  }
};

/** Reads again all that is shown, since any of it may have changed, and all that is newer. */
const refresh = async () => {
  const [oldest = 1] = rows.keys();
  /** @type {Message[]} */
  let newest = [];
  for (let more = true; more; ) {
    const { messages } = await call(`${messagesPath}?after=${newest.at(-1)?.seq ?? oldest - 1}&limit=${pageSize}`);
    newest = newest.concat(messages).slice(-maxShown);
    more = messages.length === pageSize;
  }
  const { approvals } = await call("v1/approvals");
  keepingPlace(() => {
    show(newest);
    showWaiting(approvals);
  });
};

let refreshing = Promise.resolve();
let queued = false;

/** However many steps arrive, one refresh runs and at most one waits. */
const refreshSoon = () => {
  if (queued) return;
  queued = true;
  refreshing = refreshing.then(async () => {
    await new Promise((resolve) => setTimeout(resolve, 100));
    queued = false;
    await refresh().then(
      () => byId("connection").replaceChildren(),
      (error) => byId("connection").replaceChildren(reason(error)),
    );
  });
};

const greet = async () => {
  /** @type {{agents: {name: string}[]}} */
  const { agents } = await call("v1/status");
  const mentions = agents.map((agent) => `@${agent.name}`);
  byId("hint").replaceChildren(
    `Mention ${mentions.join(" or ")} to ask something, or just talk. ` +
    "Open the state under a message to see why it was or was not answered.",
  );
  input("text").placeholder = mentions[0] === "@guide" ? "@guide how do I pause an agent?" : `${mentions[0]} …`;
};

/** A browser gives up on a stream that is refused, so the page reconnects by itself. */
const listen = async () => {
  try {
    await greet();
  } catch (error) {
    byId("connection").replaceChildren(`${reason(error)} Trying again…`);
    setTimeout(listen, 2000);
    return;
  }
  const events = new EventSource("v1/events");
  const poll = setInterval(refreshSoon, 5000); // editing, deleting and forgetting may bring no event
  events.addEventListener("open", refreshSoon);
  events.addEventListener("message", refreshSoon);
  events.addEventListener("error", () => {
    events.close();
    clearInterval(poll);
    setTimeout(listen, 500);
  });
};

/** The text last submitted keeps its id until it is accepted, so that sending it again cannot repeat it. */
let draft = { id: "", text: "" };

byId("compose").addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = input("text").value;
  if (text !== draft.text) draft = { id: crypto.getRandomValues(new Uint32Array(2)).join("-"), text };
  try {
    await call(messagesPath, { ...draft, author: { id: input("name").value } });
  } catch (error) {
    byId("problem").replaceChildren(`Not sent: ${reason(error)}`);
    return;
  }
  byId("problem").replaceChildren();
  if (draft.text === text) draft = { id: "", text: "" };
  if (input("text").value === text) input("text").value = "";
  byId("view").scrollTop = byId("view").scrollHeight;
  refreshSoon();
});

input("room").value = room;
input("name").value = localStorage.getItem("name") || "you";
input("name").addEventListener("change", () => localStorage.setItem("name", input("name").value));
listen();
