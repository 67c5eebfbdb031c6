// Puts charts on cards, in the rows and widths of their dashboard.

/**
 * @typedef {object} LoadedChart
 * @property {any} entry Its rows: an entry of get_dashboard_data's `charts`, or get_chart_data's reply.
 * @property {any} display
 */

const GRID_COLUMNS = 12;

/** The charts that are on the page. Each must be destroyed, or Chart.js would keep it. */
class Cards {
	constructor() {
		/** @type {ChartView[]} */
		this.views = [];
	}

	clear() {
		for (const view of this.views.splice(0))
			view.destroy();
	}

	/**
	 * A chart that fails to draw leaves the others alone.
	 * @param {LoadedChart} chart
	 * @param {Omit<ChartOptions, 'display'>} actions
	 */
	body({ entry, display }, actions) {
		try {
			const view = createChart(entry, { display, ...actions });

			this.views.push(view);
			return view.element;
		} catch (error) {
			return notice('error', `This chart could not be drawn: ${errorText(error)}`);
		}
	}

	/**
	 * @param {LoadedChart} chart
	 * @param {Omit<ChartOptions, 'display'>} actions
	 */
	card(chart, actions) {
		const { entry, display } = chart;
		const id = uniqueId();
		const card = el('section', { 'class': 'card', 'aria-labelledby': id,
			'data-chart-id': entry.chart_id, 'data-kind': display.kind },
		el('h2', { id }, entry.chart_name), this.body(chart, actions));

		card.style.flexGrow = String(display.width ?? GRID_COLUMNS);
		return card;
	}

	/**
	 * @param {LoadedChart[]} charts In the page's order.
	 * @param {Omit<ChartOptions, 'display'>} actions
	 */
	rows(charts, actions) {
		/** @type {Map<unknown, HTMLElement[]>} */
		const rows = new Map();

		for (const chart of charts) {
			const { row } = chart.display;

			rows.set(row, [...rows.get(row) ?? [], this.card(chart, actions)]);
		}
		return [...rows.values()].map(cards => el('div', { class: 'card-row' }, cards));
	}
}
