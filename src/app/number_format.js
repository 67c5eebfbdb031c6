// Numbers as Superset writes them: D3's format strings, and the formats that it knows by name.

/** @typedef {(value: number) => string} NumberWriter */
/** @typedef {{symbol?: string | null, symbolPosition?: string | null}} NumberCurrency */

/** Strings that Superset reads as another format, listed under that format. */
const NUMBER_ALIASES = {
	',.4~f': [',0', 'null', ',#', ',.', ',0s', ',2f', ',g'],
	'.4~f': ['.', '.r'],
	',.4f': [',r'],
	',d': [',f', '0f', 'f', ',0f', 'int'],
	'+,d': ['+,'],
	'.0%': ['%', '0%', '1%', '3%', '%%%'],
	'.1%': ['.1%f', '.0%f'],
	',.0%': [',%'],
	'+,.0%': ['+,%'],
	'$,d': ['$,f', '$,.0', '$f'],
	'$,.1~f': ['$,.1'],
	'$,.4f': ['$,0', '$,0f', '$,.f'],
};

/** Padding, sign, dollar, zeros, width, commas, precision, trimming and type. */
const NUMBER_PATTERN =
	/^(?:(.)?([<>=^]))?([-+( ])?(\$)?(0)?(\d{1,2})?(,)?(?:\.(\d+))?(~)?([defgnprs%])?$/;

const SI_PREFIXES = 'yzafpnµm kMGTPEZY';

/**
 * A number of at least 0, rounded to `count` digits and divided by ten to the power `shift`.
 * The point is moved in the text, since dividing would round a second time.
 * @param {number} size
 * @param {number} count
 * @param {number} shift
 */
function significantDigits(size, count, shift) {
	const [mantissa, exponent] = size.toExponential(count - 1).split('e');
	const digits = mantissa.replace('.', '');
	const whole = Number(exponent) - shift + 1;

	if (whole <= 0)
		return `0.${'0'.repeat(-whole)}${digits}`;
	if (whole >= digits.length)
		return digits.padEnd(whole, '0');
	return `${digits.slice(0, whole)}.${digits.slice(whole)}`;
}

/**
 * The digits of a number of at least 0, and the unit that follows them.
 * @param {number} size
 * @param {string} type
 * @param {number} precision
 * @returns {[string, string]}
 */
function digitsAndUnit(size, type, precision) {
	const places = Math.min(precision, 20);
	const count = Math.max(1, Math.min(precision, 21));

	switch (type) {
		case 'd':
			return [Math.round(size).toLocaleString('en-US', { useGrouping: false }), ''];
		case 'e':
			return [size.toExponential(places), ''];
		case 'f':
			return [size.toFixed(places), ''];
		case '%':
			return [(size * 100).toFixed(places), '%'];
		case 'p':
			return [significantDigits(size * 100, count, 0), '%'];
		case 'r':
			return [significantDigits(size, count, 0), ''];
		case 's': {
			const exponent = Number(size.toExponential(count - 1).split('e')[1]);
			const step = Math.max(-8, Math.min(8, Math.floor(exponent / 3)));

			return [significantDigits(size, count, step * 3), SI_PREFIXES[step + 8].trim()];
		}
		default:
			return [size.toPrecision(count), ''];
	}
}

/**
 * Adds commas if asked, and leading zeros up to `width`.
 * @param {string} digits
 * @param {boolean} hasCommas
 * @param {number} width
 * @returns {string}
 */
function wholePart(digits, hasCommas, width) {
	const text = hasCommas ? digits.replace(/\B(?=(\d{3})+$)/g, ',') : digits;

	return text.length < width ? wholePart(`0${digits}`, hasCommas, width) : text;
}

/**
 * Null for a string that is no decimal D3 format. Padding is left to the page's layout,
 * unless it is with zeros.
 * @param {string} format
 * @returns {NumberWriter | null}
 */
function d3NumberWriter(format) {
	const parts = NUMBER_PATTERN.exec(format);

	if (parts === null)
		return null;

	const [, fill, align, sign, dollar = '', zeros, width, commas, precision, trims, type] = parts;
	const zeroWidth = zeros || (fill === '0' && align === '=') ? Number(width ?? 0) : 0;

	return value => {
		const [exact, unit] =
			digitsAndUnit(Math.abs(value), type, Number(precision ?? (type ? 6 : 12)));
		const digits = trims || !type ? exact.replace(/(?:\.0*|(\.\d*?)0+)(?=e|$)/, '$1') : exact;
		const isNegative = value < 0 && (sign === '+' || Number(digits) !== 0);
		const [minus, close] = sign === '(' ? ['(', ')'] : ['-', ''];
		const before = (isNegative ? minus : sign === '+' || sign === ' ' ? sign : '') + dollar;
		const point = digits.search(/\D|$/);
		const after = digits.slice(point) + unit + (isNegative ? close : '');
		const room = zeroWidth - before.length - after.length;

		return before + wholePart(digits.slice(0, point), !!commas || type === 'n', room) + after;
	};
}

/**
 * Superset's adaptive format, which writes billions with B.
 * @param {number} value
 * @returns {string}
 */
function smartNumber(value) {
	const size = Math.abs(value);

	if (size >= 0.001 && size < 1000)
		return numberWriter(size < 1 ? '.4~f' : '.2~f')(value);
	return numberWriter('.3~s')(value).replace('G', 'B');
}

/**
 * Milliseconds, as in "1h 2m 3.4s". A year has 365 days.
 * @param {number} value
 * @param {boolean} isFine Whether to go on below a second, down to nanoseconds.
 * @returns {string}
 */
function durationText(value, isFine) {
	if (value < 0)
		return `-${durationText(-value, isFine)}`;

	const days = Math.floor(value / 864e5);
	const seconds = (value / 1000) % 60;
	const counts = {
		y: Math.floor(days / 365),
		d: days % 365,
		h: Math.floor(value / 36e5) % 24,
		m: Math.floor(value / 6e4) % 60,
		s: isFine || value < 1000 ? Math.floor(seconds) : Math.floor(seconds * 10 + 1e-7) / 10,
		ms: 0,
		µs: isFine ? Math.floor(value * 1e3) % 1000 : 0,
		ns: isFine ? Math.floor(value * 1e6) % 1000 : 0,
	};

	if (isFine)
		counts.ms = Math.floor(value) % 1000;
	else if (value < 1000)
		counts.ms = value < 1 ? Math.ceil(value) : Math.round(value);

	const parts = Object.entries(counts).filter(([, count]) => count > 0);

	return parts.map(([unit, count]) => count + unit).join(' ') || '0ms';
}

/** @type {Map<string, NumberWriter>} */
const NAMED_NUMBER_WRITERS = new Map([
	['', smartNumber],
	['SMART_NUMBER', smartNumber],
	['SMART_NUMBER_SIGNED', value => (value > 0 ? '+' : '') + smartNumber(value)],
	['DURATION', value => durationText(value, false)],
	['DURATION_SUB', value => durationText(value, true)],
]);

/**
 * The sign that American English has for a currency, or else its code.
 * @param {string} code
 */
function currencySign(code) {
	if (!/^[a-z]{3}$/i.test(code))
		return code;

	const parts = new Intl.NumberFormat('en-US', { style: 'currency', currency: code })
		.formatToParts(0);

	return parts.find(part => part.type === 'currency')?.value ?? code;
}

/**
 * No format means the adaptive one. An unknown format gives the number in full.
 * @param {string | null} [format]
 * @param {NumberCurrency | null} [currency]
 * @returns {NumberWriter}
 */
function numberWriter(format, currency) {
	const name = (format ?? '').trim();

	if (currency?.symbol) {
		const sign = currencySign(currency.symbol);
		const write = numberWriter(name.replace(/[$%]/g, ''));

		return currency.symbolPosition === 'prefix'
			? value => `${sign} ${write(value)}`
			: value => `${write(value)} ${sign}`;
	}

	const alias = Object.entries(NUMBER_ALIASES).find(([, names]) => names.includes(name));
	const write = NAMED_NUMBER_WRITERS.get(name) ?? d3NumberWriter(alias?.[0] ?? name) ?? String;

	return value =>
		(Number.isFinite(value) ? write(value) : String(value).replace('Infinity', '∞'));
}
