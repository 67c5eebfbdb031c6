// Puts values, selections and the tools' reasons into a person's words.

/**
 * An entry of a reply's `display.filters`.
 * @typedef {object} Filter
 * @property {string} id
 * @property {string} name
 * @property {'select' | 'range' | 'time' | 'time_grain' | 'time_column' | 'other'} kind
 * @property {string} [description]
 * @property {string[]} [parents]
 * @property {boolean} [single]
 * @property {boolean} [required]
 * @property {boolean} [inverse]
 * @property {boolean} [excludes]
 * @property {boolean} [first_by_default]
 * @property {'minimum' | 'maximum' | 'exact'} [bound] The only end that a range takes.
 * @property {string[]} [options] The time grains or time columns on offer.
 * @property {any} [value]
 * @property {boolean} [inexact] Parsing has rounded a number in the value.
 */

const OPTION_MAX_CHARACTERS = 300;
const SUMMARY_MAX_VALUES = 2;

// Characters that would not be seen: spaces at an end or in a run, controls and direction marks.
const UNSEEN_CHARACTERS =
	/(^ +| +$| {2,}|[\p{Cc}\p{Zl}\p{Zp}\xa0\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff])/u;
const UNSEEN_MARKS = new Map([[' ', '·'], ['\t', '⇥'], ['\n', '↵']]);

const GRAIN_NAMES = new Map([
	['PT1S', 'Second'], ['PT5S', '5 seconds'], ['PT30S', '30 seconds'], ['PT1M', 'Minute'],
	['PT5M', '5 minutes'], ['PT10M', '10 minutes'], ['PT15M', '15 minutes'],
	['PT30M', '30 minutes'], ['PT1H', 'Hour'], ['PT6H', '6 hours'], ['P1D', 'Day'],
	['P1W', 'Week'], ['P1M', 'Month'], ['P3M', 'Quarter'], ['P1Y', 'Year'],
	['1969-12-28T00:00:00Z/P1W', 'Week starting Sunday'],
	['1969-12-29T00:00:00Z/P1W', 'Week starting Monday'],
	['P1W/1970-01-03T00:00:00Z', 'Week ending Saturday'],
	['P1W/1970-01-04T00:00:00Z', 'Week ending Sunday'],
]);

// Superset's own ranges. Its "Last quarter" is the three months before today, and so on.
const PERIOD_NAMES = new Map([
	['Last week', 'Last 7 days'], ['Last month', 'Last month, up to today'],
	['Last quarter', 'Last 3 months'], ['Last year', 'Last 12 months'],
	['previous calendar month', 'Previous calendar month'],
	['previous calendar year', 'Previous calendar year'],
]);

const REASON_WORDS = new Map([
	['permission_denied', 'You do not have access to the values of this filter.'],
	['unsupported_filter', 'The values of this filter can be listed only in Superset.'],
	['unsupported_target', 'The column of this filter is missing, or cannot be listed here.'],
	['unsupported_search', 'This filter cannot be searched. Clear the search to see its values.'],
	['state_missing', 'The current selections are not known, so no values can be listed.'],
	['state_invalid', 'Another filter has a selection that it cannot take. Change that one first.'],
	['parent_unresolved', 'This filter depends on another. Choose a value in that one first.'],
	['invalid_scalar', 'A number here has too many digits for a browser to keep exactly.'],
	['row_limit', 'There are too many values to go through.'],
	['response_limit', 'There are too many values to go through.'],
	['query_budget', 'There were too many filters to check at once.'],
	['scheduling_budget', 'The database took too long.'],
	['query_failed', 'The database did not answer, or refused the query.'],
	['query_not_executed', 'This filter could not be run. An administrator can find out why.'],
	['time_zone_not_set', 'Relative dates need a time zone, which an administrator must set.'],
]);

/** @param {string} reason A tool's `reason`. */
function reasonInWords(reason) {
	return REASON_WORDS.get(reason) ?? `The values are not available (${reason}).`;
}

/**
 * Text that differs for any two values that differ, as 1 and "1" or null and "null" do.
 * @param {Scalar} value
 */
function optionKey(value) {
	return JSON.stringify(value);
}

/**
 * The page's own words, in a style that no stored text has.
 * @param {string} text
 */
function optionMark(text) {
	return el('span', { class: 'option-mark' }, text);
}

/** @param {string} character */
function unseenMark(character) {
	const code = character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');

	return UNSEEN_MARKS.get(character) ?? `‹U+${code}›`;
}

/**
 * One value of a filter.
 * @param {Scalar} value
 */
