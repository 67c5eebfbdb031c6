// A real OpenID provider, with open registration and a login form that takes any name.
// Usage: node provider.mjs PORT RESOURCE ALGORITHM.  Each start makes a new signing key.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import Provider, { errors } from "oidc-provider";

const [port, resource, alg] = process.argv.slice(2);
const scopes = ["superset:read", "superset:write"];
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

const provider = new Provider(`http://127.0.0.1:${port}`, {
  jwks: { keys: [{ ...privateKey.export({ format: "jwk" }), kid: randomUUID(), alg }] },
  clientDefaults: { id_token_signed_response_alg: alg },
  scopes: ["openid", "offline_access", ...scopes],
  pkce: { required: () => true },
  features: {
    registration: { enabled: true },
    resourceIndicators: {
      enabled: true,
      getResourceServerInfo(_context, asked) {
        if (asked !== resource) throw new errors.InvalidTarget();
        return { scope: scopes.join(" "), accessTokenFormat: "jwt", jwt: { sign: { alg } } };
      },
    },
  },
});
provider.listen(Number(port), "127.0.0.1", () => console.log("listening"));
