// JSON-RPC with the host, by postMessage. It is the page's only way to reach anything.

const PROTOCOL_VERSION = '2026-01-26';
// Longer than any tool's own time limit, so that it ends only a request that the host dropped.
const REPLY_TIMEOUT_MS = 120000;
const METHOD_NOT_FOUND = -32601;

/** @type {Map<unknown, (message: any) => void>} */
const awaitedReplies = new Map();
/** @type {Map<string, (params: any) => void>} */
const hostHandlers = new Map();
let lastRequestId = 0;

/** A tool's refusal or failure. */
class ToolError extends Error {
	/**
	 * @param {string} message
	 * @param {string} [type] The reply's `error_type`.
	 */
	constructor(message, type) {
		super(message);
		this.type = type;
	}
}

/** @param {object} message */
function postToHost(message) {
	window.parent.postMessage({ jsonrpc: '2.0', ...message }, '*');
}

/**
 * @param {string} method
 * @param {object} [params]
 */
function notifyHost(method, params = {}) {
	postToHost({ method, params });
}

/**
 * @param {string} method
 * @param {object} params
 * @returns {Promise<any>}
 */
function askHost(method, params) {
	const id = ++lastRequestId;

	return new Promise((resolve, reject) => {
		const timer = setTimeout(settle, REPLY_TIMEOUT_MS,
			{ error: { message: 'No answer came in time.' } });

		/** @param {any} message */
		function settle(message) {
			clearTimeout(timer);
			awaitedReplies.delete(id);
			if (message.error)
				reject(new Error(message.error.message));
			else
				resolve(message.result);
		}
		awaitedReplies.set(id, settle);
		postToHost({ id, method, params });
	});
}

/** @param {MessageEvent} event */
function receiveFromHost({ source, data: message }) {
	if (source !== window.parent || message?.jsonrpc !== '2.0')
		return;
	if (!message.method) {
		awaitedReplies.get(message.id)?.(message);
		return;
	}
	const { id, method, params } = message;
	const handler = hostHandlers.get(method);

	handler?.(params ?? {});
	if (id === undefined)
		return;
	if (handler || method === 'ping')
		postToHost({ id, result: {} });
	else
		postToHost({ id, error: { code: METHOD_NOT_FOUND, message: 'Method not found' } });
}

/**
 * Starts to listen, and greets the host.
 * @param {Record<string, (params: any) => void>} handlers What to do for each of the host's methods.
 * @returns {Promise<{hostCapabilities?: Record<string, object>, hostContext?: HostContext}>}
 */
function connectToHost(handlers) {
	for (const [method, handler] of Object.entries(handlers))
		hostHandlers.set(method, handler);
	window.addEventListener('message', receiveFromHost);
	return askHost('ui/initialize', {
		appInfo: { name: 'facetd', version: '1' },
		appCapabilities: {},
		protocolVersion: PROTOCOL_VERSION,
	});
}

/**
 * A tool's message without its advice to the model, which a person cannot follow. The first
 * sentence says what happened, so it always stays.
 * @param {string} text
 */
function withoutAdvice(text) {
	const advice = /^(Send|Call|Ask (for|the user))\b|`search`|\b(get|list|query)_[a-z_]+\b/;

	return text.split(/(?<=\.) (?=[A-Z`])/)
		.filter((sentence, i) => i === 0 || !advice.test(sentence)).join(' ');
}

/**
 * The JSON of a tool's result. Throws a ToolError if the tool failed.
 * @param {ToolResult} result
 * @returns {any}
 */
function readToolResult(result) {
	const text = result.content?.find(part => part.type === 'text')?.text ?? '';
	const reply = result.structuredContent ?? parseObject(text);

	if (reply && !reply.error && !result.isError)
		return reply;
	const error = reply?.error?.message ?? reply?.error ?? text;

	throw new ToolError(
		withoutAdvice(String(error).replace(/^Error: /, '')) || 'The reply was empty.',
		reply?.error_type);
}

/** @param {string} text */
function parseObject(text) {
	try {
		return text.startsWith('{') ? JSON.parse(text) : null;
	} catch {
		return null;
	}
}

/**
 * Calls a tool as the user.
 * @param {string} name
 * @param {object} request The tool's arguments. Members that are undefined are left out.
 * @returns {Promise<any>} As readToolResult().
 */
async function callTool(name, request) {
	const params = { name, arguments: { request: JSON.parse(JSON.stringify(request)) } };

	return readToolResult(await askHost('tools/call', params));
}

/**
 * Keeps a late reply from overwriting a newer one. Call the result before each request. It returns
 * a function that tells whether that request is still the newest.
 */
function requestSequence() {
	let newest = 0;

	return () => {
		const own = ++newest;

		return () => own === newest;
	};
}

/** @param {unknown} error Whatever was thrown. */
function errorText(error) {
	return error instanceof Error ? error.message : String(error);
}
