// The selections: writes them into `filter_state`, and drops those that a parent has ruled out.

const CHANGE_DELAY_MS = 200;
const CHECK_PAGE_SIZE = 1000;
const CHECK_MAX_SEARCHES = 10;
const SEARCH_MAX_CHARACTERS = 200;

/**
 * @typedef {object} ValuePage A reply of list_filter_values.
 * @property {'complete' | 'truncated' | 'unsupported' | 'unavailable'} status
 * @property {string | null} reason
 * @property {Scalar[] | null} values
 * @property {string | null} next_cursor
 * @property {Scalar} [min]
 * @property {Scalar} [max]
 */

/** @typedef {{filter: Filter, values: Scalar[], isKept: boolean}} StaleValues */

/**
 * What Superset takes a selected value for.
 * @param {Scalar} value
 */
function valueAsRead(value) {
	if (typeof value !== 'string')
		return value;
	const text = value.replace(/^[\t\n]+|[\t\n]+$/g, '');

	if (text === '<NULL>')
		return null;
	return text === '<empty string>' ? '' : text;
}

/** @param {Scalar} value */
function isReadAsAnother(value) {
	return valueAsRead(value) !== value;
}

/**
 * Whether a page proves that a value is not on offer. A saved selection may hold a number as text
 * or a time as a number, and then the two cannot be compared.
 * @param {ValuePage} page
 * @param {Scalar} value
 */
function provesAbsence({ status, values }, value) {
	const others = (values ?? []).filter(other => other !== null);

	return status === 'complete' && !values?.includes(value) && !isReadAsAnother(value) &&
		(value === null || others.every(other => typeof other === typeof value));
}

/**
 * The filters that depend on any of these, each after its own parents.
 * @param {Filter[]} filters
 * @param {Set<string>} ids
 */
function descendantFilters(filters, ids) {
	/** @type {Filter[]} */
	const found = [];
	const reached = new Set(ids);

	for (const id of reached) {
		for (const child of filters.filter(filter => filter.parents?.includes(id))) {
			reached.add(child.id);
			if (!found.includes(child))
				found.push(child);
		}
	}
	/** @type {Filter[]} */
	const ordered = [];

	while (found.length > 0) {
		const ready = found.findIndex(
			child => !found.some(({ id }) => child.parents?.includes(id)));

		// In a cycle no filter is ready, and any order will do.
		ordered.push(...found.splice(Math.max(ready, 0), 1));
	}
	return ordered;
}

class FilterSelections {
	/**
	 * @param {FilterBarOptions} options
	 * @param {(stale: StaleValues[]) => void} onShow Called when there is something new to show.
	 */
	constructor(options, onShow) {
		this.options = options;
		this.onShow = onShow;
		/** @type {Filter[]} */
		this.filters = options.filters.map(filter => ({ ...filter }));
		this.state = options.state;
		/** @type {Set<string>} The filters whose children have yet to be checked. */
		this.changed = new Set();
		/** @type {StaleValues[]} */
		this.stale = [];
		this.nextChange = requestSequence();
		this.checking = Promise.resolve();
	}

	/**
	 * Takes a reply's selections, unless the person has changed them since.
	 * @param {Filter[]} filters
	 * @param {FilterState} state
	 */
	adopt(filters, state) {
		if (this.changed.size > 0)
			return;
		for (const filter of this.filters) {
			const newer = filters.find(({ id }) => id === filter.id) ?? filter;
			const { value, excludes, inexact } = newer;

			// The selections were changed from outside the filters, which outdates the notes.
			if (filter.value !== undefined && optionKey(value ?? null) !== optionKey(filter.value))
				this.stale = [];
			Object.assign(filter, { value, excludes, inexact });
		}
		this.state = state;
		this.onShow(this.stale);
	}

