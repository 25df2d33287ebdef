// @ts-check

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

const pageSize = 1000;
const openStates = ["pending", "held", "running"];
const room = new URLSearchParams(location.search).get("room") || "general";
const messagesPath = `v1/rooms/${encodeURIComponent(room)}/messages`;

/** @type {Map<number, {item: HTMLElement, shown: string, open: boolean}>} */
const rows = new Map();
let newest = 0;

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string) => HTMLInputElement} */
const input = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * Children that are strings become text, never markup.
 * @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement}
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
  const response = await fetch(path, body && { method: "POST", body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
};

/** @type {(work: () => Promise<void>) => Promise<void>} */
const reporting = (work) =>
  work().then(
    () => byId("problem").replaceChildren(),
    (error) => byId("problem").replaceChildren(error.message),
  );

/** @type {(message: Message, agent: string, state: string) => HTMLElement} */
const storyOf = (message, agent, state) => {
  const steps = element("ol", "steps");
  const story = element("details", "", element("summary", state, `${agent}: ${state}`), steps);
  story.addEventListener("toggle", () =>
    reporting(async () => {
      const why = await call(`${messagesPath}/${encodeURIComponent(message.id)}/why`);
      /** @type {Step[]} */
      const taken = why.agents[agent].steps;
      steps.replaceChildren(...taken.map((s) => element("li", "", `${clock(s.at)} ${s.state ? `${s.state}: ` : ""}${s.text}`)));
    }),
  );
  return story;
};

/** @type {(message: Message) => void} */
const show = (message) => {
  const shown = JSON.stringify(message);
  const row = rows.get(message.seq);
  if (row?.shown === shown) return;
  const states = Object.entries(message.states ?? {}).filter(([agent]) => `agent:${agent}` !== message.author.id);
  const item = element("li", message.kind,
    element("span", "author", message.author.name),
    element("span", "meta", `${clock(message.time)} · ${message.ref}`),
    element("p", "text", message.text),
    ...states.map(([agent, state]) => storyOf(message, agent, state)),
  );
  if (row) {
    row.item.replaceWith(item);
  } else {
    byId("messages").append(item);
    newest = message.seq;
  }
  rows.set(message.seq, { item, shown, open: states.some(([, state]) => openStates.includes(state)) });
};

/** The oldest message known to have changed since the last refresh. */
let changedSince = Infinity;

/** Reads the room again from its oldest message that may have changed. */
const refresh = async () => {
  const before = newest;
  let after = Math.min(newest, changedSince - 1, ([...rows].find(([, row]) => row.open)?.[0] ?? Infinity) - 1);
  changedSince = Infinity;
  for (;;) {
    /** @type {{messages: Message[]}} */
    const { messages } = await call(`${messagesPath}?after=${after}&limit=${pageSize}`);
    messages.forEach(show);
    if (messages.length < pageSize) break;
    after = messages[pageSize - 1].seq;
  }
  if (newest > before) rows.get(newest)?.item.scrollIntoView({ block: "nearest" });
};

let refreshing = Promise.resolve();
let queued = false;

/** However many steps arrive, one refresh runs and at most one waits. */
const refreshSoon = () => {
  if (queued) return;
  queued = true;
  refreshing = refreshing.then(async () => {
    await new Promise((resolve) => setTimeout(resolve, 50));
    queued = false;
    await reporting(refresh);
  });
};

byId("compose").addEventListener("submit", (event) => {
  event.preventDefault();
  reporting(async () => {
    await call(messagesPath, { author: { id: input("name").value }, text: input("text").value });
    input("text").value = "";
    refreshSoon();
  });
});

input("room").value = room;
const events = new EventSource("v1/events");
events.onopen = refreshSoon;
events.onerror = () => byId("problem").replaceChildren("The connection to Gavel is lost. Trying again…");
events.onmessage = (event) => {
  const { seq } = JSON.parse(event.data);
  if (rows.has(seq)) changedSince = Math.min(changedSince, seq);
  refreshSoon();
};

reporting(async () => {
  /** @type {{agents: {name: string}[]}} */
  const { agents } = await call("v1/status");
  byId("hint").replaceChildren(
    `Mention ${agents.map((agent) => `@${agent.name}`).join(" or ")} to ask something, or just talk. ` +
    "Open the state under a message to see why it was or was not answered.",
  );
  input("text").placeholder = `@${agents[0].name} how do I pause an agent?`;
});
