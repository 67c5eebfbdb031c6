// Decides how a chart's rows are shown. Rows that a drawing would misrepresent become a table.

/**
 * @typedef {object} AxisPlan
 * @property {'axes'} kind
 * @property {ChartColumn} x
 * @property {ChartColumn[]} series
 * @property {unknown[][]} rows In the order of the axis.
 * @property {number[] | null} positions Each row's place on the axis, or null for categories.
 */

/**
 * @typedef {object} NumberPlan
 * @property {'number'} kind
 * @property {ChartColumn} column
 * @property {unknown} value
 * @property {string} [period] The time that the value is for.
 * @property {string} [change] From an earlier row, as a percentage with the chart's suffix.
 * @property {AxisPlan} [trend]
 */

/**
 * @typedef {object} PiePlan
 * @property {'pie'} kind
 * @property {ChartColumn} column
 * @property {{name: string, value: number, share: number}[]} slices
 */

/** @typedef {{kind: 'table', why?: string}} TablePlan */

const MOST_SERIES = 40;
const MOST_SLICES = 30;

/** @type {TablePlan} */
const TABLE_OF_CUT_ROWS = { kind: 'table', why: 'A drawing of only some rows would mislead.' };
/** @type {TablePlan} */
const TABLE_OF_ODD_VALUES = { kind: 'table', why: 'These values cannot be drawn here.' };

/**
 * The columns of these names, or null if any is missing.
 * @param {ChartRows} result
 * @param {string[] | undefined} names
 */
function columnsNamed(result, names = []) {
	const found = names.flatMap(name => result.columns.find(column => column.name === name) ?? []);

	return found.length === names.length ? found : null;
}

/**
 * Whether the rows are all the rows between their first time and their last.
 * @param {ChartRows} result
 * @param {ChartColumn} x
 */
function isUnbrokenPeriod(result, x) {
	const sorted = sortedChartRows(result.rows, x, 1);

	return x.type === 'time' && result.total !== null &&
		sorted.every((row, index) => row === result.rows[index]);
}

/**
 * The rows by their names or by an aggregate of their series, if the chart asks for that.
 * A row without one counts as the greatest.
 * @param {unknown[][]} rows
 * @param {ChartColumn} x
 * @param {ChartColumn[]} series
 * @param {ChartDisplay} display
 */
function sortedCategories(rows, x, series, { sort_by: by, sort_descending: descends }) {
	if (!by)
		return rows;

	const keyed = rows.map(row => {
		const name = /** @type {Scalar} */ (row[x.index]);

		if (by === 'name')
			return { row, key: typeof name === 'string' ? name.toLowerCase() : name };

		const values = series.map(({ index }) => row[index]).filter(cell => cell !== null)
			.map(Number);
		const sum = values.reduce((total, value) => total + value, 0);
		const keys =
			{ sum, avg: sum / values.length, min: Math.min(...values), max: Math.max(...values) };

		return { row, key: values.length > 0 ? keys[by] : null };
	});

	keyed.sort(({ key: a }, { key: b }) => (descends ? -1 : 1) *
		(a === null || b === null ? Number(a === null) - Number(b === null)
			: Number(a > b) - Number(a < b)));
	return keyed.map(({ row }) => row);
}

/**
 * @param {ChartRows} result
 * @param {ChartDisplay} display
 * @param {ChartColumn[]} series
 * @returns {AxisPlan | TablePlan}
 */
