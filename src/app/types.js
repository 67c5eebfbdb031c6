// The types that the page's files share. This file has no code.

/**
 * @typedef {object} HostContext
 * @property {'light' | 'dark'} [theme]
 * @property {{variables?: Record<string, string | undefined>}} [styles]
 * @property {{tool?: {name: string}}} [toolInfo]
 */

/**
 * @typedef {object} ToolResult
 * @property {{type: string, text?: string}[]} [content]
 * @property {Record<string, any>} [structuredContent]
 * @property {boolean} [isError]
 */

/** @typedef {string | number | boolean | null} Scalar */
/** @typedef {{text: string, filter?: string}} Term */

/**
 * The argument `filter_state` of the tools. It is replaced on each change, and never modified.
 * @typedef {object} FilterState
 * @property {Record<string, {filterState?: {value?: any}, extraFormData?: object}>} dataMask
 */

/**
 * What createFilterBar() takes.
 * @typedef {object} FilterBarOptions
 * @property {number | string} dashboard The tools' `identifier`.
 * @property {any[]} filters The reply's `display.filters`.
 * @property {FilterState} state The selections to start from.
 * @property {() => void} onPending A selection changed, and its children are being checked.
 * @property {(state: FilterState) => void} onChange The selections changed, children included.
 */

/**
 * What createFilterBar() returns.
 * @typedef {object} FilterBar
 * @property {HTMLElement} element
 * @property {(filters: any[], state: FilterState) => void} update Shows a newer reply's filters,
 *     and keeps the focus and any open list. It does not call `onChange`.
 * @property {() => Promise<FilterState>} settled Waits until `onChange` has had every change.
 */

/**
 * What createResolution() takes. That function returns an element, or null if it has nothing to say.
 * @typedef {object} ResolutionOptions
 * @property {any} resolution What resolve_dashboard_filters answered, whatever its status.
 * @property {Term[]} terms The terms that were sent.
 * @property {any[]} filters The reply's `display.filters`.
 * @property {(terms: Term[]) => void} onTerms Sends these terms in place of the earlier ones.
 */

/**
 * What createChart() takes, after an entry of get_dashboard_data's `charts` or a chart tool's reply.
 * @typedef {object} ChartOptions
 * @property {any} display The chart's part of the reply's `display`.
 * @property {(() => void) | null} onOpen Opens the chart in Superset, if the user can.
 * @property {(state: FilterState) => void} [onState] Follows `why_empty.nearest.filter_state`.
 */

/**
 * What createChart() returns: the body of a card, without the title.
 * @typedef {object} ChartView
 * @property {HTMLElement} element
 * @property {() => void} destroy
 */
