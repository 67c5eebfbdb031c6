// A chart's rows as a table that sorts by any column.

/** Rows are added in steps, since a thousand in each of many cards would slow the page. */
const TABLE_STEP_ROWS = 100;
/** A table with more rows says how many, since it may have to scroll. */
const TABLE_VISIBLE_ROWS = 10;

/**
 * @param {ChartColumn} column
 * @param {unknown} cell
 */
function chartTableCell(column, cell) {
	const text = column.write(cell);
	const exact = plainCellText(cell);
	const classes = `chart-${column.type}${cell === null || cell === '' ? ' chart-blank' : ''}`;

	return el('td', { class: classes, title: exact === text ? null : exact }, text);
}

/**
 * The metrics over all rows, which come from a query of their own and so need not be sums.
 * @param {ChartRows} result
 * @param {ChartRows} summary
 */
function chartTableFoot(result, summary) {
	const cells = result.columns.map(column => {
		const match = summary.columns.find(({ name }) => name === column.name);

		if (match)
			return chartTableCell(match, summary.rows[0][match.index]);
		return column === result.columns[0] ? el('th', { scope: 'row' }, 'Summary') : el('td');
	});

	return el('tfoot', { title: 'Summary of all rows' }, el('tr', {}, cells));
}

/**
 * Fades each side past which a table goes on. Where scroll bars hide, 378 cut at the edge would
 * otherwise read as 37.
 * @param {HTMLElement} frame
 */
function fadeHiddenSides(frame) {
	const mark = () => {
		frame.classList.toggle('chart-more-left', frame.scrollLeft > 1);
		frame.classList.toggle('chart-more-right',
			frame.scrollWidth - frame.clientWidth - frame.scrollLeft > 1);
	};

	frame.addEventListener('scroll', mark);
	new ResizeObserver(mark).observe(frame);
}

/**
 * @param {ChartRows} result
 * @param {string} name
 * @param {ChartRows} [summary]
 */
function createChartTable(result, name, summary) {
	const body = el('tbody');
	const more = el('button',
		{ type: 'button', class: 'button-link chart-more', onclick: addRows });
	const headers = result.columns.map(column =>
		el('th', { scope: 'col', class: `chart-${column.type}` },
			el('button', { type: 'button', onclick: () => sortBy(column) }, column.label)));
	const table = el('table', {}, el('thead', {}, el('tr', {}, headers)), body,
		summary && chartTableFoot(result, summary));
	const frame = el('div',
		{ class: 'chart-table', role: 'group', 'aria-label': name, tabindex: 0 },
		table, more);
	let rows = result.rows;

	function addRows() {
		for (const row of rows.slice(body.rows.length, body.rows.length + TABLE_STEP_ROWS))
			body.append(el('tr', {},
				result.columns.map(column => chartTableCell(column, row[column.index]))));

		const left = rows.length - body.rows.length;

		if (left === 0 && document.activeElement === more)
			frame.focus();
		more.hidden = left === 0;
		more.textContent = `Show more rows (${left.toLocaleString('en-US')} left)`;
	}

	/** @param {ChartColumn} column */
	function sortBy(column) {
		const own = headers[result.columns.indexOf(column)];
		const before = own.getAttribute('aria-sort');
		const descends = before ? before === 'ascending' : column.type === 'number';
		const order = descends ? 'descending' : 'ascending';

		for (const header of headers)
			header.removeAttribute('aria-sort');
		own.setAttribute('aria-sort', order);
		rows = sortedChartRows(result.rows, column, descends ? -1 : 1);
		body.replaceChildren();
		addRows();
		frame.scrollTop = 0;
		announce(`Sorted by ${column.label}, ${order}.`);
	}

	addRows();
	fadeHiddenSides(frame);
	return el('div', {}, frame, rows.length > TABLE_VISIBLE_ROWS && !result.isCut &&
		el('p', { class: 'chart-count muted' }, `${rows.length.toLocaleString('en-US')} rows`));
}
