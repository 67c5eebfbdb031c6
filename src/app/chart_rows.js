// Reads a chart's rows from a compact reply, and writes each cell as text.

/**
 * A column as `display` describes it.
 * @typedef {object} ColumnDisplay
 * @property {string} name
 * @property {string} [type]
 * @property {string} [label]
 * @property {string} [format]
 * @property {NumberCurrency} [currency]
 * @property {{format: string, currency?: NumberCurrency}} [small] For numbers between -1 and 1.
 * @property {boolean} [hidden]
 */

/**
 * @typedef {object} ChartDisplay
 * @property {number} [chart_id]
 * @property {string} [kind]
 * @property {string} [x]
 * @property {string[]} [values]
 * @property {string[]} [groups]
 * @property {boolean} [stacked]
 * @property {boolean} [horizontal]
 * @property {boolean} [donut]
 * @property {boolean} [log_axis]
 * @property {'name' | 'sum' | 'min' | 'max' | 'avg'} [sort_by]
 * @property {boolean} [sort_descending]
 * @property {number} [compare_lag]
 * @property {string} [compare_suffix]
 * @property {string} [subtitle]
 * @property {string} [x_title]
 * @property {string} [y_title]
 * @property {string} [time_grain]
 * @property {string} [time_format]
 * @property {ColumnDisplay[]} [columns]
 */

/**
 * @typedef {object} ChartColumn
 * @property {string} name
 * @property {string} label
 * @property {number} index Its place in a row.
 * @property {'number' | 'time' | 'text'} type What all its cells are, apart from the null ones.
 * @property {string} [format]
 * @property {NumberCurrency} [currency]
 * @property {(cell: unknown) => string} write
 */

/**
 * The result of one query.
 * @typedef {object} ChartRows
 * @property {ChartColumn[]} columns
 * @property {unknown[][]} rows
 * @property {boolean} isCut
 * @property {boolean} isLatest Whether the rows that were cut are the earliest.
 * @property {number | null} total The number of rows before the cut, if that is known.
 */

/**
 * A cell without a format. JSON has rounded an integer past 2^53, which the text then says.
 * @param {unknown} cell
 */
function plainCellText(cell) {
	if (cell === null || cell === undefined)
		return '(no value)';
	if (cell === '')
		return '(empty text)';
	if (typeof cell === 'number' && Math.abs(cell) > Number.MAX_SAFE_INTEGER)
		return `≈${numberWriter('.14~e')(cell)}`;
	return typeof cell === 'object' ? JSON.stringify(cell) : String(cell);
}

/**
 * @param {ColumnDisplay} described
 * @param {number} index
 * @param {unknown[][]} rows
 * @param {ChartDisplay} display
 * @returns {ChartColumn}
 */
function readChartColumn(described, index, rows, display) {
	const { name, currency, small } = described;
	const label = plainCellText(described.label ?? name);
	const cells = rows.map(row => row[index]).filter(cell => cell !== null);
	const times = described.type === 'time' ? cells.flatMap(cell => timeOf(cell) ?? []) : null;

	if (times?.length === cells.length) {
		const isAxis = name === display.x;
		const format =
			((isAxis || display.groups?.includes(name)) && display.time_format) || described.format;
		const grain = isAxis || !display.x ? display.time_grain : null;
		const given = timeWriter(format, times, grain);
		// An axis may be marked with "%b", but a tooltip must say which January it is for.
		const isVague = isAxis && new Set(times.map(given)).size < new Set(times).size;
		const write = isVague ? timeWriter(null, times, grain) : given;

		return { name, label, index, type: 'time', format, write: cell => {
			const time = timeOf(cell);

			return time === null ? plainCellText(cell) : write(time);
		} };
	}

	const format = described.type === 'number' ? described.format : undefined;
	const write = format || currency?.symbol ? numberWriter(format, currency) : plainCellText;
	const writeSmall = small ? numberWriter(small.format, small.currency) : write;

	return {
		name, label, index, format, currency,
		type: cells.every(cell => typeof cell === 'number') ? 'number' : 'text',
		write(cell) {
			if (typeof cell !== 'number')
				return plainCellText(cell);

			const text = Math.abs(cell) < 1 ? writeSmall(cell) : write(cell);

			return /^\D*\d{16}/.test(text.replace(/,/g, '')) &&
				!Number.isSafeInteger(Math.trunc(cell))
				? `≈${text}`
				: text;
		},
	};
}

/**
 * The result of each of a chart's queries. There is always one.
 * @param {any} entry One of get_dashboard_data's `charts`, or what get_chart_data answered.
 * @param {ChartDisplay} display
 * @returns {ChartRows[]}
 */
function readChartRows(entry, display) {
	const described = new Map((display.columns ?? []).map(column => [column.name, column]));
	/** @type {any[]} */
	const queries = entry.query_results ?? [entry, ...(entry.queries ?? [])];

	return queries.map(query => {
		/** @type {string[]} */
		const names = query.columns ?? [];
		const rows = query.sample_data ?? query.data ?? [];

		return {
			columns: names.map((name, index) =>
				readChartColumn(described.get(name) ?? { name }, index, rows, display)),
			rows,
			isCut: query.truncated === true,
			isLatest: query.shows_latest === true,
			total: query.total_rows ?? null,
		};
	});
}

/**
 * The rows in the order of a column, with the null cells last in either direction.
 * @param {unknown[][]} rows
 * @param {ChartColumn} column
 * @param {1 | -1} direction
 */
function sortedChartRows(rows, column, direction) {
	const collator = new Intl.Collator('en');
	/** @type {(cell: unknown) => number | string} */
	const keyOf = {
		number: Number,
		time: (/** @type {unknown} */ cell) => timeOf(cell) ?? 0,
		text: plainCellText,
	}[column.type];
	const keyed = rows.filter(row => row[column.index] !== null)
		.map(row => ({ row, key: keyOf(row[column.index]) }));

	keyed.sort(({ key: a }, { key: b }) =>
		direction * (typeof a === 'number' ? a - Number(b) : collator.compare(a, String(b))));
	return [...keyed.map(({ row }) => row), ...rows.filter(row => row[column.index] === null)];
}