	/**
	 * @param {Filter} filter
	 * @param {any} value Null clears the filter, and undefined asks for its first option.
	 */
	write(filter, value) {
		const excludes = leavesOut(filter);
		const filterState = { value, excludeFilterValues: filter.inverse ? excludes : undefined };

		Object.assign(filter, { value, excludes, inexact: false });
		// The daemon builds the conditions from the value. But it puts a required filter back to
		// its default if extraFormData is empty, as Superset does.
		const extraFormData = hasSelection(filter) ? { filters: [] } : {};
		const dataMask = { ...this.state.dataMask, [filter.id]: { filterState, extraFormData } };

		this.state = { ...this.state, dataMask };
	}

	/**
	 * @param {Filter} filter
	 * @param {any} value
	 */
	choose(filter, value) {
		if (this.changed.size === 0)
			this.stale = [];
		this.write(filter, value);
		this.changed.add(filter.id);
		this.options.onPending();
		this.onShow(this.stale);
		this.checking = this.checkChildren(filter, this.nextChange());
	}

	/**
	 * @param {Filter} chosen
	 * @param {() => boolean} isNewest
	 */
	async checkChildren(chosen, isNewest) {
		await new Promise(resolve => setTimeout(resolve, CHANGE_DELAY_MS));
		for (const child of descendantFilters(this.filters, this.changed)) {
			if (!isNewest())
				return;
			if (child === chosen || !this.canGoStale(child))
				continue;
			// A check that fails drops nothing: the selection stays in sight, and applies.
			const values = await this.findAbsent(child).catch(() => []);

			if (isNewest() && values.length > 0)
				this.drop(child, values);
		}
		if (!isNewest())
			return;
		this.changed.clear();
		this.onShow(this.stale);
		this.options.onChange(this.state);
	}

	/** @param {Filter} filter */
	canGoStale(filter) {
		const followsFirstOption = filter.first_by_default &&
			this.state.dataMask?.[filter.id]?.filterState?.value === undefined;

		return filter.kind === 'select' && exactSelection(filter).length > 0 &&
			!leavesOut(filter) && !followsFirstOption;
	}

	/** @param {Filter} filter */
	async findAbsent(filter) {
		const { state } = this;
		const page = await this.list(filter, state, { limit: CHECK_PAGE_SIZE });
		const unseen = selectedValues(filter.value).filter(value => !page.values?.includes(value));

		if (!page.next_cursor)
			return unseen.filter(value => provesAbsence(page, value));
		// The list is long, so each value is searched for.
		const searched = unseen
			.filter(value => provesAbsence({ ...page, status: 'complete' }, value))
			.filter(value => value !== null && String(value).length <= SEARCH_MAX_CHARACTERS)
			.slice(0, CHECK_MAX_SEARCHES);
		const pages = await Promise.all(searched.map(
			value => this.list(filter, state, { search: String(value), limit: CHECK_PAGE_SIZE })));

		return searched.filter((value, i) => provesAbsence(pages[i], value));
	}

	/**
	 * @param {Filter} filter
	 * @param {Scalar[]} values
	 */
	drop(filter, values) {
		const rest = selectedValues(filter.value).filter(value => !values.includes(value));
		const isKept = rest.length === 0 && Boolean(filter.required) && !filter.first_by_default;

		if (rest.length > 0)
			this.write(filter, rest);
		else if (!isKept)
			this.write(filter, filter.first_by_default ? undefined : null);
		this.stale = this.stale.filter(entry => entry.filter !== filter || !entry.isKept);
		this.stale.push({ filter, values, isKept });
	}

	/** The state, once no child is being checked. */
	async settledState() {
		let awaited;

		while (awaited !== this.checking) {
			awaited = this.checking;
			await awaited;
		}
		return this.state;
	}

	/**
	 * @param {Filter} filter
	 * @param {FilterState} state
	 * @param {{search?: string, limit?: number, cursor?: string}} [paging]
	 * @returns {Promise<ValuePage>}
	 */
	list(filter, state, paging = {}) {
		return callTool('list_filter_values', {
			identifier: this.options.dashboard, filter_state: state, filter: filter.id, ...paging,
		});
	}
}
