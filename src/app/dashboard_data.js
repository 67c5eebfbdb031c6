// Fetches a dashboard's numbers under one set of selections.

// The most that get_dashboard_data gives.
const MOST_CHARTS = 30;
const MOST_ROWS = 1000;
// A table with this many rows is not worth a call for more.
const ENOUGH_TABLE_ROWS = 100;

/**
 * @typedef {object} DashboardRequest
 * @property {number | string} identifier
 * @property {FilterState} [filter_state]
 * @property {string} [permalink_key]
 * @property {Term[]} [terms]
 * @property {Record<string, object>} [applied_filters]
 */

/** A change of selections makes a new one, so numbers of different selections never mix. */
class DashboardData {
	/** @param {DashboardRequest} request */
	constructor(request) {
		this.request = request;
		/** @type {Map<string | undefined, any>} The replies, by the tab that was asked for. */
		this.replies = new Map();
		/** @type {Map<number, any>} The replies of get_chart_data. */
		this.wholeCharts = new Map();
	}

	/** Whether the model added conditions that no filter and no link holds. */
	get hasConditions() {
		return Object.keys(this.request.applied_filters ?? {}).length > 0;
	}

	/**
	 * Uses the model's own reply if nothing in it is cut, which spares the warehouse a second run.
	 * @param {any} reply To a call that named no tab.
	 */
	adopt(reply) {
		/** @param {any} part */
		const isWhole = part => !part.truncated && !part.error && (part.queries ?? []).every(isWhole);

		if (!reply.charts_truncated && !reply._response_truncated && reply.charts?.every(isWhole))
			this.replies.set(undefined, reply);
	}

	/** @param {string} [tab] */
	async reply(tab) {
		if (!this.replies.has(tab)) {
			this.replies.set(tab, await callTool('get_dashboard_data', { ...this.request, tab,
				apply: false, max_charts: MOST_CHARTS, sample_rows: MOST_ROWS }));
		}
		return this.replies.get(tab);
	}

	/** A reply for the title and the filters, which runs as few charts as a call can. */
	outline() {
		return callTool('get_dashboard_data',
			{ ...this.request, apply: false, max_charts: 1, sample_rows: 0 });
	}

	/**
	 * The charts that show while these tabs are open. One call covers most dashboards. A larger one
	 * is asked for each tab in turn, until a reply is whole.
	 * @param {string[]} path
	 * @returns {Promise<{charts: LoadedChart[], isCut: boolean}>}
	 */
	async charts(path) {
		/** @type {Map<number, LoadedChart>} */
		const found = new Map();
		let isCut = true;

		for (const tab of [undefined, ...path]) {
			const reply = await this.reply(tab);

			for (const chart of chartsOfReply(reply))
				found.set(chart.entry.chart_id, chart);
			isCut = Boolean(reply.charts_truncated);
			if (!isCut)
				break;
		}
		const shown = [...found.values()].filter(
			({ display }) => display.tab === undefined || path.includes(display.tab));

		return { charts: await Promise.all(shown.map(chart => this.whole(chart))), isCut };
	}

	/**
	 * The charts of a reply share its size limit. One that lost rows to it gets a reply of its own.
	 * @param {LoadedChart} chart
	 * @returns {Promise<LoadedChart>}
	 */
	async whole(chart) {
		const { entry, display } = chart;
		const { identifier, filter_state } = this.request;
		const id = entry.chart_id;
		const hasEnough = !display.values && entry.sample_data?.length >= ENOUGH_TABLE_ROWS;
		// Only a plain state is sure to mean the same to get_chart_data.
		const isPlain = !this.hasConditions && !this.replies.get(undefined).display.is_fixed;

		if (!entry.truncated || hasEnough || !isPlain)
			return chart;
		try {
			if (!this.wholeCharts.has(id)) {
				this.wholeCharts.set(id, await callTool('get_chart_data',
					{ identifier: id, dashboard_id: identifier, filter_state, compact: true }));
			}
		} catch {
			// The rows at hand are right, and their card says that they are cut.
			return chart;
		}
		const reply = this.wholeCharts.get(id);
		const { chart_name, ignored_filters, filtered } = entry;
		const { tab, row, width } = display;

		return {
			entry: { ...reply, chart_name, ignored_filters, filtered },
			display: { ...reply.display.charts[0], tab, row, width },
		};
	}

	/** @param {string} [tab] */
	link(tab) {
		return dashboardLink(this.request, tab);
	}
}

/**
 * @param {any} reply Of get_dashboard_data.
 * @returns {LoadedChart[]}
 */
function chartsOfReply(reply) {
	/** @type {any[]} */
	const entries = reply.charts ?? [];

	return entries.map((entry, index) => {
		const earlier = entries.find(other => other.chart_id === entry.why_empty?.same_as_chart);

		return {
			entry: earlier ? { ...entry, why_empty: earlier.why_empty } : entry,
			display: reply.display.charts[index],
		};
	});
}

/**
 * Makes the link to a dashboard with these selections. Nothing else on the page stores one.
 * @param {DashboardRequest} request
 * @param {string} [tab]
 * @returns {ReturnType<LinkSource>}
 */
function dashboardLink(request, tab) {
	return callTool('get_dashboard_data', { ...request, tab, max_charts: 1, sample_rows: 0 });
}
