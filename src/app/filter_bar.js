// The row of filters. Each is a button that opens a panel.

const FILTERS_SHOWN_AT_FIRST = 8;
const PANEL_MARGIN_PX = 12;

/** One filter's button, and its panel while that is open. */
class FilterField {
	/**
	 * @param {Filter} filter
	 * @param {FilterSelections} selections
	 */
	constructor(filter, selections) {
		this.filter = filter;
		this.selections = selections;
		/** @type {{box: HTMLElement, panel: FilterPanel, clear: HTMLElement} | null} */
		this.opened = null;
		this.summary = el('span', { class: 'filter-summary' });
		this.count = el('span', { class: 'filter-count', 'aria-hidden': true });
		this.button = el('button', {
			class: 'filter-button', 'aria-haspopup': 'dialog', 'aria-expanded': false,
			onclick: () => this.opened ? this.close() : this.open(),
		}, el('span', { class: 'filter-name' }, filter.name), ' ', this.summary, this.count);
		this.element = el('div', {
			class: 'filter', 'data-filter-id': filter.id, 'data-kind': filter.kind,
			onkeydown: event => event.key === 'Escape' && this.closeToButton(),
		}, this.button);
		this.sizes = new ResizeObserver(() => requestAnimationFrame(() => this.placePanel()));
		this.closeIfOutside = (/** @type {Event} */ event) => {
			if (!event.composedPath().includes(this.element))
				this.close();
		};
	}

	refresh() {
		const { filter } = this;
		const count = filter.kind === 'select' ? selectedValues(filter.value).length : 0;
		const awaitsFirst = filter.first_by_default && filter.value === undefined &&
			this.selections.state.dataMask?.[filter.id]?.filterState?.value === undefined;

		setChildren(this.summary,
			awaitsFirst ? 'First value' : selectionInWords(filter, filter.value));
		this.summary.title = this.summary.textContent ?? '';
		// A long first value would hide that there are others.
		setChildren(this.count, count > 1 && String(count));
		this.element.classList.toggle('is-set', hasSelection(filter));
		if (!this.opened)
			return;
		this.opened.clear.hidden = Boolean(filter.required) || !hasSelection(filter);
		this.opened.panel.refresh?.();
	}

	open() {
		const { filter, selections } = this;
		const choose = (/** @type {any} */ value) => selections.choose(filter, value);
		const close = () => this.closeToButton();
		const panel = createFilterPanel({ filter, selections, choose, close });
		const clear = el('button', {
			class: 'button-link',
			onclick: () => {
				choose(null);
				close();
			},
		}, 'Clear');
		const box = el('div',
			{ class: 'filter-panel', role: 'dialog', tabindex: -1, 'aria-label': filter.name },
			this.explanation(), panel.element,
			el('div', { class: 'filter-actions' },
				filter.kind !== 'other' && clear,
				el('button', { class: 'button-link', onclick: close }, 'Close')));

		this.opened = { box, panel, clear };
		this.element.append(box);
		this.button.setAttribute('aria-expanded', 'true');
		this.refresh();
		this.placePanel();
		this.sizes.observe(box);
		this.sizes.observe(this.element);
		document.addEventListener('pointerdown', this.closeIfOutside);
		document.addEventListener('focusin', this.closeIfOutside);
		/** @type {HTMLElement} */ (box.querySelector('input, button:not([hidden])')).focus();
	}

	explanation() {
		const { filter } = this;
		const parents = this.selections.filters
			.filter(parent => filter.parents?.includes(parent.id) && hasSelection(parent));
		const text = [
			filter.description,
			leavesOut(filter) && 'The values that you choose are left out.',
			parents.length > 0 && `Narrowed by ${parents.map(({ name }) => name).join(', ')}.`,
		].filter(Boolean).join(' ');

		return text && el('p', { class: 'muted' }, text);
	}

	/** Keeps the panel inside the frame, which is only as high as the page. */
	placePanel() {
		if (!this.opened)
			return;
		const { box } = this.opened;
		const { left } = this.element.getBoundingClientRect();
		const room = document.documentElement.clientWidth - PANEL_MARGIN_PX - left;

		box.style.left = `${Math.max(Math.min(0, room - box.offsetWidth), -left)}px`;
		document.body.style.minHeight =
			`${box.getBoundingClientRect().bottom + window.scrollY + PANEL_MARGIN_PX}px`;
	}

	close() {
		const { opened } = this;

		if (!opened)
			return;
		this.opened = null;
		this.sizes.disconnect();
		document.removeEventListener('pointerdown', this.closeIfOutside);
		document.removeEventListener('focusin', this.closeIfOutside);
		opened.box.remove();
		this.button.setAttribute('aria-expanded', 'false');
		document.body.style.minHeight = '';
	}

	closeToButton() {
		this.button.focus();
		this.close();
	}
}

/** @param {StaleValues} stale */
function staleNotice({ filter, values, isKept }) {
	return notice(isKept ? 'warning' : 'info',
		`${filter.name} no longer offers `, selectionInWords(filter, values),
		isKept ? '. Choose another value for it.' :
			`, so ${values.length > 1 ? 'those were' : 'that was'} unselected.`);
}

/**
 * Without these, the numbers would seem to be those of the value on the button.
 * @param {Filter} filter
 */
function misreadNotices({ kind, name, value }) {
	return selectedValues(kind === 'select' ? value : null).filter(isReadAsAnother).map(
		item => notice('warning', `In ${name}, Superset reads `, el('b', {}, optionLabel(item)),
			' as ', el('b', {}, optionLabel(valueAsRead(item))), ', and so do these charts.'));
}

/**
 * @param {FilterBarOptions} options
 * @returns {FilterBar}
 */
function createFilterBar(options) {
	const selections = new FilterSelections(options, show);
	const fields = selections.filters.map(filter => new FilterField(filter, selections));
	const notes = el('div', { class: 'filter-notes', role: 'status' });
	const more = el('button', { class: 'button-link filter-more', onclick: toggleMore });
	let showsAll = false;

	// A filter that has a selection or needs one is never out of sight, and nor is the period.
	function foldFields() {
		const spare = fields.slice(FILTERS_SHOWN_AT_FIRST)
			.filter(({ filter }) => !hasSelection(filter) && !filter.required)
			.filter(({ filter }) => filter.kind !== 'time');

		for (const field of fields) {
			field.element.hidden = !showsAll && spare.includes(field) &&
				!field.element.contains(document.activeElement);
		}
		more.hidden = spare.length === 0;
		more.setAttribute('aria-expanded', String(showsAll));
		setChildren(more, showsAll ? 'Fewer filters' : `More filters (${spare.length})`);
	}

	function toggleMore() {
		showsAll = !showsAll;
		foldFields();
	}

	/** @param {StaleValues[]} stale */
	function show(stale) {
		const notices = [...stale.map(staleNotice), ...selections.filters.flatMap(misreadNotices)];

		for (const field of fields)
			field.refresh();
		foldFields();
		// A screen reader would read the same notes again.
		if (notes.textContent !== notices.map(item => item.textContent).join(''))
			setChildren(notes, notices);
	}

	show([]);
	return {
		element: el('div', { class: 'filters', role: 'group', 'aria-label': 'Filters' },
			el('div', { class: 'filter-fields' }, fields.map(field => field.element), more), notes),
		update: (filters, state) => selections.adopt(filters, state),
		settled: () => selections.settledState(),
	};
}
