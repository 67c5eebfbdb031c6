// A dashboard's tabs.

/** @typedef {{id: string, name?: string, parent?: string}} Tab */

/**
 * The tabs that are open, outermost first, once one is chosen: its ancestors, itself, and the first
 * tab at each level within it.
 * @param {Tab[]} tabs
 * @param {string} [chosen]
 * @returns {string[]}
 */
function openTabs(tabs, chosen) {
	/** @type {string[]} */
	const path = [];
	/** @param {string} [id] */
	const byId = id => tabs.find(tab => tab.id === id && !path.includes(id));
	const firstWithin = () => byId(tabs.find(tab => tab.parent === path[path.length - 1])?.id);

	for (let tab = byId(chosen); tab; tab = byId(tab.parent))
		path.unshift(tab.id);
	for (let tab = firstWithin(); tab; tab = firstWithin())
		path.push(tab.id);
	return path;
}

/**
 * The arrow keys move between tabs, and Enter or Space opens one.
 * @param {KeyboardEvent} event
 * @param {HTMLElement[]} buttons
 */
function moveBetweenTabs(event, buttons) {
	const at = buttons.indexOf(/** @type {HTMLElement} */ (event.target));
	const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];

	if (to === undefined)
		return;
	event.preventDefault();
	buttons[(to + buttons.length) % buttons.length].focus();
}

/**
 * One level of tabs, and the panel of the open one.
 * @param {Tab[]} tabs
 * @param {string} open
 * @param {(id: string) => void} onChoose
 * @param {Child[]} content
 */
function createTabs(tabs, open, onChoose, content) {
	const [panelId, labelId] = [uniqueId(), uniqueId()];
	const buttons = tabs.map(({ id, name }) => el('button', {
		'type': 'button',
		'role': 'tab',
		'id': id === open ? labelId : null,
		'data-tab-id': id,
		'aria-selected': id === open,
		'aria-controls': id === open ? panelId : null,
		'tabindex': id === open ? 0 : -1,
		'onclick': () => onChoose(id),
	}, name || 'Untitled tab'));

	return [
		el('div', { 'role': 'tablist', 'aria-label': 'Tabs of the dashboard',
			'onkeydown': event => moveBetweenTabs(event, buttons) }, buttons),
		el('div', { 'role': 'tabpanel', 'id': panelId, 'aria-labelledby': labelId,
			'class': 'stack' }, content),
	];
}

/**
 * Runs something that makes the tabs anew, and gives the focus back to the tab that had it.
 * @param {() => void} draw
 */
function keepingTabFocus(draw) {
	const focused = document.hasFocus() && document.activeElement?.getAttribute('data-tab-id');

	draw();
	for (const button of document.querySelectorAll('button')) {
		if (button.dataset.tabId === focused)
			button.focus({ preventScroll: true });
	}
}
