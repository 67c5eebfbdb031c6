// Connects to the host, and shows the view that suits the tool's result.

const DASHBOARD_TOOLS = ['get_dashboard_data', 'resolve_dashboard_filters'];

/**
 * A tool's request, in any form that the server takes: in `request`, as JSON text there, or bare.
 * @param {any} toolArguments
 * @returns {Record<string, any>}
 */
function requestOfArguments(toolArguments) {
	const request = toolArguments?.request ?? toolArguments;
	const members = typeof request === 'string' ? parseObject(request.trim()) : request;

	return Object.fromEntries(Object.entries(members ?? {}).filter(([, value]) => value !== null));
}

/**
 * @param {Frame} frame
 * @param {any} input
 * @param {ToolResult} result
 * @returns {View | null}
 */
function createView(frame, input, result) {
	try {
		const reply = readToolResult(result);

		if (!reply.display)
			throw new Error('This reply has nothing to draw. Its answer is in the chat.');
		return DASHBOARD_TOOLS.includes(reply.display.tool) ? new DashboardView(frame, input, reply)
			: new SingleChartView(frame, input, reply);
	} catch (error) {
		frame.showError(error);
		return null;
	}
}

async function main() {
	let frame = new Frame();
	let input = {};
	/** @type {View | null} */
	let view = null;

	function reset() {
		view?.destroy();
		view = null;
		frame.forgetLink();
		frame = new Frame();
	}

	matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => view?.redraw());
	try {
		const { hostContext } = await connectToHost({
			'ui/notifications/tool-input': params => {
				input = requestOfArguments(params.arguments);
			},
			'ui/notifications/tool-result': result => {
				reset();
				view = createView(frame, input, result);
			},
			'ui/notifications/tool-cancelled': () => {
				reset();
				frame.show(notice('info', 'The request was cancelled.'));
			},
			'ui/notifications/host-context-changed': context => {
				if (applyHostContext(context))
					view?.redraw();
			},
			'ui/resource-teardown': () => view?.destroy(),
		});

		applyHostContext(hostContext ?? {});
		notifyHost('ui/notifications/initialized');
		reportHeight();
	} catch (error) {
		frame.showError(error);
	}
}

main();