function planAxes(result, display, series) {
	const x = result.columns.find(column => column.name === display.x);

	if (!x || series.some(column => column.type !== 'number'))
		return TABLE_OF_ODD_VALUES;
	if (series.length > MOST_SERIES)
		return { kind: 'table', why: 'There are too many series to draw.' };
	if (result.isCut && !isUnbrokenPeriod(result, x))
		return TABLE_OF_CUT_ROWS;

	const cells = result.rows.map(row => row[x.index]);

	if (new Set(cells).size < cells.length)
		return TABLE_OF_ODD_VALUES;

	// Bars over numbers are often ranked by their heights, so they keep the order of the rows.
	if (x.type === 'text' || cells.includes(null) ||
		(x.type === 'number' && display.kind === 'bar')) {
		const rows = sortedCategories(result.rows, x, series, display);

		return { kind: 'axes', x, series, rows, positions: null };
	}

	const rows = sortedChartRows(result.rows, x, 1);
	const positions = rows.map(row => timeOf(row[x.index]) ?? Number(row[x.index]));

	return { kind: 'axes', x, series, rows, positions };
}

/**
 * As in Superset, the lag counts back from the last row, even one without a value, and a change
 * from 0 is 0%.
 * @param {number} value
 * @param {unknown[]} cells The trend's, from the earliest.
 * @param {ChartDisplay} display
 */
function changeText(value, cells, { compare_lag: lag, compare_suffix: suffix = '' }) {
	const earlier = lag ? cells[cells.length - 1 - lag] : null;

	if (typeof earlier !== 'number')
		return undefined;

	const change = earlier === 0 ? 0 : (value - earlier) / Math.abs(earlier);

	return `${numberWriter('+,.1%')(change)} ${suffix}`.trim();
}

/**
 * @param {ChartRows} result
 * @param {ChartDisplay} display
 * @param {ChartColumn} column
 * @returns {NumberPlan | TablePlan}
 */
function planNumber(result, display, column) {
	if (result.isCut && !result.isLatest)
		return TABLE_OF_CUT_ROWS;
	if (!display.x) {
		return result.rows.length === 1
			? { kind: 'number', column, value: result.rows[0][column.index] }
			: TABLE_OF_ODD_VALUES;
	}

	const trend = planAxes(result, display, [column]);

	if (trend.kind === 'table' || trend.positions === null)
		return TABLE_OF_ODD_VALUES;

	const latest = trend.rows.filter(row => row[column.index] !== null).pop();

	if (!latest)
		return result.isCut ? TABLE_OF_CUT_ROWS : { kind: 'number', column, value: null };
	return {
		kind: 'number', column, value: latest[column.index],
		period: trend.x.write(latest[trend.x.index]),
		change: changeText(Number(latest[column.index]),
			trend.rows.map(row => row[column.index]), display),
		trend: trend.rows.length > 1 ? trend : undefined,
	};
}

/**
 * @param {ChartRows} result
 * @param {ChartDisplay} display
 * @param {ChartColumn} column
 * @returns {PiePlan | TablePlan}
 */
function planPie(result, display, column) {
	const groups = columnsNamed(result, display.groups);
	const values = result.rows.map(row => row[column.index]);
	const total = values.reduce((/** @type {number} */ sum, value) => sum + Number(value), 0);

	if (result.isCut)
		return TABLE_OF_CUT_ROWS;
	if (values.length > MOST_SLICES)
		return { kind: 'table', why: 'There are too many slices to draw.' };
	if (!groups || !values.every(value => typeof value === 'number' && value >= 0) || total === 0)
		return TABLE_OF_ODD_VALUES;

	const slices = result.rows.map(row => ({
		name: groups.map(group => group.write(row[group.index])).join(', ') || column.label,
		value: Number(row[column.index]),
		share: Number(row[column.index]) / total,
	}));

	return { kind: 'pie', column, slices };
}

/**
 * @param {ChartRows} result
 * @param {ChartDisplay} display
 * @returns {AxisPlan | NumberPlan | PiePlan | TablePlan}
 */
function planChart(result, display) {
	const kind = display.kind ?? 'other';
	const values = columnsNamed(result, display.values);

	if (kind === 'table')
		return { kind };
	if (!['big_number', 'pie', 'line', 'bar', 'area', 'scatter'].includes(kind))
		return { kind: 'table', why: 'This chart is shown as a table.' };
	if (!values?.length)
		return TABLE_OF_ODD_VALUES;
	if (kind === 'big_number')
		return planNumber(result, display, values[0]);
	return kind === 'pie' ? planPie(result, display, values[0]) : planAxes(result, display, values);
}

