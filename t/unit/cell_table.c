/* Tables of cells: how they are read, pivoted, and fitted to a reply. */
#include "engine/superset/table.h"
#include "query/post/frame.h"
#include "query/post/steps.h"
#include "service/result_reply.h"
#include "support.h"

/* The rows are lists of the values of x, s, t, m and n. */
static struct cell_table
table_of(const struct json *rows)
{
	struct json *reply = test_json("{'colnames':['x','s','t','m','n'],'coltypes':[2,1,1,0,0]}");
	struct json *data = json_put_array(reply, "data");
	struct json_rows unread;

	JSON_FOREACH (row, rows) {
		struct json *object = json_push_object(data);

		JSON_FOREACH (name, json_get(reply, "colnames"))
			json_add(object, json_str(name->value), json_at(row->value, name->index));
	}
	reply = json_read_but_rows(test_arena(), json_text(test_arena(), reply), 1, &unread, NULL);
	return remote_table_read(test_arena(), reply, unread, 0).table;
}

static const char *
text_of(const struct cell_table *table)
{
	return test_json_text(cell_table_json(test_arena(), table, table->height));
}

Test(cell_table, a_cell_is_spelled_as_superset_spells_it)
{
	static const struct {
		enum cell_kind kind;
		const char *text, *json;
	} rows[] = {
		{ CELL_NULL, NULL, "null" },
		{ CELL_BOOLEAN, NULL, "false" },
		{ CELL_TEXT, "", "''" },
		{ CELL_TEXT, "NaN", "'NaN'" },
		{ CELL_NUMBER, "19.90", "19.90" },
		{ CELL_NUMBER, "NaN", "null" },
		{ CELL_NUMBER, "-Infinity", "null" },
		{ CELL_TIME, "1000.000", "1000" },
		{ CELL_TIME, "-1000.000", "-1000" },
		{ CELL_TIME, "-0.000", "0" },
		{ CELL_TIME, "-0.250", "-0.25" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const struct cell cell = { rows[i].kind, .text = str_from(rows[i].text) };

		cr_expect_str_eq(test_json_text(cell_json(test_arena(), &cell)), rows[i].json);
	}
}

Test(cell_table, supersets_values_pass_unchanged)
{
	struct cell_table table =
	    table_of(test_json("[[1.0,'\\ud800',[1,{'a':null}],true,12345678901234567890123]]"));

	cr_expect_str_eq(text_of(&table),
	    "[{'x':1.0,'s':'\\ud800','t':[1,{'a':null}],'m':true,'n':12345678901234567890123}]");
}

/* The rows after the steps, or why there are none. */
static const char *
processed(const char *steps_text, bool is_release_4_1, const char *rows)
{
	struct cell_table table = table_of(test_json(rows));
	struct post_steps steps;
	struct cell *cells = arena_array(test_arena(), table.width * table.height, sizeof(*cells));
	const char *reason = "not run";

	/* Numbers on the axis stand for times. */
	for (size_t i = 0; i < table.width * table.height; i++) {
		cells[i] = table.cells[i];
		if (i % table.width == 0 && cells[i].kind == CELL_NUMBER)
			cells[i].kind = CELL_TIME;
	}
	table.cells = cells;
	if (post_read(test_arena(), test_json(steps_text), is_release_4_1, &steps))
		reason = post_apply(test_arena(), &steps, &table);
	return reason != NULL ? reason : text_of(&table);
}

Test(cell_table, a_pivot_gives_the_table_of_pandas_or_a_reason)
{
	static const char *const series[] = { "", "'s'", "'s','t'" };
	static const struct {
		size_t series, metrics;
		bool drops_empty, hides_metric;
		const char *rows, *outcome;
	} rows[] = {
		{ 1, 1, false, false, "[]", "[]" },
		{ 0, 2, false, false, "[[10,0,0,1,2],[9,0,0,3,null]]",
		    "[{'x':9,'m':3,'n':null},{'x':10,'m':1,'n':2}]" },
		{ 0, 1, false, false, "[['9',0,0,1],['10',0,0,2]]",
		    "[{'x':'10','m':2},{'x':'9','m':1}]" },
		{ 1, 2, false, false, "[[2,'b',0,1,2],[1,'a',0,3,4]]",
		    "[{'x':1,'m, a':3,'m, b':null,'n, a':4,'n, b':null},"
		    "{'x':2,'m, a':null,'m, b':1,'n, a':null,'n, b':2}]" },
		{ 1, 1, false, true, "[[1,'a',0,1],[1,null,0,2],[1,'',0,3]]",
		    "[{'x':1,'':3,'<NULL>':2,'a':1}]" },
		{ 2, 1, false, true, "[[1,'a b','a',1],[1,'a','z',2]]",
		    "[{'x':1,'a, z':2,'a b, a':1}]" },
		{ 0, 1, false, false, "[[null,0,0,1]]", "a pivot's axis holds a null" },
		{ 0, 1, false, false, "[[true,0,0,1]]", "a pivot's axis cannot be put in order" },
		{ 1, 1, false, false, "[[1,2,0,1]]",
		    "a pivot's series are not named by plain text" },
		{ 1, 1, false, false, "[[1,'a\\\\',0,1]]",
		    "a pivot's series are not named by plain text" },
		{ 0, 1, false, false, "[[1,0,0,'1']]", "a pivot's metric is not a number" },
		{ 0, 1, true, false, "[[1,0,0,null],[2,0,0,5]]", "[{'x':2,'m':5}]" },
		{ 1, 1, false, true, "[[1,'x',0,1]]",
		    "post-processing gives two columns one name" },
		{ 2, 1, false, false, "[[1,'a, b','c',1],[1,'a','b, c',2]]",
		    "post-processing gives two columns one name" },
		{ 1, 1, false, false, "[[1,null,0,null],[1,'<NULL>',0,2]]",
		    "two rows fall in one cell of a pivot" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const char *steps = arena_printf(test_arena(),
		    "[{'operation':'pivot','options':{'index':['x'],'columns':[%s],"
		    "'aggregates':{%s'm':{'operator':'mean'}},'drop_missing_columns':%s}},"
		    "%s,{'operation':'flatten'}]",
		    series[rows[i].series], rows[i].metrics > 1 ? "'n':{'operator':'mean'}," : "",
		    rows[i].drops_empty ? "true" : "false",
		    rows[i].hides_metric ?
			"{'operation':'rename','options':{'columns':{'m':null},'level':0}}" :
			"null");

		cr_expect_str_eq(
		    processed(steps, false, rows[i].rows), rows[i].outcome, "%s", rows[i].rows);
	}
}

Test(cell_table, a_step_after_a_pivot_runs_only_where_it_is_sure)
{
	static const char two_days[] = "[[0,0,0,1],[172800000,0,0,2]]";
	static const struct {
		const char *operation, *options;
		bool is_release_4_1;
		const char *rows, *outcome;
	} rows[] = {
		{ "cum", "'operator':'sum','columns':{'m':'m'}", true, two_days,
		    "[{'x':0,'m':1},{'x':172800000,'m':3}]" },
		{ "cum", "'operator':'sum','columns':{'m':'m'}", false, two_days,
		    "[{'x':0,'m':1},{'x':172800000,'m':3}]" },
		{ "contribution", "'orientation':'row','time_shifts':['1 day ago']", false,
		    two_days, "later releases differ on which columns belong to a time shift" },
		{ "cum", "'operator':'sum','columns':{'m':'m'},'new':1", true, two_days,
		    "not run" },
		{ "cum", "'operator':'sum','columns':{'m':'m'}", true, "[[0,0,0,9007199254740993]]",
		    "post-processing needs a column of ordinary numbers" },
		{ "prophet", "", true, two_days, "not run" },
		{ "rolling", "'rolling_type':'sum','window':2,'min_periods':2,'columns':{'m':'m'}",
		    true, two_days, "[{'x':172800000,'m':3.0}]" },
		{ "sort", "'by':'m','ascending':false", true, "[[1,0,0,1],[null,0,0,3],[2,0,0,2]]",
		    "[{'x':2,'m':2},{'x':1,'m':1}]" },
		{ "resample", "'rule':'1D','method':'linear'", true, two_days,
		    "[{'x':0,'m':1.0},{'x':86400000,'m':1.5},{'x':172800000,'m':2.0}]" },
		{ "resample", "'rule':'7D','method':'sum'", true, two_days, "[{'x':0,'m':3}]" },
		{ "resample", "'rule':'1T','method':'sum'", true,
		    "[[0,0,0,1],[864000000000,0,0,2]]",
		    "post-processing would make too many cells" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const char *steps = arena_printf(test_arena(),
		    "[{'operation':'pivot','options':{'index':['x'],"
		    "'aggregates':{'m':{'operator':'mean'}}}},"
		    "{'operation':'%s','options':{%s}},{'operation':'flatten'}]",
		    rows[i].operation, rows[i].options);

		cr_expect_str_eq(processed(steps, rows[i].is_release_4_1, rows[i].rows),
		    rows[i].outcome, "%s", steps);
	}
}

/* The size of a reply with a table as CSV, and a shorter one as objects. */
static size_t
fit(const struct cell_table *table, size_t max_bytes, size_t *count)
{
	struct tool_options options = { .size_guard = true, .max_bytes = (int64_t)max_bytes };
	struct call call = { .arena = arena_new(),
		.service = &(struct service){ .options = &options } };
	const struct cell_table shorter = { table->columns, table->cells, table->width, 10, false };
	struct json *result = json_new_object(call.arena);
	struct row_target holders[] = { { .object = result, .table = table, .as_csv = true },
		{ .object = json_put_object(result, "other"), .table = &shorter } };
	size_t size;

	result_table_fit(&call, result, holders, nitems(holders));
	*count = (size_t)json_int_or(json_get(result, "row_count"), 0);
	cr_expect_eq(json_is_true(json_get(result, "_response_truncated")), *count < table->height);
	size = json_size(result);
	arena_free(call.arena);
	return size;
}

Test(cell_table, a_row_is_sent_as_soon_as_it_fits_to_the_byte)
{
	struct json *rows = json_new_array(test_arena());
	struct cell_table table;
	size_t count = 1, before;

	for (size_t i = 0; i < 20; i++)
		json_push(rows, test_json("[86400000,'=\\'é\\n\\ud800',['a'],1.50,null]"));
	table = table_of(rows);
	for (size_t max_bytes = 256; (before = count) < table.height; max_bytes++) {
		size_t size = fit(&table, max_bytes, &count);

		cr_assert(count == 1 || size <= max_bytes, "%zu", max_bytes);
		cr_assert(
		    count == before || (count > before && size == max_bytes), "%zu", max_bytes);
	}
}

Test(cell_table, rows_that_grow_most_in_json_never_pass_the_limit)
{
	struct json *rows = json_new_array(test_arena());
	const char *controls = "\\u0001\\u0001\\u0001\\u0001\\u0001\\u0001\\u0001\\u0001";
	const char *row = arena_printf(test_arena(), "[1,'%1$s%1$s%1$s%1$s%1$s',2,3,4]", controls);
	struct cell_table table;
	size_t count = 0;

	for (size_t i = 0; i < 20; i++)
		json_push(rows, test_json(row));
	table = table_of(rows);
	for (size_t max_bytes = 600; max_bytes < 10000; max_bytes += 100) {
		struct tool_options options = { .size_guard = true,
			.max_bytes = (int64_t)max_bytes };
		struct call call = { .arena = test_arena(),
			.service = &(struct service){ .options = &options } };
		struct json *result = json_new_object(call.arena);
		struct row_target target = result_table_add_target(result, &table);

		result_table_fit(&call, result, &target, 1);
		count = json_count(json_get(result, "data"));
		cr_assert_leq(json_size(result), max_bytes);
	}
	cr_expect_eq(count, table.height);
}

Test(cell_table, equal_keys_are_one_group_however_they_are_spelled)
{
	static const char *const numbers[] = { "10", "1.0", NULL, "1", "9", "1.0", "1" };
	static const char *const texts[] = { "a", "0a", "a", "0a", "", "0a", ".00a" };
	static const size_t rows[] = { 6, 1, 3, 5, 4, 0 }, starts[] = { 0, 1, 4, 5, 6 };
	struct cell cells[2][nitems(numbers)];
	struct frame_column keys[] = { { .cells = cells[0] }, { .cells = cells[1] } };
	struct groups groups;

	for (size_t i = 0; i < nitems(numbers); i++) {
		cells[0][i] = (struct cell){ numbers[i] != NULL ? CELL_NUMBER : CELL_NULL,
			.text = str_from(numbers[i]) };
		cells[1][i] = (struct cell){ CELL_TEXT, .text = str_from(texts[i]) };
	}
	cr_assert(frame_group(&(struct frame){ test_arena(), .height = nitems(numbers) }, keys,
	    nitems(keys), &groups));
	cr_assert_eq(groups.count, nitems(starts) - 1);
	cr_expect_arr_eq(groups.starts, starts, sizeof(starts));
	cr_expect_arr_eq(groups.rows, rows, sizeof(rows));
}

static const char *
compact_text(const char *rows, size_t most)
{
	struct tool_options options = { 0 };
	struct call call = { .arena = test_arena(),
		.service = &(struct service){ .options = &options } };
	struct cell_table table = table_of(test_json(rows));
	struct json *result = json_new_object(call.arena);
	struct row_target target = result_table_add_compact(result, "rows", &table);

	target.most = most;
	result_table_fit(&call, result, &target, 1);
	json_remove(result, "columns");
	return test_json_text(result);
}

Test(cell_table, compact_times_are_dates_only_if_the_whole_column_is)
{
	static const struct {
		const char *rows;
		size_t most;
		const char *sent;
	} rows[] = {
		{ "[[-86400000,'',null,9007199254740993,0.10],[null,'a','b',0,0]]", 2,
		    "{'rows':[['1969-12-31','',null,9007199254740993,0.10],[null,'a','b',0,0]]}" },
		{ "[[0,'a','b',0,0],[1500,'a','b',0,0]]", 2,
		    "{'rows':[['1970-01-01T00:00:00','a','b',0,0],"
		    "['1970-01-01T00:00:01.500000','a','b',0,0]]}" },
		{ "[[0,'a','b',0,0],[3600000,'a','b',0,0]]", 1,
		    "{'rows':[['1970-01-01T00:00:00','a','b',0,0]],'truncated':true}" },
		{ "[]", 1, "{'rows':[]}" },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_str_eq(compact_text(rows[i].rows, rows[i].most), rows[i].sent);
}

Test(cell_table, compact_tables_share_the_room_by_bytes)
{
	const char *const texts[] = { "[0,'a','b',1,2]",
		arena_printf(test_arena(), "[0,'%0100d','b',1,2]", 0) };
	struct cell_table tables[2];

	for (size_t i = 0; i < nitems(tables); i++) {
		struct json *rows = json_new_array(test_arena());

		while (json_count(rows) < 200)
			json_push(rows, test_json(texts[i]));
		tables[i] = table_of(rows);
	}
	for (size_t max_bytes = 700; max_bytes < 8000; max_bytes += 97) {
		struct tool_options options = { .size_guard = true,
			.max_bytes = (int64_t)max_bytes };
		struct call call = { .arena = test_arena(),
			.service = &(struct service){ .options = &options } };
		struct json *result = json_new_object(call.arena);
		struct row_target targets[] = {
			result_table_add_compact(json_put_object(result, "a"), "rows", &tables[0]),
			result_table_add_compact(json_put_object(result, "b"), "rows", &tables[1]),
		};
		int64_t lead;

		targets[0].reserved = 50;
		result_table_fit(&call, result, targets, nitems(targets));
		lead =
		    (int64_t)json_size(targets[0].object) - (int64_t)json_size(targets[1].object);
		cr_assert(
		    json_size(result) <= max_bytes - 50 && json_size(result) > max_bytes - 150);
		cr_assert(lead > -130 && lead < 260, "%zu", max_bytes);
	}
}
