// The panel of a Select filter: a search box over a list that is read a page at a time.

const SEARCH_DELAY_MS = 200;
const LIST_END_MARGIN_PX = 80;
const CHIPS_MAX = 20;

class SelectPanel {
	/** @param {PanelContext} context */
	constructor(context) {
		const { filter } = context;
		const listId = uniqueId();

		this.context = context;
		this.nextLoad = requestSequence();
		/** @type {Map<string, HTMLElement>} The rows, by optionKey(). */
		this.options = new Map();
		/** @type {(() => void) | null} Reads the next page. Null while one is being read. */
		this.loadMore = null;
		/** @type {Element | null} */
		this.active = null;
		this.searchTimer = 0;
		this.chipKeys = '';
		this.search = el('input', {
			class: 'input', type: 'text', role: 'combobox', placeholder: 'Search',
			maxlength: SEARCH_MAX_CHARACTERS, autocomplete: 'off', spellcheck: 'false',
			'aria-label': `Search ${filter.name}`, 'aria-controls': listId, 'aria-expanded': true,
			'aria-autocomplete': 'list',
			oninput: () => this.searchSoon(), onkeydown: event => this.handleKey(event),
		});
		this.list = el('div', {
			id: listId, class: 'filter-options', role: 'listbox', tabindex: -1,
			'aria-label': filter.name, 'aria-multiselectable': !filter.single,
			// The focus stays in the search box.
			onmousedown: event => event.preventDefault(), onscroll: () => this.loadIfNearEnd(),
		});
		this.chips = el('div', { class: 'filter-chips' });
		this.status = el('div', { class: 'filter-status muted', role: 'status' });
		this.element = el('div', { class: 'filter-body' },
			this.search, this.list, this.status, this.chips);
		this.refresh();
		this.start();
	}

	/** Shows the filter's selection. */
	refresh() {
		const values = exactSelection(this.context.filter);
		const keys = new Set(values.map(optionKey));

		for (const [key, row] of this.options)
			row.setAttribute('aria-selected', String(keys.has(key)));
		// New chips would take the focus from the old ones.
		if (this.chipKeys === [...keys].join())
			return;
		this.chipKeys = [...keys].join();
		setChildren(this.chips,
			values.slice(0, CHIPS_MAX).map(value => this.chip(value)),
			values.length > CHIPS_MAX &&
				el('span', { class: 'muted' }, `and ${values.length - CHIPS_MAX} more`));
	}

	/** @param {Scalar} value */
	chip(value) {
		const onclick = () => {
			this.search.focus();
			this.toggle(value);
		};

		return el('button', { class: 'filter-chip', onclick },
			el('span', { class: 'visually-hidden' }, 'Remove '), optionLabel(value));
	}

	/** @param {Scalar} value */
	toggle(value) {
		const { filter, choose, close } = this.context;
		const values = exactSelection(filter);
		const rest = values.filter(other => other !== value);

		if (rest.length === values.length) {
			choose(filter.single ? [value] : [...values, value]);
			if (filter.single)
				close();
		} else if (rest.length > 0 || !filter.required) {
			choose(rest.length > 0 ? rest : null);
		} else {
			this.chips.querySelector('.notice-info')?.remove();
			announce(this.chips.appendChild(
				notice('info', 'This filter needs a value. Choose another first.')).innerText);
		}
	}

	searchSoon() {
		// Enter must not pick from the list of an earlier search.
		this.nextLoad();
		this.loadMore = null;
		this.activate(null);
		this.list.setAttribute('aria-busy', 'true');
		clearTimeout(this.searchTimer);
		this.searchTimer = window.setTimeout(() => this.start(), SEARCH_DELAY_MS);
	}

	async start() {
		const isNewest = this.nextLoad();

		this.showLoading();
		const state = await this.context.selections.settledState();

		if (isNewest())
			this.load(state, this.search.value || undefined);
	}

	showLoading() {
		this.loadMore = null;
		this.list.setAttribute('aria-busy', 'true');
		this.setStatus('Loading…');
	}

	/** @param {...Child} children */
	setStatus(...children) {
		if (this.status.contains(document.activeElement))
			this.search.focus();
		setChildren(this.status, ...children);
	}

