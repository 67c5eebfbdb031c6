// The frame in which a host runs an app that declares no domains.

const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline';" +
  " img-src data:; media-src data:; base-uri 'none'; form-action 'none'";

/** What a client declares to be offered apps. */
export const APP_CAPABILITIES = {
  extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } },
};

/**
 * An empty frame, whose document will have no origin.
 * @returns {HTMLIFrameElement}
 */
export function makeFrame() {
  const frame = document.createElement("iframe");

  frame.title = "facetd's app";
  frame.sandbox.add("allow-scripts");
  return frame;
}

/**
 * @param {HTMLIFrameElement} frame
 * @param {string} html
 */
export function loadFrame(frame, html) {
  frame.srcdoc = `<meta http-equiv="Content-Security-Policy" content="${POLICY}">${html}`;
}