function optionLabel(value) {
	if (value === null)
		return optionMark('(no value)');
	if (value === '')
		return optionMark('(empty text)');
	// Parsing has already rounded such a number.
	if (Number.isInteger(value) && Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER)
		return optionMark('(a very large number)');
	const characters = [...String(value)];
	const rest = characters.length - OPTION_MAX_CHARACTERS;
	const parts = characters.slice(0, OPTION_MAX_CHARACTERS).join('').split(UNSEEN_CHARACTERS);

	return el('bdi', {},
		parts.map((part, i) => i % 2 ? optionMark([...part].map(unseenMark).join('')) : part),
		rest > 0 && optionMark(`… (${rest} more characters)`));
}

/**
 * A filter's selection as a list.
 * @param {any} value
 * @returns {Scalar[]}
 */
function selectedValues(value) {
	return value === null || value === undefined ? [] : [value].flat();
}

/**
 * The selection that a change may build on. A rounded number would go back as another.
 * @param {Filter} filter
 */
function exactSelection({ value, inexact }) {
	return inexact ? [] : selectedValues(value);
}

/** @param {Filter} filter */
function hasSelection({ kind, value }) {
	const values = selectedValues(value);

	if (kind === 'range')
		return values.some(end => end !== null);
	return values.length > 0 && !(kind === 'time' && (value === 'No filter' || value === ''));
}

/**
 * Whether what is chosen in a filter is left out of the charts.
 * @param {Filter} filter
 */
function leavesOut(filter) {
	return Boolean(filter.inverse && (filter.excludes || !hasSelection(filter)));
}

/**
 * @param {string} day Such as 2024-02-29.
 * @param {number} days
 * @returns {string} Empty if there is no such day.
 */
function shiftDay(day, days) {
	const time = Date.parse(`${day}T00:00:00Z`);

	if (Number.isNaN(time) || !new Date(time).toISOString().startsWith(day))
		return '';
	return new Date(time + days * 86400000).toISOString().match(/^\d{4}-\d\d-\d\d/)?.[0] ?? '';
}

/**
 * The first and last day of a time range, whose own end is excluded. An open end is empty.
 * @param {string} range
 * @returns {{first: string, last: string} | null} Null unless it is made of whole days.
 */
function daysOfRange(range) {
	const ends = range.split(' : ').map(end => end.trim().replace(/[T ]00:00:00$/, ''));
	const isDay = (/** @type {string} */ end) => /^\d{4}-\d\d-\d\d$/.test(end) && shiftDay(end, 0);

	if (ends.length !== 2 || !ends.some(Boolean) || !ends.every(end => !end || isDay(end)))
		return null;
	return { first: ends[0], last: ends[1] && shiftDay(ends[1], -1) };
}

/** @param {string} range */
function periodInWords(range) {
	const days = daysOfRange(range);
	const format = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeZone: 'UTC' });

	if (!days)
		return PERIOD_NAMES.get(range) ?? range;
	const [first, last] = [days.first, days.last].map(day => day && format.format(new Date(day)));

	if (!first || !last)
		return first ? `From ${first}` : `Through ${last}`;
	return first === last ? first : `${first} – ${last}`;
}

/**
 * @param {Scalar[]} ends
 * @returns {Child[]}
 */
function rangeInWords([low = null, high = null]) {
	if (low === null || high === null)
		return low === null ? ['At most ', optionLabel(high)] : ['At least ', optionLabel(low)];
	return low === high ? [optionLabel(low)] : [optionLabel(low), ' to ', optionLabel(high)];
}

/**
 * What a filter would select with this value. Long lists end with a count.
 * @param {Filter} filter
 * @param {any} value
 * @returns {Child[]}
 */
function selectionInWords(filter, value) {
	const values = selectedValues(value);
	const rest = values.length - SUMMARY_MAX_VALUES;

	if (!hasSelection({ ...filter, value }))
		return [noSelectionInWords(filter)];
	if (filter.inexact && value === filter.value)
		return [optionMark('A number too long to show')];
	if (filter.kind === 'range')
		return rangeInWords(values.length === 1 ? [values[0], values[0]] : values);
	if (filter.kind === 'time')
		return [periodInWords(String(values[0]))];
	if (filter.kind === 'time_grain')
		return [GRAIN_NAMES.get(String(values[0])) ?? String(values[0])];
	return [
		leavesOut(filter) && optionMark('All except '),
		...values.slice(0, SUMMARY_MAX_VALUES)
			.flatMap((item, i) => [i > 0 && optionMark('; '), optionLabel(item)]),
		rest > 0 && optionMark(` and ${rest} more`),
	];
}

/** @param {Filter} filter */
function noSelectionInWords({ kind, required, inverse }) {
	if (required && !inverse)
		return 'Choose…';
	if (kind === 'time')
		return 'No filter';
	return kind === 'select' || kind === 'range' ? 'All' : 'Default';
}
