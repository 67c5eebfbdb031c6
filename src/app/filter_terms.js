// What came of the words that were asked for: candidates to click, conflicts and side effects.

const TERM_QUESTIONS = new Map([
	['ambiguous', 'could mean more than one thing. Which one?'],
	['needs_confirmation', 'has no exact match. Did you mean:'],
	['not_found', 'was not found.'],
	['incomplete', 'could not be looked up in every filter.'],
]);

/**
 * @typedef {object} TermMatch
 * @property {string} filter_id
 * @property {any} value
 * @property {string} [match]
 * @property {boolean} [left_out]
 * @property {string} [note]
 */

/**
 * @param {ResolutionOptions} options
 * @param {string} id
 * @returns {Filter}
 */
function filterWithId({ filters }, id) {
	return filters.find(filter => filter.id === id) ?? { id, name: id, kind: 'other' };
}

/**
 * Such as "Region: Africa".
 * @param {Filter} filter
 * @param {any} value
 * @returns {Child[]}
 */
function namedSelection(filter, value) {
	return [el('b', {}, `${filter.name}: `), ...selectionInWords(filter, value)];
}

/**
 * A button that sends the terms again, with one of them replaced or left out.
 * @param {ResolutionOptions} options
 * @param {number} index
 * @param {Term | null} term
 * @param {Child[]} label
 */
function termButton({ terms, onTerms }, index, term, label) {
	return el('button', {
		class: term ? 'button filter-candidate' : 'button-link',
		disabled: term !== null && [...term.text].length > SEARCH_MAX_CHARACTERS,
		onclick: () => onTerms(terms.flatMap((other, i) => i === index ? term ?? [] : other)),
	}, label);
}

/**
 * @param {ResolutionOptions} options
 * @param {number} index Of the term.
 * @param {TermMatch} match
 */
function candidateButton(options, index, match) {
	const filter = filterWithId(options, match.filter_id);
	const { text, filter: named } = options.terms[index];
	const spelling = match.value === null ? '<NULL>' : String(match.value);

	// An exception that matched may list several values, so it keeps its own words.
	if (match.left_out) {
		const exception = match.match === 'phrase' && !named ? text : `except ${spelling}`;

		return termButton(options, index, { text: exception, filter: filter.id },
			[el('b', {}, `${filter.name}: `), optionLabel(exception)]);
	}
	// A period, a grain or a range is no stored value, so only its filter is settled.
	const isPhrase = filter.kind === 'range' ? match.match === 'phrase' : filter.kind !== 'select';

	return termButton(options, index, { text: isPhrase ? text : spelling, filter: filter.id },
		namedSelection(filter, match.value === null ? [null] : match.value));
}

/**
 * @param {ResolutionOptions} options
 * @param {any} term An entry of the resolution's `terms`.
 * @param {number} index
 */
function termQuestion(options, term, index) {
	const named = options.terms[index].filter?.toLowerCase();
	const own = options.filters.find(
		({ id, name }) => id.toLowerCase() === named || name.toLowerCase() === named);
	/** @type {{filter_id: string, values: Scalar[]}[]} */
	const lists = own && term.values ? [{ filter_id: own.id, values: term.values }] : [];
	/** @type {TermMatch[]} */
	const matches = term.matches?.length ? term.matches :
		lists.flatMap(({ filter_id, values }) => values.map(value => ({ filter_id, value })));
	const buttons = matches.filter(({ value }) => value !== '')
		.map(match => candidateButton(options, index, match))
		.filter((button, i, all) => !all.slice(0, i).some(other => other.isEqualNode(button)));

	return el('div', { class: 'filter-question', role: 'group', 'aria-label': term.text },
		el('p', {}, '“', el('b', {}, optionLabel(term.text)), '” ',
			TERM_QUESTIONS.get(term.status), term.reason && ` ${reasonInWords(term.reason)}`,
			term.status === 'not_found' && buttons.length > 0 && ' Is it one of these?'),
		el('div', { class: 'filter-candidates' },
			buttons, termButton(options, index, null, ['Go on without it'])));
}

/**
 * @param {ResolutionOptions} options
 * @param {{filter_id: string, text?: string, values?: Scalar[]}} party
 */
function conflictParty(options, { filter_id: id, text, values }) {
	const filter = filterWithId(options, id);
	const index = options.terms.findIndex(term => term.text === text);
	const period = options.resolution.latest_period;

	if (index < 0)
		return el('div', {}, namedSelection(filter, values));
	return el('div', { class: 'filter-candidates' },
		el('span', {}, el('b', {}, `${filter.name}: `), text),
		period && filter.kind === 'time' && termButton(options, index, { text: period, filter: id },
			[`Use ${periodInWords(period)}`]),
		termButton(options, index, null, ['Go on without it']));
}

/**
 * What else happened when the terms were selected.
 * @param {ResolutionOptions} options
 * @returns {HTMLElement[]}
 */
function resolvedNotes(options) {
	/** @type {{terms?: any[], changes?: any[], prior_conflict?: any[]}} */
	const { terms = [], changes = [], prior_conflict: prior = [] } = options.resolution;
	const notes = changes.map(change => {
		const filter = filterWithId(options, change.filter_id);

		return notice('info', `To fit ${filterWithId(options, change.because_of).name}, `,
			`${filter.name} changed from `, el('b', {}, selectionInWords(filter, change.from)),
			' to ', el('b', {}, selectionInWords(filter, change.to)), '.');
	});

	for (const { text, matches } of terms) {
		if (matches[0]?.note)
			notes.push(notice('info', el('b', {}, `${text}: `), matches[0].note));
	}
	if (prior.length > 0) {
		notes.push(notice('warning', 'Some charts stay empty until one of these filters changes: ',
			prior.map(party => filterWithId(options, party.filter_id).name).join(', '), '.'));
	}
	return notes;
}

/**
 * @param {ResolutionOptions} options
 * @returns {HTMLElement[]}
 */
function unresolvedNotes(options) {
	const { status, message, reason } = options.resolution;
	/** @type {{terms: any[], conflict?: any[]}} */
	const { terms, conflict = [] } = options.resolution;

	if (status === 'conflict') {
		return [el('div', { class: 'filter-question' },
			el('p', {}, message), conflict.map(party => conflictParty(options, party)))];
	}
	if (reason) {
		return [notice('warning', `The selections could not be checked. ${reasonInWords(reason)}`,
			el('button', { class: 'button-link', onclick: () => options.onTerms(options.terms) },
				'Try again'))];
	}
	return terms.flatMap(
		(term, i) => term.status === 'resolved' ? [] : termQuestion(options, term, i));
}

/**
 * @param {ResolutionOptions} options
 * @returns {HTMLElement | null}
 */
function createResolution(options) {
	const notes = options.resolution.status === 'resolved' ? resolvedNotes(options) :
		unresolvedNotes(options);

	return notes.length > 0 ? el('div', { class: 'filter-resolution' }, notes) : null;
}
