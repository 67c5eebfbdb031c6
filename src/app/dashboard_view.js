// A dashboard: the words that were asked for, its filters, its tabs and its charts.

class DashboardView {
	/**
	 * @param {Frame} frame
	 * @param {any} input The first call's request.
	 * @param {any} reply Its reply, of get_dashboard_data or resolve_dashboard_filters.
	 */
	constructor(frame, input, reply) {
		const { tab, ...request } = reply.display.request;

		this.frame = frame;
		this.cards = new Cards();
		this.begin = requestSequence();
		this.words = el('div', { class: 'stack' });
		/** @type {FilterBar | null} */
		this.filterBar = null;
		/** @type {string | undefined} */
		this.chosenTab = tab;
		/** @type {{tabs: Tab[], path: string[], charts: LoadedChart[], isCut: boolean} | null} */
		this.shown = null;
		/** @type {{resolution: any, terms: Term[]} | null} */
		this.asked = null;
		/** @type {any[]} */
		this.filters = reply.display.filters ?? [];
		/** Whether the filter bar has a change that it has not yet passed on. */
		this.isChecking = false;
		/** Whether the page shows something other than what the model asked for. */
		this.isChanged = false;
		/** The state that the terms were resolved over. */
		this.baseRequest = request;
		this.data = new DashboardData(request);

		const resolution = reply.display.tool === 'get_dashboard_data' ? reply.resolution : reply;

		if (resolution)
			this.asked = { resolution, terms: input.terms ?? [] };
		if (!input.tab && !tab)
			this.data.adopt(reply);
		frame.setTitle(reply.dashboard_name ?? '');
		setChildren(frame.controls, this.words);
		this.load();
	}

	/** Numbers would seem to answer the question, so there are none until its words are settled. */
	get awaitsChoice() {
		return this.asked !== null && this.asked.resolution.status !== 'resolved';
	}

	async load() {
		const isNewest = this.begin();
		const { data, frame } = this;

		frame.setBusy(true);
		try {
			const reply = await (this.awaitsChoice ? data.outline() : data.reply());

			if (!isNewest())
				return;
			const tabs = reply.display.tabs ?? [];
			const path = openTabs(tabs, this.chosenTab);

			this.showControls(reply);
			const loaded = this.awaitsChoice ? null : await data.charts(path);

			if (!isNewest())
				return;
			this.shown = loaded && { ...loaded, tabs, path };
			this.draw();
			if (this.isChanged && loaded)
				this.report(reply, path);
		} catch (error) {
			if (isNewest())
				this.fail(error, () => this.load());
		}
	}

	/**
	 * The earlier numbers go, as they are not those of the selections on screen.
	 * @param {unknown} error
	 * @param {() => void} retry
	 */
	fail(error, retry) {
		this.shown = null;
		this.cards.clear();
		this.showWords();
		this.frame.showError(error, retry);
	}

	/** @param {any} reply */
	showControls(reply) {
		const { data, frame } = this;
		const { identifier } = data.request;
		const conditions = data.hasConditions;
		const isFixed = !this.filterBar && (conditions || reply.display.is_fixed);
		const filters = reply.display.filters ?? [];
		const state = reply.display.request?.filter_state ?? { dataMask: {} };
		const canLink = (reply.display.can_link || reply.url) && !conditions && !this.awaitsChoice;

		this.filters = filters;
		frame.setTitle(reply.dashboard_name ?? '',
			isFixed ? describeFixedSelections(filters, conditions) : '');
		frame.offerLink(canLink ? () => this.link(reply.display.tabs ?? []) : null);
		this.showWords();
		// Until all words are settled, the filters hold none of them, and a change would lose them.
		if (isFixed || filters.length === 0 || this.awaitsChoice)
			return;
		if (this.filterBar) {
			this.filterBar.update(filters, state);
			return;
		}
		this.filterBar = createFilterBar({ dashboard: identifier, filters, state,
			onPending: () => this.awaitSelections(), onChange: next => this.select(next) });
		frame.controls.append(this.filterBar.element);
	}

	/**
	 * Waits for a selection that is still being checked, as the link must hold it.
	 * @param {Tab[]} tabs
	 */
	async link(tabs) {
		await this.filterBar?.settled();
		return this.data.link(openTabs(tabs, this.chosenTab).pop());
	}

