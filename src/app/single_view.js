// One chart, from get_chart_data or from a tool that made or changed it.

class SingleChartView {
	/**
	 * @param {Frame} frame
	 * @param {any} input The first call's request.
	 * @param {any} reply Its reply.
	 */
	constructor(frame, input, reply) {
		const isData = reply.display.tool === 'get_chart_data';

		this.frame = frame;
		this.cards = new Cards();
		this.begin = requestSequence();
		/** @type {LoadedChart | null} */
		this.chart = null;
		// The model's `limit` would leave rows out of the drawing.
		this.request = isData ? { ...input, limit: undefined, format: undefined }
			: reply.display.request;
		/** @type {string | undefined} Where the chart that was just made can be edited. */
		this.madeUrl = isData ? undefined : reply.explore_url ?? reply.url;

		if (!this.request)
			frame.show(notice('info', reply.dry_run ? 'This was a trial, so nothing was saved.'
				: 'There is no chart to show.'));
		else if (isData && input.compact && !input.limit && input.format !== 'csv')
			this.take(reply);
		else
			this.load();
	}

	async load() {
		const isNewest = this.begin();

		this.frame.setBusy(true);
		this.frame.offerLink(this.linkSource());
		try {
			const reply = await callTool('get_chart_data', { ...this.request, compact: true });

			if (isNewest())
				this.take(reply);
		} catch (error) {
			if (isNewest())
				this.frame.showError(error, () => this.load());
		}
	}

	/** @param {any} reply Of get_chart_data, in its compact form. */
	take(reply) {
		this.chart = { entry: reply, display: reply.display.charts[0] };
		this.frame.setTitle(reply.chart_name || 'Unsaved chart',
			describeConditions(reply.applied_filters ?? []));
		this.frame.offerLink(this.linkSource());
		this.redraw();
	}

	/** @returns {LinkSource | null} */
	linkSource() {
		const { dashboard_id, permalink_key, filter_state, extra_form_data } = this.request;
		const url = this.madeUrl ?? this.chart?.display.url;
		const identifier = dashboard_id ?? permalink_key;
		const warning = extra_form_data && 'The link lacks the conditions that the assistant added.';

		if (!url)
			return null;
		if (identifier === undefined || identifier === null)
			return async () => ({ url, warning });
		// A chart's own address has none of a dashboard's selections.
		return async () => ({ warning, ...await dashboardLink(
			{ identifier, permalink_key, filter_state }, this.chart?.display.tab) });
	}

	redraw() {
		const { chart, frame } = this;

		if (!chart)
			return;
		this.cards.clear();
		frame.show(el('section', { 'class': 'card alone', 'data-chart-id': chart.entry.chart_id,
			'data-kind': chart.display.kind },
		this.cards.body(chart, { onOpen: frame.linkSource && (() => frame.open()) })));
	}

	destroy() {
		this.begin();
		this.cards.clear();
	}
}
