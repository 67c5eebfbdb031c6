// Tables for the parts of the app's charts that use no DOM. test_app_tables.py runs them.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { runInThisContext } from 'node:vm';

// A zone that is not UTC shows up any use of local time.
process.env.TZ = 'America/New_York';

for (const name of ['number_format', 'time_format', 'chart_rows', 'chart_plan', 'chart_notes'])
	runInThisContext(readFileSync(new URL(`../../src/app/${name}.js`, import.meta.url), 'utf8'));

const app = globalThis;

/** Checks that `run` gives the last item of each row from the items before it. */
function table(name, rows, run) {
	test(name, () => {
		for (const row of rows) assert.deepEqual([...row.slice(0, -1), run(...row.slice(0, -1))], row);
	});
}

table('numbers are written as in Superset', [
	['SMART_NUMBER', 0, '0'],
	['SMART_NUMBER', 12345.432, '12.3k'],
	['SMART_NUMBER', 999.999, '1000'],
	['SMART_NUMBER', 999999, '1M'],
	['SMART_NUMBER', -2.5e9, '-2.5B'],
	['SMART_NUMBER', 1.2e12, '1.2T'],
	['SMART_NUMBER', 12.5, '12.5'],
	['SMART_NUMBER', 100, '100'],
	['SMART_NUMBER', 0.12345678, '0.1235'],
	['SMART_NUMBER', 0.000234, '234µ'],
	['SMART_NUMBER', 2.3e-8, '23n'],
	['SMART_NUMBER_SIGNED', 1500, '+1.5k'],
	['SMART_NUMBER_SIGNED', 0, '0'],
	[undefined, 1500, '1.5k'],
	['~g', 12345.432, '12345.4'],
	[',d', 12345.5, '12,346'],
	[',d', -0.4, '0'],
	[' ,d ', 1e21, '1,000,000,000,000,000,000,000'],
	['.1s', 12345.432, '10k'],
	['.3s', 2.5e9, '2.50G'],
	['.3s', 999.9, '1.00k'],
	[',.1%', 12345.432, '1,234,543.2%'],
	['.2%', -0.07, '-7.00%'],
	['.2p', 0.12345, '12%'],
	['.4r', 12345.432, '12350'],
	['.2r', 0.000456, '0.00046'],
	[',.3f', 12345.432, '12,345.432'],
	['.2~f', 100, '100'],
	['.2~e', 12000, '1.2e+4'],
	[',', 1234567.891, '1,234,567.891'],
	['$,.2f', -1234.5, '-$1,234.50'],
	['($,.0f', -1234.4, '($1,234)'],
	['+.1f', -0.01, '-0.0'],
	['05d', -42, '-0042'],
	['+,', 1234.6, '+1,235'],
	['%', 0.256, '26%'],
	[',f', 1234.56, '1,235'],
	['$,0', 1.5, '$1.5000'],
	['DURATION', 66000, '1m 6s'],
	['DURATION', 1399, '1.3s'],
	['DURATION', 133.4, '133ms'],
	['DURATION', 0, '0ms'],
	['DURATION', 366 * 864e5 + 36e5, '1y 1d 1h'],
	['DURATION_SUB', 1.40008, '1ms 400µs 80ns'],
	[',d', -Infinity, '-∞'],
], (format, value) => app.numberWriter(format)(value));

table('a format that is unknown, or would hide the number, gives it in full', [
	['MEMORY_BINARY', 1234.5, '1234.5'],
	['constructor', 7, '7'],
	['x', 255, '255'],
	['999999999d', 7, '7'],
], (format, value) => app.numberWriter(format)(value));

table('a currency replaces the dollar and percent signs of a format', [
	['$,.2f', 'EUR', 'prefix', '€ 1,234.50'],
	['SMART_NUMBER', 'USD', 'suffix', '1.23k $'],
	[undefined, 'MXN', undefined, '1.23k MX$'],
	[',d', 'points', 'suffix', '1,235 points'],
	['$,d', null, 'suffix', '$1,235'],
], (format, symbol, symbolPosition) => app.numberWriter(format, { symbol, symbolPosition })(1234.5));

table('times are written in UTC', [
	['%d/%m/%Y', '2024-03-01', null, '01/03/2024'],
	['%a %b %-e, %I:%M %p', '2024-03-01T00:05:00', null, 'Fri Mar 1, 12:05 AM'],
	['%G-W%V %U %W %j', '2021-01-03', null, '2020-W53 01 00 003'],
	['%H:%M:%S.%L 100%%', '2024-03-01T23:00:01.250+02:00', null, '21:00:01.250 100%'],
	['local!%d %H', '2024-03-01', null, '29 19'],
	['smart_date', '2024-04-01', 'P1M', 'Apr 2024'],
	['smart_date', '2024-04-01', 'P3M', '2024 Q2'],
	['smart_date', '2024-01-01', 'P1Y', '2024'],
	['smart_date', '2024-01-01', null, '2024-01-01'],
	['smart_date', '2024-04-02', 'P1M', '2024-04-02'],
	[undefined, '2024-04-02T10:30:00', 'PT1H', '2024-04-02 10:30'],
	[',d', '2024-04-02T10:30:07', null, '2024-04-02 10:30:07'],
], (format, text, grain) => app.timeWriter(format, [app.timeOf(text)], grain)(app.timeOf(text)));