	showWords() {
		const { filters } = this;

		setChildren(this.words, this.asked
			&& createResolution({ ...this.asked, filters, onTerms: terms => this.resolve(terms) }));
	}

	awaitSelections() {
		this.begin();
		this.isChecking = true;
		this.frame.setBusy(true);
		this.frame.forgetLink();
	}

	/** @param {FilterState} state */
	select(state) {
		const { identifier } = this.data.request;

		this.asked = null;
		this.change({ identifier, filter_state: state });
	}

	/** @param {DashboardRequest} request */
	change(request) {
		this.data = new DashboardData(request);
		this.isChecking = false;
		this.isChanged = true;
		this.load();
	}

	/** @param {Term[]} terms */
	async resolve(terms) {
		const { applied_filters: conditions, ...base } = this.baseRequest;
		const isNewest = this.begin();

		this.frame.setBusy(true);
		this.frame.holdFocus();
		try {
			const resolution = terms.length === 0 ? null
				: await callTool('resolve_dashboard_filters', { ...base, terms });

			if (!isNewest())
				return;
			this.asked = resolution && { resolution, terms };
			this.change({ ...resolution?.display.request ?? base, applied_filters: conditions });
		} catch (error) {
			if (isNewest())
				this.fail(error, () => this.resolve(terms));
		}
	}

	/** @param {string} id */
	chooseTab(id) {
		this.frame.forgetLink();
		this.chosenTab = id;
		this.isChanged = true;
		if (!this.isChecking)
			this.load();
	}

	draw() {
		const { shown } = this;

		this.cards.clear();
		if (!shown) {
			const words = (this.asked?.terms ?? []).map(({ text }) => `“${text}”`).join(', ');

			this.frame.show(el('p', { class: 'blank' },
				'The filters and charts appear once this is settled. ',
				linkButton(`Show them without ${words}`, () => this.resolve([]))));
			return;
		}
		keepingTabFocus(() => this.frame.show(this.level(shown, 0), shown.isCut
			&& notice('info', `Only the first ${MOST_CHARTS} charts are shown here.`)));
	}

	/**
	 * The charts at one depth of the open tabs, and then the tabs within it.
	 * @param {NonNullable<DashboardView['shown']>} shown
	 * @param {number} depth 0 is outside all tabs.
	 * @returns {Child[]}
	 */
	level(shown, depth) {
		const parent = shown.path[depth - 1];
		const tabs = shown.tabs.filter(tab => tab.parent === parent);
		const rows = this.cards.rows(shown.charts.filter(({ display }) => display.tab === parent), {
			onOpen: this.frame.linkSource && (() => this.frame.open()),
			onState: this.filterBar ? state => {
				this.frame.holdFocus();
				this.frame.forgetLink();
				this.select(state);
			} : undefined,
		});

		if (depth < shown.path.length) {
			return [...rows, ...createTabs(tabs, shown.path[depth], id => this.chooseTab(id),
				this.level(shown, depth + 1))];
		}
		return rows.length > 0 ? rows : [el('p', { class: 'blank' }, 'There are no charts here.')];
	}

	/**
	 * @param {any} reply
	 * @param {string[]} path
	 */
	report(reply, path) {
		announce('The charts are up to date.');
		tellModel({ dashboard: reply.dashboard_name, selections: reply.applied_filters ?? [],
			request: { ...this.data.request, tab: path[path.length - 1] } });
	}

	redraw() {
		const wasBusy = this.frame.main.getAttribute('aria-busy') === 'true';

		if (this.shown)
			this.draw();
		this.frame.setBusy(wasBusy);
	}

	destroy() {
		this.begin();
		this.cards.clear();
	}
}

/**
 * Says in words what the filter bar would show, for selections that it cannot change.
 * @param {any[]} filters
 * @param {boolean} hasConditions
 */
function describeFixedSelections(filters, hasConditions) {
	const selections = filters.filter(hasSelection).map(filter =>
		`${filter.name}: ${el('span', {}, selectionInWords(filter, filter.value)).textContent}`);

	if (hasConditions)
		selections.push('Under conditions that the assistant set');
	return [...selections, 'The filters cannot be changed here'].join(' · ');
}
