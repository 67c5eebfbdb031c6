// An official client that knows only the server's URL, and signs in whenever the server asks.
// Usage: node sign_in.mjs sdk|client URL
// Each line of input is the parameters of a tools/call. Each line of output is {"open": URL},
// a page for the user's browser, or {"result", "tokens"}, the end of a call.
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import * as current from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [kind, url] = process.argv.slice(2);
const library =
  kind === "sdk" ? { Client, StreamableHTTPClientTransport, UnauthorizedError } : current;
const print = (message) => console.log(JSON.stringify(message));

const listener = createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");

  response.setHeader("Content-Type", "text/plain").end("Back at the client.");
  if (pathname === "/signed-in") listener.emit("callback", searchParams);
}).listen(0, "127.0.0.1");
await once(listener, "listening");

const redirectUrl = `http://127.0.0.1:${listener.address().port}/signed-in`;
const saved = {};
const authProvider = {
  redirectUrl,
  clientMetadata: {
    client_name: "Interop client",
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    token_endpoint_auth_method: "none",
  },
  redirectToAuthorization: (page) => print({ open: page }),
  invalidateCredentials: () => { delete saved.tokens; },
};
for (const name of ["clientInformation", "tokens", "codeVerifier", "discoveryState"]) {
  authProvider[name] = () => saved[name];
  authProvider[`save${name[0].toUpperCase()}${name.slice(1)}`] = (value) => { saved[name] = value; };
}

let client, transport;

async function call(params) {
  try {
    if (!client) {
      const connecting = new library.Client({ name: "interop", version: "1" });

      transport = new library.StreamableHTTPClientTransport(new URL(url), { authProvider });
      await connecting.connect(transport);
      client = connecting;
    }
    return await client.callTool(params);
  } catch (error) {
    if (!(error instanceof library.UnauthorizedError)) throw error;
    const [callback] = await once(listener, "callback");

    await transport.finishAuth(kind === "sdk" ? callback.get("code") : callback);
    return call(params);
  }
}

for await (const line of createInterface(process.stdin).on("close", () => process.exit()))
  print({ result: await call(JSON.parse(line)), tokens: saved.tokens });
