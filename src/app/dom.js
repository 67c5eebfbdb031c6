// Builds elements. A string always becomes a text node, so no value is ever read as markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {string | number | boolean | null | undefined | ((event: any) => unknown)} Attribute */

/**
 * Makes an element. An attribute such as `onclick` adds a listener. One that is null or undefined
 * is left out, and so is one that is false, unless its name starts with `aria-`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, Attribute>} [attributes]
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function el(tag, attributes = {}, ...children) {
	const element = document.createElement(tag);

	for (const [name, value] of Object.entries(attributes)) {
		if (typeof value === 'function')
			element.addEventListener(name.slice('on'.length), value);
		else if (typeof value === 'boolean' && !name.startsWith('aria-'))
			element.toggleAttribute(name, value);
		else if (value !== null && value !== undefined)
			element.setAttribute(name, String(value));
	}
	setChildren(element, ...children);
	return element;
}

/**
 * Replaces what an element holds.
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
function setChildren(element, ...children) {
	element.replaceChildren();
	for (const child of children.flat()) {
		if (child)
			element.append(child);
	}
}

let lastId = 0;

/** An ID that no other element has, for labels and ARIA's references. */
function uniqueId() {
	return `id-${++lastId}`;
}

/**
 * A message in a tinted box.
 * @param {'info' | 'warning' | 'error'} kind
 * @param {...(Child | Child[])} children
 */
function notice(kind, ...children) {
	const role = kind === 'error' ? 'alert' : null;

	return el('div', { class: `notice notice-${kind}`, role }, ...children);
}

/**
 * Has a screen reader say something, without moving the focus.
 * @param {string} text
 */
function announce(text) {
	document.getElementById('announcer')?.replaceChildren(text);
}

/**
 * The color that a variable of the theme has now, in a form that a canvas takes.
 * @param {string} name Such as `--text`.
 */
function themeColor(name) {
	const probe = document.body.appendChild(el('span', { hidden: true }));

	// A host's colors may use light-dark(), which only a real property resolves.
	probe.style.color = `var(${name})`;
	const { color } = getComputedStyle(probe);

	probe.remove();
	return color;
}