/** The first result of a reply whose columns are x and y. */
function resultOf(rows, display = {}, entry = {}) {
	return app.readChartRows({ columns: ['x', 'y'], sample_data: rows, ...entry }, display)[0];
}

table('no cell is shown as something that it is not', [
	[{ type: 'number', format: ',d' }, null, '(no value)'],
	[{ type: 'number', format: ',d' }, 'NaN', 'NaN'],
	[{ type: 'number' }, 2024, '2024'],
	[{ type: 'number' }, 2 ** 53, '≈9.00719925474099e+15'],
	[{ type: 'number', format: ',d' }, 1e17, '≈100,000,000,000,000,000'],
	[{ type: 'text', format: ',d' }, '007', '007'],
	[{ type: 'text' }, '', '(empty text)'],
	[{ type: 'text' }, '2024-01-01T00:00:00', '2024-01-01T00:00:00'],
	[{ type: 'text' }, { a: [1] }, '{"a":[1]}'],
	[{ type: 'boolean' }, false, 'false'],
	[{ type: 'time', format: '%Y' }, 2024, '2024'],
	[{ type: 'time', format: '%B' }, '2023-02-30', '2023-02-30'],
	[{ type: 'time', format: '%B' }, 'infinity', 'infinity'],
], (column, cell) =>
	resultOf([[cell, 1]], { columns: [{ name: 'x', ...column }] }).columns[0].write(cell));

table('rows sort by value, with null last', [
	[[10, null, 9, -1], 1, [-1, 9, 10, null]],
	[[10, null, 9, -1], -1, [10, 9, -1, null]],
	[['b', 'Z', 'á'], 1, ['á', 'b', 'Z']],
], (cells, direction) => {
	const { rows, columns } = resultOf(cells.map((cell) => [cell, 1]));

	return app.sortedChartRows(rows, columns[0], direction).map(([cell]) => cell);
});

const [JAN, FEB, MAR] = ['2024-01-01', '2024-02-01', '2024-03-01'];
const CUT = { truncated: true, total_rows: 9 };

table('the times of an axis can be told apart', [
	[[JAN, FEB], ['Jan', 'Feb']],
	[[JAN, '2025-01-01'], ['Jan 2024', 'Jan 2025']],
], times => times.map(resultOf(times.map(time => [time, 1]), {
	x: 'x', time_format: '%b', time_grain: 'P1M', columns: [{ name: 'x', type: 'time' }],
}).columns[0].write));

table('only a faithful drawing is made', [
	['line', [[FEB, 2], [JAN, null]], {}, [JAN, FEB]],
	['line', [[JAN, 1], [FEB, 2]], CUT, [JAN, FEB]],
	['line', [[FEB, 2], [JAN, 1]], CUT, 'table'],
	['line', [[JAN, 1], [MAR, 2]], { truncated: true, total_rows: null }, 'table'],
	['line', [[JAN, 1], [JAN, 2]], {}, 'table'],
	['line', [[JAN, '9007199254740993']], {}, 'table'],
	['line', [[JAN]], { columns: ['x'] }, 'table'],
	['bar', [['b', 2], [null, 1]], {}, ['b', null]],
	['bar', [['a', 2], ['b', 1]], CUT, 'table'],
	['pie', [['a', 3], ['b', 1]], {}, [0.75, 0.25]],
	['pie', [['a', 3], ['b', 1]], CUT, 'table'],
	['pie', [['a', 3], ['b', -1]], {}, 'table'],
	['pie', [['a', 0]], {}, 'table'],
	['big_number', [[MAR, null], [FEB, 2], [JAN, 1]], {}, [2, FEB]],
	['big_number', [[JAN, 1], [FEB, 0]], { ...CUT, shows_latest: true }, [0, FEB]],
	['big_number', [[JAN, 1], [FEB, 2]], CUT, 'table'],
	['other', [[JAN, 1]], {}, 'table'],
], (kind, rows, entry) => {
	const display = { kind, x: 'x', groups: ['x'], values: ['y'], columns: [{ name: 'x', type: 'time' }] };
	const plan = app.planChart(resultOf(rows, display, entry), display);

	if (plan.kind === 'number') return [plan.value, plan.period];
	return plan.rows?.map(([x]) => x) ?? plan.slices?.map(({ share }) => share) ?? plan.kind;
});

