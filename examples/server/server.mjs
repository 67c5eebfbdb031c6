// A child server on the official TypeScript SDK. Run `npm install` here, and name mcp.json
// as `servers` in [extensions]: the tool is then acme.forecast.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const currency = process.env.CURRENCY;

async function forecast({ amount, percent, years }, { mcpReq }) {
  const { "facetd/caller": caller, progressToken } = mcpReq._meta ?? {};
  const amounts = [];

  for (let year = 1; year <= years; year++) {
    amounts.push(Math.round(amount * (1 + percent / 100) ** year));
    if (progressToken !== undefined) {
      await mcpReq.notify({
        method: "notifications/progress",
        params: { progressToken, progress: year, total: years },
      });
    }
  }
  const answer = { amounts, currency, prepared_for: caller?.username ?? null };
  return { content: [{ type: "text", text: JSON.stringify(answer) }], structuredContent: answer };
}

serveStdio(() => {
  const server = new McpServer({ name: "acme", version: "1.0.0" });

  server.registerTool("forecast", {
    description: "Projects an amount that grows at a steady rate.",
    inputSchema: z.object({
      amount: z.number(),
      percent: z.number().describe("Growth per year"),
      years: z.int().min(1).max(30),
    }),
    outputSchema: z.object({
      amounts: z.array(z.number()),
      currency: z.string(),
      prepared_for: z.string().nullable(),
    }),
    annotations: { readOnlyHint: true },
  }, forecast);

  server.registerPrompt("budget", {
    description: "Drafts next year's budget of a region.",
    argsSchema: z.object({ region: z.string() }),
  }, ({ region }) => ({
    messages: [
      { role: "user", content: { type: "text", text: `Draft a budget for ${region}.` } },
    ],
  }));

  server.registerResource("policy", "acme://policy", { mimeType: "text/plain" }, (uri) => ({
    contents: [{ uri: uri.href, text: `Budgets are in whole ${currency}.` }],
  }));
  return server;
});
