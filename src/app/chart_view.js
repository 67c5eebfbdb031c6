// The body of a chart's card: its drawing or table, and its notes.

/**
 * @param {string} color
 * @param {string} name
 * @param {...Child} details
 */
function legendItem(color, name, ...details) {
	const swatch = el('span', { class: 'chart-swatch' });

	swatch.style.background = color;
	return el('li', {}, swatch, el('span', { class: 'chart-name' }, name), details);
}

/**
 * What a screen reader says in place of a drawing.
 * @param {AxisPlan} plan
 * @param {ChartDisplay} display
 */
function describeAxes({ x, series, rows }, display) {
	const kind = display.kind === 'big_number' ? 'trend' : display.kind;
	const what = series.length > 5 ? `${series.length} series`
		: series.map(({ label }) => label).join(', ');
	const [first, last] = [rows[0], rows[rows.length - 1]].map(row => x.write(row[x.index]));
	const [top] = sortedChartRows(rows, series[0], -1);
	const highest =
		`Highest: ${series[0].write(top[series[0].index])}, at ${x.write(top[x.index])}.`;

	return `${display.stacked ? 'Stacked ' : ''}${kind} chart of ${what} by ${x.label}, ` +
		`from ${first} to ${last}. ${series.length === 1 ? `${highest} ` : ''}` +
		'The table has every value.';
}

/**
 * @param {AxisPlan} plan
 * @param {ChartDisplay} display
 * @returns {ChartView}
 */
function createAxesView(plan, display) {
	const colors = seriesColors(display, plan.series.map(({ name }) => name));
	const canvas = drawAxes(plan, display, colors, describeAxes(plan, display));
	const legend = el('ul', { class: 'chart-legend' },
		plan.series.map(({ label }, index) => legendItem(colors[index], label)),
		display.stacked && plan.series.length > 1 && display.kind !== 'bar' &&
			el('li', {}, '(stacked)'));

	return { ...canvas, element: el('div', { class: 'chart-axes' }, legend, canvas.element) };
}

/**
 * @param {PiePlan} plan
 * @param {ChartDisplay} display
 * @returns {ChartView}
 */
function createPieView(plan, display) {
	const { column, slices } = plan;
	const colors = seriesColors(display, slices.map(({ name }) => name));
	const canvas =
		drawPie(plan, display, colors, `Pie chart of ${column.label}. Its slices follow.`);
	const legend = el('ul', { class: 'chart-slices' }, slices.map(({ name, value, share }, index) =>
		legendItem(colors[index], name,
			el('span', { title: plainCellText(value) }, column.write(value)),
			el('span', { class: 'chart-share' }, numberWriter('.2%')(share)))));

	return { ...canvas, element: el('div', { class: 'chart-pie' }, canvas.element, legend) };
}

/**
 * @param {NumberPlan} plan
 * @param {ChartDisplay} display
 * @returns {ChartView}
 */
function createNumberView({ column, value, period, change, trend }, display) {
	const caption = [period, change, display.subtitle].filter(Boolean).join(' · ');
	const canvas = trend &&
		drawAxes(trend, display, [themeColor('--series-1')], describeAxes(trend, display));
	const element = el('div', { class: 'chart-big' },
		el('p', { class: 'chart-figure', title: plainCellText(value) }, column.write(value)),
		caption && el('p', { class: 'muted' }, caption),
		canvas?.element);

	return { element, destroy: () => canvas?.destroy() };
}

/**
 * A table's further queries count its rows or sum it up. Those of another type are tables too.
 * @param {ChartRows[]} results
 * @param {ChartDisplay} display
 * @param {string} name
 * @returns {Child[]}
 */
function createTables([first, ...others], display, name) {
	if (display.kind !== 'table') {
		return [first, ...others].flatMap((result, index) => [
			others.length > 0 && el('p', { class: 'muted' }, `Query ${index + 1}`),
			result.rows.length > 0 ? createChartTable(result, name)
				: el('p', { class: 'muted' }, 'No rows.'),
			index > 0 && result.isCut && notice('warning', cutRowsNote(result)),
		]);
	}

	const count = others.find(({ columns }) =>
		columns.length === 1 && columns[0].name === 'rowcount');
	const summary = others.filter(result => result !== count && result.rows.length === 1).pop();
	const total = Number(count?.rows[0]?.[0] ?? 0);
	const columns = first.columns.filter(column =>
		!display.columns?.some(({ name, hidden }) => hidden && name === column.name));

	return [
		createChartTable({ ...first, columns }, name, summary),
		!first.isCut && total > first.rows.length &&
			notice('warning', cutRowsNote({ ...first, isCut: true, total })),
	];
}

/**
 * A button that swaps a drawing for its table, which is made when it is first asked for.
 * @param {HTMLElement} drawing
 * @param {() => HTMLElement} createTable
 */
function createTableSwitch(drawing, createTable) {
	/** @type {HTMLElement | undefined} */
	let table;
	const button = el('button', { type: 'button', class: 'button-link', onclick() {
		table ??= createTable();
		drawing.after(table);
		drawing.hidden = !drawing.hidden;
		table.hidden = !drawing.hidden;
		button.textContent = drawing.hidden ? 'Show chart' : 'Show table';
	} }, 'Show table');

	return button;
}

/**
 * @param {any} entry One of get_dashboard_data's `charts`, or a compact reply of get_chart_data.
 * @param {ChartOptions} options
 * @returns {ChartView}
 */
function createChart(entry, { display: given, onOpen, onState }) {
	/** @type {ChartDisplay} */
	const display = given ?? {};
	const name = entry.chart_name ?? 'Rows';
	const element = el('div', { class: 'chart' });
	const results = readChartRows(entry, display);
	const remarks = chartRemarks(entry).map(text => el('p', { class: 'muted' }, text));

	if (entry.error) {
		element.append(notice('error',
			chartMessage(entry.error) || 'This chart could not be loaded.'));
		return { element, destroy() {} };
	}
	if (entry.why_empty || results.every(result => result.rows.length === 0 && !result.isCut)) {
		setChildren(element, createWhyEmpty(entry.why_empty, onState), remarks);
		return { element, destroy() {} };
	}

	const [first] = results;
	const plan = first.rows.length > 0 ? planChart(first, display) : TABLE_OF_ODD_VALUES;
	const cuts = [cutRowsNote(first), cutColumnsNote(first, display)].filter(Boolean);
	const warning = cuts.length > 0 && notice('warning', cuts.join(' '),
		plan.kind === 'table' && first.isCut && ' Sorting reorders only these.');

	if (plan.kind === 'table') {
		const link = onOpen && el('button',
			{ type: 'button', class: 'button-link', onclick: onOpen }, 'See it in Superset');

		setChildren(element, createTables(results, display, name), warning, remarks,
			(plan.why || warning) && el('p', { class: 'chart-footer muted' }, plan.why, ' ', link));
		return { element, destroy() {} };
	}

	const view = plan.kind === 'axes' ? createAxesView(plan, display)
		: plan.kind === 'pie' ? createPieView(plan, display) : createNumberView(plan, display);
	const hasTable = plan.kind !== 'number' || plan.trend !== undefined;

	setChildren(element, view.element, warning, remarks,
		hasTable && el('p', { class: 'chart-footer muted' },
		createTableSwitch(view.element, () => createChartTable(first, name))));
	return { element, destroy: view.destroy };
}