/**
 * About `most` starts of months, quarters or years between two times.
 * @param {number} first
 * @param {number} last
 * @param {number} most
 * @param {string | undefined} grain
 */
function calendarStarts(first, last, most, grain) {
	const months = (last - first) / (30.5 * DAY_MS);
	const least = Math.max(months / most, grain === 'P1Y' ? 12 : grain === 'P3M' ? 3 : 1);
	const step = [1, 2, 3, 6].find(size => size >= least) ?? 12 * Math.ceil(least / 12);
	const date = new Date(new Date(first).setUTCHours(0, 0, 0, 0));
	const starts = [];

	for (; months >= 4 && date.getTime() <= last; date.setUTCMonth(date.getUTCMonth() + 1, 1)) {
		if (date.getUTCDate() === 1 && date.getTime() >= first &&
			(date.getUTCFullYear() * 12 + date.getUTCMonth()) % step === 0)
			starts.push(date.getTime());
	}
	return starts;
}

/**
 * About `most` places on a time axis, with their labels. A long axis is marked by the calendar.
 * @param {number[]} times In ascending order.
 * @param {number} most
 * @param {string | undefined} format
 * @param {string | undefined} grain
 */
function timeTicks(times, most, format, grain) {
	const [first, last] = [times[0], times[times.length - 1]];
	const starts = times.length > most ? calendarStarts(first, last, most, grain) : [];

	if (starts.length >= 2) {
		const unit = grain === 'P1Y' || grain === 'P3M' ? grain : 'P1M';
		const write = timeWriter(format, starts, unit);

		return starts.map(value => ({ value, label: write(value) }));
	}

	const write = timeWriter(format, times, grain);
	const values = [first];

	for (const time of times.slice(1)) {
		if (time - values[values.length - 1] >= 0.9 * (last - first) / most)
			values.push(time);
	}
	return values.map(value => ({ value, label: write(value) }));
}

/**
 * The powers of ten that mark a log axis, or null if it has no place for one of the values.
 * @param {unknown[][]} rows The cells of the series.
 * @param {boolean} isStacked
 */
function logTicks(rows, isStacked) {
	let [least, most] = [Infinity, 0];

	for (const row of rows) {
		const values = row.filter(cell => cell !== null).map(Number);

		least = Math.min(least, ...values);
		most = Math.max(most, ...values, isStacked ? values.reduce((a, b) => a + b, 0) : 0);
	}
	if (least <= 0 || most === 0)
		return null;

	// The axis starts below the least value, whose bar would otherwise have no length.
	const first = Math.ceil(Math.log10(least)) - 1;
	const span = Math.ceil(Math.log10(most)) - first;
	const step = Math.ceil(span / 6);

	return Array.from({ length: Math.ceil(span / step) + 1 },
		(_, index) => Number(`1e${first + index * step}`));
}

/**
 * The labels of a number axis. They have the series' format if all share it, unless it would
 * round a mark: ",d" writes 0.5 as 1.
 * @param {number[]} values
 * @param {ChartColumn[]} series
 */
function numberTickLabels(values, series) {
	const formats = new Set(series.map(({ format, currency }) =>
		JSON.stringify([format, currency])));
	const write = formats.size === 1 ? series[0].write : numberWriter();
	const labels = values.map(value => write(Number(value.toPrecision(12))));
	/** @param {string} text */
	const digits = text => text.replace(/e[-+]\d+|\D/g, '').replace(/^0+|0+$/g, '');
	const areExact = formats.size === 1 && series[0].format?.startsWith('DURATION')
		? new Set(labels).size === labels.length
		: values.every((value, index) => digits(value.toPrecision(12)) === digits(labels[index]));

	if (areExact)
		return labels;
	return values.map(numberWriter(formats.size === 1 && labels[0].endsWith('%') ? '~p' : ','));
}
