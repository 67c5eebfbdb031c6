// Draws a planned chart with Chart.js. Every label and tooltip is written from the rows.

const THEME_SERIES = 10;
const AXIS_LABEL_CHARACTERS = 22;

/**
 * The series that each chart has had, so that one keeps its color when a filter hides another.
 * @type {Map<number | undefined, string[]>}
 */
const seriesSeen = new Map();

/**
 * @param {ChartDisplay} display
 * @param {string[]} names
 */
function seriesColors(display, names) {
	const all = [...new Set([...(seriesSeen.get(display.chart_id) ?? []), ...names])];
	const order = all.length > Math.max(THEME_SERIES, names.length) ? names : all;

	seriesSeen.set(display.chart_id, order);
	return names.map(name => order.indexOf(name)).map(slot =>
		slot < THEME_SERIES
			? themeColor(`--series-${slot + 1}`)
			: `hsl(${Math.round(slot * 137.5) % 360}, 45%, ${slot % 2 ? 48 : 66}%)`);
}

/**
 * @param {string} color
 * @param {number} opacity
 */
function fadedColor(color, opacity) {
	return color.replace(/\)$/, `, ${opacity})`);
}

/**
 * A canvas that a screen reader reads as `description`.
 * @param {string} description
 * @param {{type: string, data: object, options: object}} config
 * @param {object} tooltip
 * @returns {ChartView}
 */
function createCanvas(description, config, tooltip) {
	const { Chart } = /** @type {any} */ (window);
	const canvas = el('canvas', { role: 'img', 'aria-label': description });
	const element = el('div', { class: 'chart-canvas' }, el('div', {}, canvas));

	Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
	Chart.defaults.font.size = 11;
	Chart.defaults.color = themeColor('--text-muted');

	const plugins = {
		legend: { display: false },
		tooltip: {
			backgroundColor: themeColor('--text'), titleColor: themeColor('--surface'),
			bodyColor: themeColor('--surface'), padding: 8, boxPadding: 4, usePointStyle: true,
			boxWidth: 8, boxHeight: 8, ...tooltip,
		},
	};
	const options = { animation: false, maintainAspectRatio: false, plugins, ...config.options };
	const chart = new Chart(canvas, { ...config, options });

	return { element, destroy: () => chart.destroy() };
}

/**
 * Replaces the labels that Chart.js gave an axis.
 * @param {(values: number[]) => string[]} write
 */
function relabelTicks(write) {
	return (/** @type {{ticks: {value: number, label: string}[]}} */ { ticks }) =>
		write(ticks.map(tick => tick.value)).forEach((label, index) => {
			ticks[index].label = label;
		});
}

/** @param {string} label */
function shortAxisLabel(label) {
	const characters = [...label.replace(/\s/g, ' ')];

	return characters.length > AXIS_LABEL_CHARACTERS
		? `${characters.slice(0, AXIS_LABEL_CHARACTERS - 1).join('')}…`
		: characters.join('');
}

/**
 * The axis of the x column. Times lie on a scale of numbers, so a period without rows takes room.
 * @param {AxisPlan} plan
 * @param {ChartDisplay} display
 */
function positionScale({ x, rows, positions }, display) {
	const color = themeColor('--border-strong');
	const scale = {
		stacked: !!display.stacked && display.kind === 'bar',
		title: { display: !!display.x_title, text: display.x_title },
		grid: {
			drawOnChartArea: false, offset: false, tickLength: 5,
			tickColor: positions ? color : 'transparent', borderColor: color,
		},
	};

	if (positions === null) {
		const callback = (/** @type {number} */ index) =>
			shortAxisLabel(x.write(rows[index][x.index]));

		return { ...scale, type: 'category', offset: true,
			ticks: { callback, autoSkipPadding: 2 } };
	}
	if (x.type === 'number') {
		const afterTickToLabelConversion = relabelTicks(values => numberTickLabels(values, [x]));
		const precision = positions.every(Number.isInteger) ? 0 : undefined;

		return { ...scale, type: 'linear', afterTickToLabelConversion, ticks: { precision } };
	}

	const gap = positions.reduce((least, time, index) =>
		(index > 0 ? Math.min(least, time - positions[index - 1]) : least), Infinity);
	const margin = positions.length === 1 ? DAY_MS : display.kind === 'bar' ? gap / 2 : 0;
	const labelWidth = 7 * x.write(rows[0][x.index]).length + 24;
	/** @type {Map<number, string>} */
	let labels = new Map();

	return {
		...scale, type: 'linear', offset: false, reverse: !!display.horizontal, beginAtZero: false,
		min: positions[0] - margin, max: positions[positions.length - 1] + margin,
		ticks: { maxRotation: 0, callback: (/** @type {number} */ value) => labels.get(value) },
		afterBuildTicks(/** @type {any} */ axis) {
			const most = display.horizontal ? axis.maxHeight / 24 : axis.maxWidth / labelWidth;
			const ticks =
				timeTicks(positions, Math.max(2, Math.floor(most)), x.format, display.time_grain);

			labels = new Map(ticks.map(({ value, label }) => [value, label]));
			axis.ticks = ticks;
		},
	};
}

/**
 * What is drawn for null. In a stack of lines, a gap would drop the series above it to the axis.
 * @param {ChartDisplay} display
 */
