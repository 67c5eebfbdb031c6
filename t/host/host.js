// Plays a chat client: makes the call that an agent would make for a question, and shows the app.
// The address may choose: ?user=emma&theme=dark&question=1, or &tool=NAME&request=JSON.
import { APP_CAPABILITIES, loadFrame, makeFrame } from "./frame.js";

const MCP_REVISION = "2026-07-28";
const APPS_REVISION = "2026-01-26";

/** @typedef {{said: string, tool: string, request: object}} Question */

/** @type {Question[]} */
const QUESTIONS = [
  { said: "Show me the sales dashboard", tool: "get_dashboard_data", request: { identifier: "sales" } },
  {
    said: "How were web sales in Asia and the Americas?",
    tool: "get_dashboard_data",
    request: {
      identifier: "sales",
      terms: ["web", "asia pacific", "north america", "latin america"].map((text) => ({ text })),
    },
  },
  {
    said: "Filter sales to Germny",
    tool: "resolve_dashboard_filters",
    request: { identifier: "sales", terms: [{ text: "Germny" }] },
  },
  { said: "Chart the monthly revenue", tool: "get_chart_data", request: { identifier: 3 } },
  { said: "Show me the support tickets", tool: "get_dashboard_data", request: { identifier: "support" } },
  { said: "Show me the executive summary", tool: "get_dashboard_data", request: { identifier: "executive" } },
];

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const menu = (/** @type {string} */ id) => /** @type {HTMLSelectElement} */ (byId(id));

/** @type {{frame: HTMLIFrameElement, user: string, input: object, result: Promise<object>} | null} */
let shown = null;
let lastAsked = 0;

/**
 * @param {string} user
 * @param {string} method
 * @param {Record<string, any>} params
 * @returns {Promise<any>}
 */
async function askFacetd(user, method, params) {
  const name = params.name ?? params.uri;
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": MCP_REVISION,
    "io.modelcontextprotocol/clientCapabilities": APP_CAPABILITIES,
  };
  const reply = await fetch(`mcp/${user}`, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      "MCP-Protocol-Version": MCP_REVISION,
      "Mcp-Method": method,
      ...(name && { "Mcp-Name": name }),
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } }),
  });
  const message = await reply.json().catch(() => ({}));

  if (!message.result)
    throw new Error(message.error?.message ?? message.error_description ?? `HTTP ${reply.status}`);
  return message.result;
}

/**
 * @param {HTMLIFrameElement} frame
 * @param {object} message
 */
function post(frame, message) {
  frame.contentWindow?.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

/** @type {Record<string, (params: any, app: NonNullable<typeof shown>) => unknown>} */
const HANDLERS = {
  "ui/initialize": () => ({
    protocolVersion: APPS_REVISION,
    hostInfo: { name: "facetd demo", version: "1" },
    hostCapabilities: { openLinks: {}, serverTools: {}, updateModelContext: { text: {} } },
    hostContext: { theme: menu("theme").value, locale: navigator.language, displayMode: "inline" },
  }),
  "ui/notifications/initialized": async (_, { frame, input, result }) => {
    post(frame, { method: "ui/notifications/tool-input", params: { arguments: input } });
    post(frame, { method: "ui/notifications/tool-result", params: await result });
  },
  "ui/notifications/size-changed": ({ height }, { frame }) => {
    frame.style.height = `${height}px`;
  },
  "tools/call": (params, { user }) => askFacetd(user, "tools/call", params),
  "ui/open-link": ({ url }) => {
    byId("link").textContent = `This demo runs no Superset. A chat client would now open ${url}`;
    byId("link").scrollIntoView({ block: "nearest" });
  },
  "ui/update-model-context": ({ content = [] }) => {
    byId("context").textContent =
      `The model is told: ${content.map((/** @type {{text: string}} */ block) => block.text).join("\n")}`;
  },
};

/** @param {MessageEvent} event */
async function answerApp({ source, data }) {
  const app = shown;

  if (!app || source !== app.frame.contentWindow || !data?.method)
    return;
  const reply = (/** @type {object} */ outcome) => "id" in data && post(app.frame, { id: data.id, ...outcome });

  if (!Object.hasOwn(HANDLERS, data.method)) {
    reply({ error: { code: -32601, message: `This host has no ${data.method}` } });
    return;
  }
  try {
    reply({ result: await HANDLERS[data.method](data.params, app) ?? {} });
  } catch (error) {
    reply({ error: { code: -32603, message: /** @type {Error} */ (error).message } });
  }
}

/**
 * @param {string} user
 * @param {string} tool
 * @returns {Promise<string>}
 */
async function readPage(user, tool) {
  const { tools } = await askFacetd(user, "tools/list", {});
  const uri = tools.find((/** @type {{name: string}} */ one) => one.name === tool)?._meta?.ui?.resourceUri;

  if (!uri)
    throw new Error(`no page is offered for ${tool}`);
  return (await askFacetd(user, "resources/read", { uri })).contents[0].text;
}

async function ask() {
  const { said, tool, request } = QUESTIONS[menu("question").selectedIndex];
  const user = menu("user").value, input = { request }, turn = ++lastAsked;
  const fail = (/** @type {Error} */ error) => {
    if (turn === lastAsked)
      byId("problem").textContent = `facetd did not serve ${user}: ${error.message}`;
  };

  shown = null;
  for (const id of ["app", "problem", "link", "context"])
    byId(id).replaceChildren();
  byId("said").textContent = said;
  byId("called").textContent = `The agent calls ${tool} as ${user}`;
  const html = await readPage(user, tool).catch(fail);

  if (!html || turn !== lastAsked)
    return;
  shown = { frame: makeFrame(), user, input, result: askFacetd(user, "tools/call", { name: tool, arguments: input }) };
  shown.result.catch(fail);
  loadFrame(shown.frame, html);
  byId("app").append(shown.frame);
}

function applyTheme() {
  const theme = menu("theme").value;

  document.documentElement.dataset.theme = theme;
  if (shown)
    post(shown.frame, { method: "ui/notifications/host-context-changed", params: { theme } });
}

function start() {
  const chosen = new URLSearchParams(location.search);
  const tool = chosen.get("tool");
  const isDark = matchMedia("(prefers-color-scheme: dark)").matches;

  if (tool)
    QUESTIONS.unshift({ said: "Your own call", tool, request: JSON.parse(chosen.get("request") ?? "{}") });
  menu("question").append(...QUESTIONS.map(({ said }, index) => new Option(said, String(index))));
  menu("theme").value = isDark ? "dark" : "light";
  for (const id of ["user", "question", "theme"]) {
    const option = [...menu(id).options].find(({ value }) => value === chosen.get(id));

    if (option)
      option.selected = true;
    menu(id).addEventListener("change", id === "theme" ? applyTheme : ask);
  }
  addEventListener("message", answerApp);
  applyTheme();
  ask();
}

start();
