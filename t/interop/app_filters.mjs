// Tables for the parts of the app's filters that use no DOM. test_app_tables.py runs them.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { runInThisContext } from 'node:vm';

// A zone that is not UTC shows up any use of local time.
process.env.TZ = 'America/New_York';

for (const name of ['bridge', 'filter_text', 'filter_state', 'filter_panels'])
	runInThisContext(readFileSync(new URL(`../../src/app/${name}.js`, import.meta.url), 'utf8'));

const app = globalThis;
const FilterSelections = runInThisContext('FilterSelections');

test('an error keeps what happened, and loses its advice to the model', () => {
	for (const [text, shown] of [
		['It was not found. Send its ID; `search` finds them.', 'It was not found.'],
		['It was not found. `search` finds dashboards.', 'It was not found.'],
		['The key has expired. Ask the user for a new link.', 'The key has expired.'],
		['It is too slow. Use query_dataset. Nothing ran.', 'It is too slow. Nothing ran.'],
		['It is gone. Ask an admin to restore it.'], ['Send one of them.'],
	])
		assert.equal(app.withoutAdvice(text), shown ?? text);
});

test('the end of a range is read exactly, or refused', () => {
	for (const [text, number] of [['', null], [' 0 ', 0], ['-1.50', -1.5], ['.1', 0.1], ['1e-7', 1e-7],
		['1200', 1200], ['9007199254740991', 2 ** 53 - 1]])
		assert.equal(app.readRangeEnd(text), number);
	for (const text of ['9007199254740993', '0.10000000000000000001', '1e999', '1e-999'])
		assert.throws(() => app.readRangeEnd(text), /too many digits/, text);
	for (const text of ['1,5', '0x10', 'Infinity', '5 kg', '-', '1 000'])
		assert.throws(() => app.readRangeEnd(text), /Write a number/, text);
});

test('a period names its last day, and any other range stays as it is', () => {
	for (const [range, words] of [
		['2024-01-01 : 2024-03-01', 'Jan 1, 2024 – Feb 29, 2024'],
		['2024-03-10T00:00:00 : 2024-03-11T00:00:00', 'Mar 10, 2024'],
		['2024-01-01 : ', 'From Jan 1, 2024'],
		[' : 2024-01-01', 'Through Dec 31, 2023'],
		['Last quarter', 'Last 3 months'],
		['2024-01-01 : 2024-01-02T12:00:00'], ['2024-01-01 : now'], ['2023-02-30 : 2023-04-01'],
	])
		assert.equal(app.periodInWords(range), words ?? range);
});

test('only a whole list of comparable values proves that one is absent', () => {
	for (const [status, values, value, isProved] of [
		['complete', ['a'], 'b', true], ['complete', [], 'b', true], ['complete', ['null'], null, true],
		['complete', ['a'], 'a ', true], ['complete', [null, 'a'], '', true],
		['complete', [''], '', false], ['complete', [null], null, false],
		['truncated', ['a'], 'b', false], ['unavailable', [], 'b', false],
		['complete', [2023], '2023', false], ['complete', [null], '<NULL>', false],
	])
		assert.equal(app.provesAbsence({ status, values }, value), isProved, `${values} ${value}`);
});

test('children come after all their parents, and a cycle ends', () => {
	const filters = [['city', 'region', 'land'], ['land', 'region'], ['region'], ['a', 'b'], ['b', 'a']]
		.map(([id, ...parents]) => ({ id, parents }));
	const below = id => app.descendantFilters(filters, new Set([id])).map(filter => filter.id);

	assert.deepEqual(below('region'), ['land', 'city']);
	assert.deepEqual(below('a').sort(), ['a', 'b']);
});

/** A parent and its child. `list` stands for list_filter_values. */
function family(child, list) {
	const sent = [];
	const selections = new FilterSelections({
		filters: [{ id: 'parent', kind: 'select' },
			{ id: 'child', kind: 'select', parents: ['parent'], ...child }],
		state: { dataMask: { child: { filterState: { value: child.value } } } },
		onPending() {},
		onChange: state => sent.push(state.dataMask.child.filterState.value),
	}, () => {});

	selections.list = async (_filter, state, paging) => list(state, paging);
	return { selections, sent, choose: value => selections.choose(selections.filters[0], [value]) };
}

test('a child loses only what its parent is known to rule out', async () => {
	const whole = () => ({ status: 'complete', values: ['a', null] });
	const long = (_state, { search }) => search ?
		{ status: 'complete', values: search === 'far' ? ['far'] : [] } :
		{ status: 'truncated', values: ['a'], next_cursor: 'next' };
	const failing = () => Promise.reject(new Error('down'));

	await Promise.all([
		[{ value: ['a', 'b', null] }, whole, ['a', null]],
		[{ value: ['b'] }, whole, null],
		[{ value: ['b'], required: true }, whole, ['b']],
		[{ value: ['b'], first_by_default: true }, whole, undefined],
		[{ value: ['b'], inverse: true, excludes: true }, whole, ['b']],
		[{ value: ['a', 'far', 'gone'] }, long, ['a', 'far']],
		[{ value: ['b'] }, failing, ['b']],
	].map(async ([child, list, left]) => {
		const { selections, sent, choose } = family(child, list);

		choose('x');
		await selections.settledState();
		assert.deepEqual(sent, [left], JSON.stringify(child));
	}));
});

test('a late list, or a late reply, does not undo a newer choice', async () => {
	const { selections, sent, choose } = family({ value: ['b'] }, ({ dataMask }) => {
		if (dataMask.parent.filterState.value[0] === 'new')
			return { status: 'complete', values: ['b'] };
		choose('new');
		selections.adopt([{ id: 'parent', value: ['old'] }], { dataMask: {} });
		return { status: 'complete', values: [] };
	});

	choose('old');
	assert.deepEqual((await selections.settledState()).dataMask.parent.filterState.value, ['new']);
	assert.deepEqual(sent, [['b']]);
});

test('text that Superset takes for another value is known', () => {
	for (const [value, read] of [['<NULL>', null], ['<empty string>', ''], ['\ta\tb\n', 'a\tb'],
		[' a ', ' a '], ['<null>', '<null>'], [0, 0]])
		assert.equal(app.valueAsRead(value), read);
});
