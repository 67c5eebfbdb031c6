// Times as Superset writes them. They are always in UTC, which is how it sends a warehouse's times.

/** @typedef {(time: number) => string} TimeWriter */

const DAY_MS = 864e5;
const MONTH_NAMES = ['January', 'February', 'March', 'April', 'May', 'June', 'July', 'August',
	'September', 'October', 'November', 'December'];
const WEEKDAY_NAMES = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

/** @param {Date} date */
function daysIntoYear(date) {
	return Math.floor((date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS);
}

/**
 * The Thursday of a date's week, which decides the week's ISO year and number.
 * @param {Date} date
 */
function thursdayOf(date) {
	return new Date(date.getTime() + (4 - (date.getUTCDay() || 7)) * DAY_MS);
}

/**
 * What each letter after a % stands for, and the width to which it is padded.
 * @type {Record<string, [(date: Date) => string | number, number]>}
 */
const TIME_FIELDS = {
	Y: [date => date.getUTCFullYear(), 4],
	y: [date => date.getUTCFullYear() % 100, 2],
	G: [date => thursdayOf(date).getUTCFullYear(), 4],
	g: [date => thursdayOf(date).getUTCFullYear() % 100, 2],
	q: [date => Math.floor(date.getUTCMonth() / 3) + 1, 0],
	m: [date => date.getUTCMonth() + 1, 2],
	B: [date => MONTH_NAMES[date.getUTCMonth()], 0],
	b: [date => MONTH_NAMES[date.getUTCMonth()].slice(0, 3), 0],
	U: [date => Math.floor((daysIntoYear(date) + 7 - date.getUTCDay()) / 7), 2],
	W: [date => Math.floor((daysIntoYear(date) + 8 - (date.getUTCDay() || 7)) / 7), 2],
	V: [date => Math.floor(daysIntoYear(thursdayOf(date)) / 7) + 1, 2],
	j: [date => daysIntoYear(date) + 1, 3],
	d: [date => date.getUTCDate(), 2],
	e: [date => date.getUTCDate(), 2],
	A: [date => WEEKDAY_NAMES[date.getUTCDay()], 0],
	a: [date => WEEKDAY_NAMES[date.getUTCDay()].slice(0, 3), 0],
	u: [date => date.getUTCDay() || 7, 0],
	w: [date => date.getUTCDay(), 0],
	H: [date => date.getUTCHours(), 2],
	I: [date => date.getUTCHours() % 12 || 12, 2],
	p: [date => (date.getUTCHours() < 12 ? 'AM' : 'PM'), 0],
	M: [date => date.getUTCMinutes(), 2],
	S: [date => date.getUTCSeconds(), 2],
	L: [date => date.getUTCMilliseconds(), 3],
	f: [date => date.getUTCMilliseconds() * 1000, 6],
	Q: [date => date.getTime(), 0],
	s: [date => Math.floor(date.getTime() / 1000), 0],
	Z: [() => '+0000', 0],
	x: [date => timeText('%-m/%-d/%Y', date), 0],
	X: [date => timeText('%-I:%M:%S %p', date), 0],
	c: [date => timeText('%x, %X', date), 0],
};

/**
 * @param {string} format A D3 time format.
 * @param {Date} date
 * @returns {string}
 */
function timeText(format, date) {
	return format.replace(/%([-_0]?)(.)/g, (_, flag, letter) => {
		const [read, width] = TIME_FIELDS[letter] ?? [() => letter, 0];
		const padding = flag || (letter === 'e' ? '_' : '0');

		return String(read(date))
			.padStart(padding === '-' ? 0 : width, padding === '_' ? ' ' : '0');
	});
}

/**
 * Milliseconds since 1970, or null for anything but ISO 8601. Text without a zone is in UTC.
 * @param {unknown} value
 */
function timeOf(value) {
	const pattern = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[-+]\d\d:\d\d)?)?$/;
	const parts = typeof value === 'string' ? pattern.exec(value) : null;

	if (parts === null)
		return null;

	const time = Date.parse(`${parts[1]}T${parts[2] ?? '00:00'}${parts[3] ?? 'Z'}`);

	// Date.parse() would read February 30 as a day in March.
	return Number.isNaN(time) || !new Date(parts[1]).toISOString().startsWith(parts[1])
		? null : time;
}

/**
 * The shortest format that loses nothing of any of the times. Only a grain makes a time stand
 * for a whole month, quarter or year.
 * @param {number[]} times
 * @param {string | null} [grain]
 */
function adaptiveTimeFormat(times, grain) {
	/** @param {number} unit */
	const areWhole = unit => times.every(time => time % unit === 0);
	/** @param {number} months */
	const begin = months =>
		times.map(time => new Date(time))
			.every(date => date.getUTCDate() === 1 && date.getUTCMonth() % months === 0);

	if (!areWhole(1000))
		return '%Y-%m-%d %H:%M:%S.%L';
	if (!areWhole(6e4))
		return '%Y-%m-%d %H:%M:%S';
	if (!areWhole(DAY_MS))
		return '%Y-%m-%d %H:%M';
	if (grain === 'P1Y' && begin(12))
		return '%Y';
	if (grain === 'P3M' && begin(3))
		return '%Y Q%q';
	if (grain === 'P1M' && begin(1))
		return '%b %Y';
	return '%Y-%m-%d';
}

/**
 * A writer for one column. Superset's adaptive formats write each time differently, as in "2024,
 * February, March", which is clear only on a whole axis. Here all of a column's times get one form.
 * @param {string | null | undefined} format
 * @param {number[]} times
 * @param {string | null} [grain]
 * @returns {TimeWriter}
 */
function timeWriter(format, times, grain) {
	const given = (format ?? '').trim();

	if (given.startsWith('local!')) {
		const write = timeWriter(given.slice('local!'.length).replace(/%Z/g, ''), times, grain);

		return time => write(time - new Date(time).getTimezoneOffset() * 6e4);
	}

	const chosen = /%[-_0]?[a-z]/i.test(given) ? given : adaptiveTimeFormat(times, grain);

	return time => timeText(chosen, new Date(time));
}
