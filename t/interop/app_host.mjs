// A host made of the official client and AppBridge, for a browser. esbuild bundles it.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { AppBridge, PostMessageTransport, getToolUiResourceUri }
  from "@modelcontextprotocol/ext-apps/app-bridge";
import { APP_CAPABILITIES, loadFrame, makeFrame } from "../host/frame.js";

const INFO = { name: "interop", version: "1" };
const ABILITIES = { openLinks: {}, serverTools: {}, updateModelContext: { text: {} } };

const clients = new Map();

async function connect(user, isStateless) {
  const client = new Client(INFO, {
    capabilities: APP_CAPABILITIES,
    ...(isStateless && { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
  });

  await client.connect(new StreamableHTTPClientTransport(new URL(`mcp/${user}`, location.href)));
  return { client, tools: (await client.listTools()).tools };
}

// While `seen.holds` names a tool, its replies wait in `seen.held` for the test to release them.
// While `seen.fails` does, its calls fail.
async function relay(client, seen, params) {
  const call = { ...params, result: null };
  const isHeld = seen.holds === params.name;

  if (seen.fails === params.name)
    throw new Error("The connection was lost");
  seen.calls.push(call);
  const result = await client.callTool(params);

  if (isHeld)
    await new Promise((release) => seen.held.push(release));
  return call.result = result;
}

// Does what a chat client does when the model calls a tool. `seen` records what follows.
window.show = async ({ user, tool, request, isStateless }) => {
  const key = `${user} ${isStateless}`;

  if (!clients.has(key))
    clients.set(key, await connect(user, isStateless));
  const { client, tools } = clients.get(key);
  const uri = getToolUiResourceUri(tools.find(({ name }) => name === tool));
  const [page] = (await client.readResource({ uri })).contents;
  const seen = window.seen = { calls: [], links: [], contexts: [], errors: [], held: [], height: 0 };
  const frame = makeFrame();

  await window.bridge?.close();
  const bridge = window.bridge = new AppBridge(null, INFO, ABILITIES, {
    hostContext: { theme: "light", locale: "en-US" },
  });

  bridge.onerror = (error) => seen.errors.push(String(error));
  bridge.oncalltool = (params) => relay(client, seen, params);
  bridge.onopenlink = async ({ url }) => {
    seen.links.push(url);
    return {};
  };
  bridge.onupdatemodelcontext = async ({ content }) => {
    seen.contexts.push(content[0].text);
    return {};
  };
  bridge.onsizechange = ({ height }) => seen.height = height;
  frame.style = "position: fixed; inset: 0; width: 100%; height: 100%; border: 0";
  document.body.replaceChildren(frame);
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  await new Promise((done) => {
    bridge.oninitialized = done;
    loadFrame(frame, page.text);
  });
  await bridge.sendToolInput({ arguments: { request } });
  await bridge.sendToolResult(await relay(client, seen, { name: tool, arguments: { request } }));
};
