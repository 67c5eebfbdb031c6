// What a person must know to read a chart: what is missing from it, and why it is empty.

/**
 * A message that was written for the model, without the sentences that name tools and fields.
 * @param {string} text
 */
function chartMessage(text) {
	return text.split(/(?<=\.) (?=[A-Z])/)
		.filter(sentence => !/\b(get_chart_data|query_dataset|ignored_filters)\b/.test(sentence))
		.join(' ')
		.replace(/\bThe page\b/g, 'Superset')
		.replace(/\bAs on the page\b/g, 'As in Superset');
}

/**
 * Says which rows are shown, if not all are.
 * @param {ChartRows} result
 */
function cutRowsNote({ rows, isCut, isLatest, total }) {
	const count = numberWriter(',d');
	const shown = `Only the ${isLatest ? 'latest' : 'first'} ${count(rows.length)}`;

	if (!isCut)
		return null;
	return total === null ? `${shown} rows are shown. There are more.`
		: `${shown} of ${count(total)} rows are shown.`;
}

/**
 * Says how many columns are shown, if the reply had no room for all.
 * @param {ChartRows} result
 * @param {ChartDisplay} display
 */
function cutColumnsNote({ columns }, display) {
	const total = display.columns?.length ?? 0;

	return columns.length < total
		? `Only the first ${columns.length} of ${total} columns are shown.` : null;
}

/**
 * The filters that have no effect on a chart, and its insights.
 * @param {any} entry
 * @returns {string[]}
 */
function chartRemarks(entry) {
	/** @type {{filters?: string[], col?: unknown, reason: string}[]} */
	const ignored = entry.ignored_filters ?? [];
	const remarks = ignored.map(({ filters, col, reason }) => {
		const names = filters?.join(', ') ??
			(typeof col === 'string' ? col : 'one of the selections');

		return `Not filtered by ${names}: ${reason}.`;
	});

	return [...new Set([...remarks, ...(entry.insights ?? []).map(chartMessage)])].filter(Boolean);
}

/**
 * @param {{reason?: string, conditions?: {text: string}[], nearest?: any} | undefined} why
 * @param {ChartOptions['onState']} onState
 */
function createWhyEmpty(why, onState) {
	const conditions = why?.conditions ?? [];
	const nearest = why?.nearest;
	const introduction =
		conditions.length > 1 ? 'No row meets all of these:' : 'No row meets this:';
	const reason = why?.reason ?? (conditions.length > 0 ? introduction : '');

	return el('div', { class: 'chart-empty' },
		el('strong', {}, 'No data'),
		reason && el('p', {}, chartMessage(reason)),
		conditions.length > 0 && el('ul', {}, conditions.map(({ text }) => el('li', {}, text))),
		nearest && (nearest.filter_state && onState
			? el('button', { type: 'button', class: 'button',
				onclick: () => onState(nearest.filter_state) },
				nearest.change.replace(/\.$/, ''))
			: el('p', {}, `To see rows: ${nearest.change}`)));
}