table('a big number is compared with the row so many before the last', [
	[[100, 50, 75], 1, '+50.0% MoM'],
	[[100, 50, 75], 2, '-25.0% MoM'],
	[[100, 50, 75], 3, undefined],
	[[100, 50, 75], undefined, undefined],
	[[1, -50, 25], 1, '+150.0% MoM'],
	[[100, 50, null], 2, '-50.0% MoM'],
	[[100, null, 75], 1, undefined],
	[[1, 0, 75], 1, '+0.0% MoM'],
], (values, lag) => {
	const display = { kind: 'big_number', x: 'x', values: ['y'], compare_lag: lag,
		compare_suffix: 'MoM', columns: [{ name: 'x', type: 'time' }] };
	const rows = [JAN, FEB, MAR].map((time, index) => [time, values[index]]).reverse();

	return app.planChart(resultOf(rows, display), display).change;
});

table('the categories of several series are sorted', [
	[undefined, false, 'Cadb'],
	['name', false, 'abCd'],
	['name', true, 'dCba'],
	['sum', false, 'baCd'],
	['sum', true, 'dCab'],
	['avg', false, 'aCbd'],
	['min', false, 'Cabd'],
	['max', false, 'abCd'],
], (by, descends) => {
	const display = { kind: 'bar', x: 'x', values: ['y', 'z'], sort_by: by, sort_descending: descends };
	const rows = [['C', 1, 8], ['a', 3, 4], ['d', null, null], ['b', 5, null]];
	const result = resultOf(rows, display, { columns: ['x', 'y', 'z'] });

	return app.planChart(result, display).rows.map(([x]) => x).join('');
});

table('a log axis holds every value, or is not used', [
	[[[5, 60], [null, 70]], false, [1, 10, 100]],
	[[[50, 60]], true, [10, 100, 1000]],
	[[[1]], false, [0.1, 1]],
	[[[2, 5e7]], false, [1, 100, 1e4, 1e6, 1e8]],
	[[[5, 0]], false, null],
	[[[null]], false, null],
], app.logTicks);

table('a small number has its own format', [
	[0.256, '25.6%'],
	[-0.5, '-50.0%'],
	[1, '1'],
], cell => resultOf([[cell, 1]], {
	columns: [{ name: 'x', type: 'number', format: ',d', small: { format: '.1%' } }],
}).columns[0].write(cell));

table('a slice is named in the date format of its pie', [
	['%Y/%m', '2024/02'],
], format => {
	const display = { kind: 'pie', groups: ['x'], values: ['y'], time_format: format,
		columns: [{ name: 'x', type: 'time' }] };

	return app.planChart(resultOf([[FEB, 1]], display), display).slices[0].name;
});

table('the marks of a number axis have true labels', [
	[',d', [0, 1000, 2000], ['0', '1,000', '2,000']],
	[',d', [0, 0.5, 1], ['0', '0.5', '1']],
	['.1s', [0, 500, 1000, 1500, 2000], ['0', '500', '1,000', '1,500', '2,000']],
	['.1s', [0, 5000, 10000, 15000], ['0', '5,000', '10,000', '15,000']],
	['$.3s', [0, 5000, 10000], ['$0.00', '$5.00k', '$10.0k']],
	['DURATION', [0, 1e5], ['0ms', '1m 40s']],
	['.0%', [0, 0.005, 0.01], ['0%', '0.5%', '1%']],
], (format, values) => app.numberTickLabels(values,
	[resultOf([[1, 1]], { columns: [{ name: 'y', type: 'number', format }] }).columns[1]]));

table('a long time axis is marked by the calendar', [
	['2023-01-15', 3, 4, ['2023-01-15', '2023-01-16', '2023-01-17']],
	['2023-01-15', 365, 4, ['Apr 2023', 'Jul 2023', 'Oct 2023', 'Jan 2024']],
	['2023-02-01', 300, 2, ['2023-02-01', '2023-06-16', '2023-10-29']],
	['2021-01-01', 1000, 3, ['Jan 2021', 'Jan 2022', 'Jan 2023']],
], (first, days, most) => {
	const times = Array.from({ length: days }, (_, day) => app.timeOf(first) + day * 864e5);

	return app.timeTicks(times, most).map(({ label }) => label);
});

table('cut rows are counted', [
	[{}, null],
	[{ truncated: true, total_rows: 1200 }, 'Only the first 2 of 1,200 rows are shown.'],
	[{ ...CUT, shows_latest: true }, 'Only the latest 2 of 9 rows are shown.'],
	[{ truncated: true, total_rows: null }, 'Only the first 2 rows are shown. There are more.'],
], (entry) => app.cutRowsNote(resultOf([[1, 1], [2, 2]], {}, entry)));
