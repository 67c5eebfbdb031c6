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

		return el('section', { 'class': 'card', 'aria-labelledby': id,
			'data-chart-id': entry.chart_id, 'data-kind': display.kind },
		el('h2', { id }, entry.chart_name),
		// The filter bar does not account for all of such a chart's conditions.
		entry.filtered && el('p', { class: 'muted' }, describeConditions(entry.applied_filters)),
		this.body(chart, actions));
	}

	/**
	 * Charts that share a row in Superset share one here, by their widths. Neighbors that each have
	 * a row to themselves flow side by side, since a chat has little height to spare. Big numbers
	 * flow only beside each other, as they are much lower than the rest.
	 * @param {LoadedChart[]} charts In the page's order.
	 * @param {Omit<ChartOptions, 'display'>} actions
	 */
	rows(charts, actions) {
		/** @type {HTMLElement[]} */
		const rows = [];
		let lastGroup = '';

		for (const chart of charts) {
			const { row, width, kind } = chart.display;
			const isShared = row !== undefined
				&& charts.some(other => other !== chart && other.display.row === row);
			const group = isShared ? `row ${row}` : kind === 'big_number' ? 'low' : 'high';
			const card = this.card(chart, actions);

			if (group !== lastGroup)
				rows.push(el('div', { class: isShared ? 'card-row' : 'card-row flowing' }));
			if (isShared)
				card.style.flexGrow = String(width ?? GRID_COLUMNS);
			rows[rows.length - 1].append(card);
			lastGroup = group;
		}
		return rows;
	}
}

/** @type {Record<string, string>} */
const OPERATOR_WORDS = {
	'==': 'is',
	'IN': 'is',
	'!=': 'is not',
	'NOT IN': 'is not',
	'IS NULL': 'is empty',
	'IS NOT NULL': 'is not empty',
	'TEMPORAL_RANGE': 'is',
};

/**
 * Says which rows a chart's numbers are of.
 * @param {{col?: unknown, op?: string, val?: unknown, sql?: string}[]} conditions
 */
function describeConditions(conditions) {
	const texts = conditions.map(({ col, op = '', val, sql }) => {
		const verb = OPERATOR_WORDS[op] ?? op.toLowerCase();
		// A value may hold a comma, so text is quoted.
		const values = op === 'TEMPORAL_RANGE' ? periodInWords(String(val)) : [val ?? []].flat()
			.map(value => typeof value === 'string' ? `“${value}”` : String(value ?? '(no value)'))
			.join(' or ');

		// A restricted user is told no column's name.
		return sql ?? (typeof col === 'string' ? `${col} ${verb} ${values}`
			: `${verb.replace(/^is/, '')} ${values}`).trim();
	});

	return texts.length > 0 ? `Filtered by: ${texts.join(' · ')}` : '';
}
