// An official client that knows only the server's URL signs in, makes one call and prints it.
// Usage: node sign_in.mjs '{"client": "sdk" or "client", "url": URL, "user": NAME, "call": PARAMS}'
import * as current from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const job = JSON.parse(process.argv[2]);
const library = job.client === "sdk" ? { Client, StreamableHTTPClientTransport } : current;

// Never fetched: the browser below stops at the redirect.
const redirectUrl = "http://127.0.0.1/signed-in";

// Follows redirects and submits the login and consent forms. Returns the callback's parameters.
async function browse(url) {
  const cookies = new Map();
  let body;

  while (!url.href.startsWith(redirectUrl)) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const method = body ? "POST" : "GET";
    const response = await fetch(url, { method, body, headers, redirect: "manual" });
    const page = await response.text();

    if (response.status >= 400) throw new Error(page);
    for (const line of response.headers.getSetCookie())
      cookies.set(line.split("=")[0], line.split(";")[0]);
    const prompt = page.match(/name="prompt" value="(\w+)"/)?.[1];
    body = prompt && new URLSearchParams({ prompt, login: job.user, password: "any" });
    url = new URL(response.headers.get("location") ?? page.match(/action="(.*?)"/)[1], url);
  }
  return url.searchParams;
}

const saved = {};
const authProvider = {
  redirectUrl,
  clientMetadata: { redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
  redirectToAuthorization: (url) => { saved.authorization = url; },
};
for (const name of ["clientInformation", "tokens", "codeVerifier", "discoveryState"]) {
  authProvider[name] = () => saved[name];
  authProvider[`save${name[0].toUpperCase()}${name.slice(1)}`] = (value) => { saved[name] = value; };
}

const newClient = () => new library.Client({ name: "interop", version: "1" });
const newTransport = () =>
  new library.StreamableHTTPClientTransport(new URL(job.url), { authProvider });

const refused = newTransport();
await newClient().connect(refused).catch((error) => {
  if (!saved.authorization) throw error;
});
const callback = await browse(saved.authorization);
await refused.finishAuth(job.client === "sdk" ? callback.get("code") : callback);

const client = newClient();
await client.connect(newTransport());
console.log(JSON.stringify({
  asked: Object.fromEntries(saved.authorization.searchParams),
  token: saved.tokens.access_token,
  result: await client.callTool(job.call),
}));
await client.close();