function missingValue({ kind, stacked }) {
	return stacked && (kind === 'area' || kind === 'line') ? 0 : null;
}

/**
 * @param {AxisPlan} plan
 * @param {ChartDisplay} display
 */
function valueScale({ series, rows }, display) {
	const areWhole = rows.every(row =>
		series.every(({ index }) => Number.isInteger(row[index] ?? 0)));
	const precision = areWhole ? 0 : undefined;
	const powers = display.log_axis && logTicks(
		rows.map(row => series.map(({ index }) => row[index] ?? missingValue(display))),
		!!display.stacked);
	const range = powers ? {
		type: 'logarithmic', min: powers[0], max: powers[powers.length - 1],
		afterBuildTicks(/** @type {any} */ axis) {
			axis.ticks = powers.map(value => ({ value }));
		},
	} : { type: 'linear', beginAtZero: true };

	return {
		...range, stacked: !!display.stacked,
		title: { display: !!display.y_title, text: display.y_title },
		grid: { color: themeColor('--border'), drawBorder: false, drawTicks: false },
		ticks: {
			maxTicksLimit: powers ? powers.length : 6, maxRotation: 0, padding: 8, precision,
			autoSkipPadding: display.horizontal ? 40 : 4,
		},
		afterTickToLabelConversion: relabelTicks(values => numberTickLabels(values, series)),
	};
}

/**
 * @param {AxisPlan} plan
 * @param {ChartDisplay} display
 * @param {string[]} colors
 */
function axisDatasets({ series, rows }, display, colors) {
	const { kind, stacked } = display;
	const radius = rows.length > 60 ? 2 : 3.5;
	const isFilled = kind === 'area' || kind === 'big_number';

	return series.map((column, index) => {
		const data = rows.map(row => row[column.index] ?? missingValue(display));
		const color = colors[index];
		const isAlone = (/** @type {number} */ at) =>
			(data[at - 1] ?? data[at + 1] ?? null) === null;

		if (kind === 'bar')
			return { data, backgroundColor: color, borderRadius: 2, maxBarThickness: 56 };
		return {
			data, borderColor: color, borderWidth: 2, borderJoinStyle: 'round', clip: 8,
			pointBackgroundColor: color, pointBorderWidth: 0, pointHoverRadius: 4,
			pointRadius: data.map((_, at) => (kind === 'scatter' || isAlone(at) ? radius : 0)),
			showLine: kind !== 'scatter',
			fill: isFilled && (stacked && index > 0 ? '-1' : 'origin'),
			backgroundColor: fadedColor(color, stacked ? 0.45 : 0.14),
		};
	});
}

/**
 * Lines, bars, areas or points. The trend of a big number has no axes.
 * @param {AxisPlan} plan
 * @param {ChartDisplay} display
 * @param {string[]} colors
 * @param {string} description
 */
function drawAxes(plan, display, colors, description) {
	const { x, series, rows, positions } = plan;
	const isTrend = display.kind === 'big_number';
	const [along, across] = display.horizontal ? ['y', 'x'] : ['x', 'y'];
	const scales = {
		[along]: { ...positionScale(plan, display), display: !isTrend },
		[across]: { ...valueScale(plan, display), display: !isTrend },
	};
	// A tooltip with more lines than this would not fit in the canvas.
	const interaction = series.length > 8
		? { mode: 'nearest', intersect: false, axis: 'xy' }
		: { mode: 'index', intersect: false, axis: along };
	const view = createCanvas(description, {
		type: display.kind === 'bar' ? 'bar' : 'line',
		data: {
			labels: positions ?? rows.map((_, index) => String(index)),
			datasets: axisDatasets(plan, display, colors),
		},
		options: { indexAxis: along, scales, interaction, layout: { padding: isTrend ? 4 : 0 } },
	}, {
		displayColors: series.length > 1,
		callbacks: {
			title: (/** @type {any[]} */ [item]) =>
				(item ? x.write(rows[item.dataIndex][x.index]) : ''),
			label(/** @type {any} */ item) {
				const column = series[item.datasetIndex];

				return `${column.label}: ${column.write(rows[item.dataIndex][column.index])}`;
			},
		},
	});

	if (display.horizontal)
		view.element.style.minHeight = `clamp(220px, ${50 + rows.length * 22}px, 800px)`;
	return view;
}

/**
 * @param {PiePlan} plan
 * @param {ChartDisplay} display
 * @param {string[]} colors
 * @param {string} description
 */
function drawPie({ column, slices }, display, colors, description) {
	const dataset = {
		data: slices.map(slice => slice.value), backgroundColor: colors,
		borderColor: themeColor('--surface'), borderWidth: slices.length > 1 ? 1.5 : 0,
	};

	return createCanvas(description, {
		type: 'doughnut',
		data: { labels: slices.map(slice => slice.name), datasets: [dataset] },
		options: { cutout: display.donut ? '60%' : 0 },
	}, {
		displayColors: false,
		callbacks: {
			title: (/** @type {any[]} */ [item]) => shortAxisLabel(slices[item.dataIndex].name),
			label: (/** @type {any} */ item) => column.write(slices[item.dataIndex].value),
		},
	});
}
