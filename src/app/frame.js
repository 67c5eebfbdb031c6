// What surrounds every view: the title, the link to Superset, and the loading and error states.

/**
 * @typedef {object} View
 * @property {() => void} redraw Draws the same data again, as after a change of theme.
 * @property {() => void} destroy After this, no reply changes the page.
 */

/** @typedef {() => Promise<{url?: string, warning?: string}>} LinkSource */

class Frame {
	constructor() {
		this.title = el('h1');
		this.subtitle = el('p', { class: 'muted subtitle' });
		this.openButton = el('button', { class: 'button open', type: 'button', hidden: true,
			onclick: () => this.open() }, 'Open in Superset');
		this.linkNotes = el('div', { class: 'stack' });
		this.controls = el('div', { class: 'stack' });
		this.content = el('div', { class: 'stack content' });
		this.main = el('main', { class: 'stack', tabindex: -1 },
			el('header', { class: 'page-header' },
				el('div', {}, this.title, this.subtitle), this.openButton),
			this.linkNotes, this.controls, this.content);
		/** @type {LinkSource | null} */
		this.linkSource = null;
		this.beginLink = requestSequence();
		this.showPlaceholder();
		document.getElementById('page')?.replaceChildren(this.main);
	}

	/**
	 * @param {string} title
	 * @param {string} [subtitle]
	 */
	setTitle(title, subtitle = '') {
		setChildren(this.title, title);
		setChildren(this.subtitle, subtitle);
	}

	/**
	 * While it is busy, the numbers are dimmed: they may be those of earlier selections.
	 * @param {boolean} isBusy
	 */
	setBusy(isBusy) {
		this.main.setAttribute('aria-busy', String(isBusy));
	}

	/** Keeps the keyboard on the page when the control that has the focus is about to go. */
	holdFocus() {
		this.main.focus({ preventScroll: true });
	}

	showPlaceholder() {
		const cards = [1, 2, 3].map(() => el('div', { class: 'card placeholder' }));

		this.setBusy(true);
		setChildren(this.content, el('p', { class: 'visually-hidden' }, 'Loading'),
			el('div', { class: 'card-row' }, cards));
	}

	/** @param {...(Child | Child[])} children What takes the place of the numbers. */
	show(...children) {
		this.setBusy(false);
		setChildren(this.content, ...children);
	}

	/**
	 * @param {unknown} error
	 * @param {() => void} [retry]
	 */
	showError(error, retry) {
		this.show(notice('error', errorText(error), retry && linkButton('Try again', () => {
			this.holdFocus();
			this.showPlaceholder();
			retry();
		})));
	}

	/** @param {LinkSource | null} source */
	offerLink(source) {
		this.linkSource = source;
		this.openButton.hidden = source === null;
	}

	/** Drops a link that is being made, and what was said of the last: the selections changed. */
	forgetLink() {
		this.beginLink();
		setChildren(this.linkNotes);
	}

	async open() {
		const isNewest = this.beginLink();

		setChildren(this.linkNotes);
		try {
			const { url, warning } = await this.linkSource?.() ?? {};

			if (!isNewest())
				return;
			if (!url)
				throw new Error('Your account cannot make a link to these selections.');
			const isOpen = await openLink(url);

			if (isNewest()) {
				setChildren(this.linkNotes, warning && notice('warning', warning),
					!isOpen && notice('info', 'The link was not opened. You can copy it: ',
						el('span', { class: 'address' }, url)));
				announce(this.linkNotes.textContent ?? '');
			}
		} catch (error) {
			if (isNewest())
				setChildren(this.linkNotes, notice('error', errorText(error)));
		}
	}
}

/**
 * @param {string} label
 * @param {() => void} onclick
 */
function linkButton(label, onclick) {
	return el('button', { class: 'button-link', type: 'button', onclick }, label);
}
