// The panels of range, time range, time grain and time column filters.

/**
 * @typedef {object} PanelContext
 * @property {Filter} filter
 * @property {FilterSelections} selections
 * @property {(value: any) => void} choose
 * @property {() => void} close
 */

/** @typedef {{element: HTMLElement, refresh?: () => void}} FilterPanel */

/** @param {string} text A number. */
function writtenDigits(text) {
	return text.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
}

/**
 * Throws if the text is not a number, or if a browser would round it.
 * @param {string} typed
 * @returns {number | null} Null for an open end.
 */
function readRangeEnd(typed) {
	const text = typed.trim();
	const number = Number(text);

	if (text === '')
		return null;
	if (!/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text))
		throw new Error('Write a number such as 1250.5, with no commas or units.');
	if (Math.abs(number) > Number.MAX_SAFE_INTEGER ||
		writtenDigits(text) !== writtenDigits(String(number)))
		throw new Error('That number has too many digits for a browser to keep exactly.');
	return number;
}

/**
 * Inputs side by side, and a button that applies them. It is not a form, since a host's sandbox
 * may forbid those.
 * @param {PanelContext} context
 * @param {[string, HTMLInputElement][]} inputs With their labels.
 * @param {() => any} read Gives the filter's value, or throws what is wrong.
 */
function inputGroup({ filter, choose, close }, inputs, read) {
	const problem = el('div', { class: 'filter-problem' });

	function apply() {
		try {
			const value = read();

			if (value === null && filter.required)
				throw new Error('This filter needs a value.');
			choose(value);
			close();
		} catch (error) {
			setChildren(problem, notice('error', errorText(error)));
		}
	}

	/** @param {KeyboardEvent} event */
	function onkeydown(event) {
		if (event.key !== 'Enter')
			return;
		// Otherwise the key would go on to press the button that takes the focus.
		event.preventDefault();
		apply();
	}

	return el('div', { class: 'filter-body' },
		el('div', { class: 'filter-inputs', onkeydown }, inputs.map(([label, input]) =>
			el('label', {}, el('span', { class: 'muted' }, label), input))),
		problem,
		el('button', { class: 'button button-primary', onclick: apply }, 'Apply'));
}

/**
 * @param {PanelContext} context
 * @param {HTMLElement} status
 */
async function showRangeExtent({ filter, selections }, status) {
	const page = await selections.list(filter, await selections.settledState()).catch(errorText);

	if (typeof page === 'string')
		setChildren(status, `The lowest and highest values could not be read. ${page}`);
	else if (page.reason)
		setChildren(status, reasonInWords(page.reason));
	else if (page.min === null || page.min === undefined)
		setChildren(status, 'There are no values.');
	else
		setChildren(status, 'Values run from ', optionLabel(page.min), ' to ',
			optionLabel(page.max ?? null), '.');
}

/**
 * @param {PanelContext} context
 * @returns {FilterPanel}
 */
function rangePanel(context) {
	const { bound } = context.filter;
	const [low, high] = [0, 1].map(end => el('input', {
		class: 'input', type: 'text', autocomplete: 'off', placeholder: 'Any',
		value: exactSelection(context.filter)[end],
	}));
	const status = el('div', { class: 'muted', role: 'status' }, 'Loading…');
	/** @type {[string, HTMLInputElement][]} */
	const inputs = [];

	if (bound !== 'maximum')
		inputs.push([bound === 'exact' ? 'Exactly' : 'At least', low]);
	if (bound === 'maximum' || !bound)
		inputs.push(['At most', high]);

	function read() {
		const from = bound === 'maximum' ? null : readRangeEnd(low.value);
		const last = bound === 'exact' ? low : high;
		const to = bound === 'minimum' ? null : readRangeEnd(last.value);

		if (from !== null && to !== null && from > to)
			throw new Error('The first number must not be above the second.');
		return from === null && to === null ? null : [from, to];
	}

	showRangeExtent(context, status);
	return {
		element: el('div', { class: 'filter-body' }, status, inputGroup(context, inputs, read)),
	};
}

/**
 * Buttons of which one is chosen.
 * @param {PanelContext} context
 * @param {(string | string[])[]} values
 */
function choiceButtons({ filter, choose, close }, values) {
	return el('div', { class: 'filter-options' }, values.map(value => el('button', {
		class: 'filter-option',
		'aria-pressed': String(value) === String(filter.value),
		onclick: () => {
			choose(value);
			close();
		},
	}, selectionInWords(filter, value))));
}

/**
 * @param {PanelContext} context
 * @returns {FilterPanel}
 */
function timePanel(context) {
	const days = daysOfRange(String(context.filter.value));
	const [first, last] = [days?.first, days?.last].map(
		value => el('input', { class: 'input', type: 'date', max: '9998-12-31', value }));

	function read() {
		if (!first.validity.valid || !last.validity.valid)
			throw new Error('Give a whole date, or leave it empty.');
		if (first.value && last.value && first.value > last.value)
			throw new Error('The first day must not be after the last.');
		// A range excludes its end, so it ends on the day after the last.
		const end = last.value && shiftDay(last.value, 1);

		return first.value || end ? `${first.value} : ${end}` : null;
	}

	return {
		element: el('div', { class: 'filter-body' },
			choiceButtons(context, [...PERIOD_NAMES.keys()]),
			inputGroup(context, [['First day', first], ['Last day', last]], read)),
	};
}

/**
 * @param {PanelContext} context
 * @returns {FilterPanel}
 */
function createFilterPanel(context) {
	const { kind, options } = context.filter;

	if (kind === 'select')
		return new SelectPanel(context);
	if (kind === 'range')
		return rangePanel(context);
	if (kind === 'time')
		return timePanel(context);
	return {
		element: options?.length ? choiceButtons(context, options.map(option => [option])) :
			notice('info', 'This filter can be changed only in Superset.'),
	};
}