	/**
	 * @param {FilterState} state A cursor works only with the state and search of its first page.
	 * @param {string} [search]
	 * @param {string} [cursor]
	 */
	async load(state, search, cursor) {
		const { filter, selections } = this.context;
		const isNewest = this.nextLoad();

		this.showLoading();
		const page = await selections.list(filter, state, { search, cursor }).catch(errorText);

		if (!isNewest())
			return;
		this.list.setAttribute('aria-busy', 'false');
		if (!cursor) {
			this.activate(null);
			this.options.clear();
			this.list.replaceChildren();
		}
		if (typeof page === 'string' || page.status === 'unavailable' ||
			page.status === 'unsupported') {
			this.showRefusal(page);
			return;
		}
		const next = page.next_cursor;

		for (const value of page.values ?? [])
			this.addOption(value);
		this.loadMore = next ? () => this.load(state, search, next) : null;
		this.refresh();
		this.showExtent(page, search);
		if (search && !cursor)
			this.activate(this.list.firstElementChild);
	}

	/** @param {ValuePage | string} page Or the text of an error. */
	showRefusal(page) {
		const isError = typeof page === 'string';
		const mayPass = isError || /^(query_failed|.*_budget)$/.test(page.reason ?? '');

		this.setStatus(notice(mayPass ? 'error' : 'info',
			isError ? `The values could not be read. ${page}` : reasonInWords(page.reason ?? ''),
			mayPass && el('button', { class: 'button-link', onclick: () => this.start() },
				'Try again')));
	}

	/**
	 * Says how much of the list is shown.
	 * @param {ValuePage} page
	 * @param {string} [search]
	 */
	showExtent(page, search) {
		const { size } = this.options;
		const [one, many] = search ? ['match', 'matches'] : ['value', 'values'];
		const count = `${size.toLocaleString('en')} ${size === 1 ? one : many}`;

		if (this.loadMore) {
			this.setStatus(el('span', {}, `${count} so far. There may be more.`),
				el('button', { class: 'button-link', onclick: this.loadMore }, 'Show more'));
		} else if (page.status === 'truncated') {
			this.setStatus(notice('warning', `${count}. `, page.reason === 'invalid_scalar' ?
				'Others are left out, because they are too long or cannot be shown exactly.' :
				'The list is cut short. Search to find the others.'));
		} else {
			this.setStatus(size > 0 ? count : `No ${many}.`);
		}
	}

	/** @param {Scalar} value */
	addOption(value) {
		// Pages by offset can overlap if the data changes between them.
		if (this.options.has(optionKey(value)))
			return;
		const onclick = () => {
			this.activate(row);
			this.toggle(value);
		};
		const row = el('div', { id: uniqueId(), class: 'filter-option', role: 'option', onclick },
			optionLabel(value));

		this.options.set(optionKey(value), row);
		this.list.append(row);
	}

	loadIfNearEnd() {
		const { scrollTop, clientHeight, scrollHeight } = this.list;

		if (scrollTop + clientHeight > scrollHeight - LIST_END_MARGIN_PX)
			this.loadMore?.();
	}

	/** @param {Element | null} row The one that Enter picks. */
	activate(row) {
		this.active?.classList.remove('is-active');
		this.active = row;
		if (!row) {
			this.search.removeAttribute('aria-activedescendant');
			return;
		}
		row.classList.add('is-active');
		this.search.setAttribute('aria-activedescendant', row.id);
		row.scrollIntoView({ block: 'nearest' });
	}

	/** @param {KeyboardEvent} event */
	handleKey(event) {
		const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 }[event.key];
		const rows = [...this.list.children];

		if (event.isComposing)
			return;
		if (event.key === 'Enter' && this.active instanceof HTMLElement) {
			this.active.click();
		} else if (step) {
			const at = (this.active ? rows.indexOf(this.active) : -1) + step;

			this.activate(rows[Math.max(0, Math.min(at, rows.length - 1))] ?? null);
			if (at >= rows.length)
				this.loadMore?.();
		} else {
			return;
		}
		event.preventDefault();
	}
}
