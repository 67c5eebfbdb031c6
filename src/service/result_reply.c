#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/hash.h"
#include "base/yield.h"
#include "service/result_csv.h"
#include "service/result_reply.h"
#include "service/size_guard.h"

#define SAMPLES_MAX 3
#define SAMPLE_MAX_BYTES 200

/* A column's description takes more than this, and its value in a row at least two bytes. */
#define DESCRIPTION_MIN_BYTES 100
#define VALUE_MIN_BYTES 2

#define NOTE_MAX_BYTES 160 /* of put_truncation() */
#define FEW_COLUMNS 10

/* In JSON a byte becomes at most \u0000, and a value gains at most quotes, or a time's zeros. */
#define ESCAPE_MAX_BYTES 6
#define VALUE_MAX_GROWTH 24

struct reply
result_plain_error(struct call *call, const char *type, const char *message)
{
	return reply_typed_error(call, type, "%s", message);
}

struct reply
result_table_failure(struct call *call, const struct error *error,
    struct reply (*make_error)(struct call *, const char *type, const char *message))
{
	struct wording said = error_wording(call->arena, READING_TABLE, error);

	if (error_has_standard_reply(error->code))
		return reply_error(call, error);
	if (said.type == NULL)
		said.type = error_is_query_failure(error->code) ? "DatabaseError" : "QueryError";
	return make_error(call, said.type, said.message);
}

/* "Total Revenue" for total_revenue. */
static struct str
display_name(struct arena *arena, struct str name)
{
	char *out = arena_cstr(arena, name);
	bool in_word = false;

	for (size_t i = 0; i < name.len; i++) {
		int c = (unsigned char)out[i];

		out[i] = (char)(c == '_' ? ' ' : in_word ? tolower(c) : toupper(c));
		in_word = isalpha(c) || c >= 0x80;
	}
	return (struct str){ out, name.len };
}

/* `entries' has room for a value of each row. */
static void
put_counts(
    struct json *out, const struct cell_table *table, size_t column, struct hash_entry *entries)
{
	struct arena *arena = json_arena(out);
	struct json *samples = json_put_array(out, "sample_values");
	struct hash_table seen = { 0 };
	size_t nulls = 0;

	for (size_t row = 0; row < table->height; row++) {
		const struct cell *cell = &cell_table_row(table, row)[column];
		struct str key = cell->kind == CELL_BOOLEAN ? cell_text(arena, cell) : cell->text;

		yield_at_pass(row);
		if (cell_is_null(cell)) {
			nulls++;
			continue;
		}
		if (row < SAMPLES_MAX && key.len <= SAMPLE_MAX_BYTES)
			json_push(samples, cell_json(arena, cell));
		if (hash_find(&seen, key) == NULL) {
			entries[seen.count].key = key;
			hash_add(&seen, &entries[seen.count]);
		}
	}
	json_put_int(out, "null_count", (int64_t)nulls);
	json_put_int(out, "unique_count", (int64_t)seen.count);
	hash_fini(&seen);
}

size_t
result_table_count_nulls(const struct cell_table *table)
{
	size_t nulls = 0;

	for (size_t i = 0; i < table->width * table->height; i++) {
		yield_at_pass(i);
		nulls += cell_is_null(&table->cells[i]);
	}
	return nulls;
}

static size_t
room_of(const struct call *call)
{
	const struct tool_options *options = call->service->options;

	return options->size_guard ? (size_t)options->max_bytes : SIZE_MAX;
}

const struct json *
result_table_describe(struct call *call, const struct cell_table *table)
{
	static const char *const type_names[] = { [GENERIC_NONE] = "string",
		[GENERIC_STRING] = "string",
		[GENERIC_NUMERIC] = "numeric",
		[GENERIC_BOOLEAN] = "boolean",
		[GENERIC_TEMPORAL] = "temporal" };
	size_t width = MIN(table->width, room_of(call) / DESCRIPTION_MIN_BYTES + 1);
	struct arena *arena = call->arena;
	struct hash_entry *entries = arena_array(arena, table->height, sizeof(*entries));
	struct json *columns = json_new_array(arena);

	for (size_t i = 0; i < width; i++) {
		struct json *column = json_push_object(columns);

		yield_point();
		json_put_str(column, "name", table->columns[i].name);
		json_put_str(column, "display_name", display_name(arena, table->columns[i].name));
		json_put_cstr(column, "data_type", type_names[table->columns[i].type]);
		put_counts(column, table, i, entries);
		json_put(column, "statistics", NULL);
		json_put(column, "semantic_type", NULL);
	}
	return columns;
}

void
result_put_performance(struct json *result, const struct call *call, const char *cache_status)
{
	struct json *performance = json_put_object(result, "performance");

	json_put_int(performance, "query_duration_ms", clock_ms() - call->started_ms);
	json_put(performance, "estimated_cost", NULL);
	json_put_cstr(performance, "cache_status", cache_status);
	json_put_array(performance, "optimization_suggestions");
}

void
result_table_put_performance(struct json *result, const struct call *call)
{
	result_put_performance(result, call, "fresh_query");
	json_put(result, "cache_status",
	    json_literal(call->arena,
		"{\"cache_hit\":false,\"cache_type\":\"none\",\"cache_age_seconds\":null,"
		"\"cache_key\":null,\"refreshed\":false}"));
}

static void
put_rows(const struct row_target *target, size_t most)
{
	struct buf csv = { .arena = json_arena(target->object) };
	size_t count = MIN(most, target->table->height);

	json_put(target->object, "data",
	    cell_table_json(csv.arena, target->table, target->as_csv ? 0 : count));
	json_put_int(target->object, "row_count", (int64_t)count);
	json_put_int(target->object, "total_rows", (int64_t)target->table->height);
	for (size_t line = 0; target->as_csv && line <= count; line++) {
		yield_point();
		result_csv_line(&csv, target->table, line);
	}
	if (target->as_csv)
		json_put_str(target->object, "csv_data", buf_str(&csv));
}

struct row_target
result_table_add_target(struct json *object, const struct cell_table *table)
{
	struct row_target target = { object, table, false };

	put_rows(&target, 0);
	return target;
}

static struct json *
put_truncation(struct json *result, size_t count, size_t total)
{
	return size_guard_mark(result,
	    arena_printf(json_arena(result),
		"Only the first %zu of %zu rows fit. Filter or aggregate to see the rest.", count,
		total));
}

static size_t
digits(size_t number)
{
	return (size_t)snprintf(NULL, 0, "%zu", number);
}

/* The bytes by which a reply grows when the target takes this row, and counts it. */
static size_t
row_bytes(struct arena *scratch, const struct row_target *target, size_t row)
{
	size_t bytes = digits(row + 1) - digits(row);
	struct buf line = { .arena = scratch };

	if (row >= target->table->height)
		return 0;
	if (!target->as_csv)
		return bytes + (row > 0) +
		    json_size(cell_table_row_json(scratch, target->table, row));
	result_csv_line(&line, target->table, row + 1);
	return bytes + json_size(json_string(scratch, buf_str(&line))) - STR("\"\"").len;
}

/* The targets must have no rows yet.  The longest table has `total'. */
static size_t
rows_that_fit(const struct json *result, const struct row_target *targets, size_t target_count,
    size_t total, size_t max_bytes)
{
	struct arena *scratch = arena_child(json_arena(result));
	size_t size = json_size(result), count = 1;

	/* What the markers add, but for their count: the 0 stands in for the comma before them. */
	size_t note = json_size(put_truncation(json_new_object(scratch), 0, total)) - STR("{}").len;

	for (size_t rows = 1; rows <= total && size <= max_bytes; rows++) {
		for (size_t i = 0; i < target_count; i++)
			size += row_bytes(scratch, &targets[i], rows - 1);
		if (size + (rows < total ? note + digits(rows) : 0) <= max_bytes)
			count = rows;
		arena_clear(scratch);
		yield_point();
	}
	return count;
}

/* A long list of selected values would leave the rows no room. */
static void
cut_filters(struct json *result, const char *key, size_t max_bytes)
{
	const struct json *whole = json_get(result, key), *cut;

	if (json_excess(whole, max_bytes / 4) == 0 ||
	    (cut = size_guard_cut_lists(json_arena(result), whole)) == whole)
		return;
	json_put(result, key, cut);
	size_guard_mark(result,
	    arena_printf(json_arena(result),
		"%s shows only the start of each long list. The query is not affected.", key));
}

/* A copy of the first rows, without the columns from `width' on. */
static const struct cell_table *
narrowed(struct arena *arena, const struct cell_table *table, size_t width, size_t rows)
{
	struct cell_table *narrow = ARENA_NEW(arena, struct cell_table);
	struct cell *cells;

	if (table->width <= width)
		return table;
	rows = MIN(rows, table->height);
	cells = arena_array(arena, width * rows, sizeof(*cells));
	for (size_t row = 0; row < rows; row++) {
		yield_at_pass(row);
		memcpy(&cells[row * width], cell_table_row(table, row), width * sizeof(*cells));
	}
	*narrow = (struct cell_table){ table->columns, cells, width, rows };
	return narrow;
}

/* Show so many columns in each target, with one row.  Returns the size of the result then. */
static size_t
try_width(struct json *result, const struct row_target *targets, size_t target_count, size_t width)
{
	struct arena *arena = json_arena(result);

	for (size_t i = 0; i < target_count; i++) {
		struct row_target first = targets[i];

		first.table = narrowed(arena, first.table, width, 1);
		put_rows(&first, 1);
		json_truncate((struct json *)json_get(first.object, "columns"), width);
	}
	return json_size(result);
}

/* If not even one row fits, keep the columns that take half the room with it. */
static void
cut_columns(struct json *result, struct row_target *targets, size_t target_count, size_t max_bytes)
{
	size_t widest = 0, width;

	for (size_t i = 0; i < target_count; i++)
		widest = MAX(widest, targets[i].table->width);
	width = MIN(widest, max_bytes / VALUE_MIN_BYTES);
	if (try_width(result, targets, target_count, width) + NOTE_MAX_BYTES <= max_bytes &&
	    width == widest)
		return;

	/* With few columns it is a value that is too long, and the size guard clips it. */
	while (
	    width > FEW_COLUMNS && try_width(result, targets, target_count, width) > max_bytes / 2)
		width = MAX(width * 3 / 4, FEW_COLUMNS);
	if (width == widest)
		return;
	try_width(result, targets, target_count, width);
	for (size_t i = 0; i < target_count; i++)
		targets[i].table = narrowed(json_arena(result), targets[i].table, width, SIZE_MAX);
	size_guard_mark(result,
	    arena_printf(json_arena(result),
		"Only the first %zu of %zu columns fit. Filter, or ask for fewer series, to see the rest.",
		width, widest));
}

/* No less than what the table's rows add to a reply.  It stops counting past `max_bytes'. */
static size_t
most_bytes_of(struct arena *arena, const struct cell_table *table, size_t max_bytes)
{
	size_t names = STR("{},").len, bytes;

	for (size_t i = 0; i < table->width && names <= max_bytes; i++)
		names += json_size(json_string(arena, table->columns[i].name)) + STR(":,").len;
	bytes = names * (table->height + 1);
	for (size_t i = 0; i < table->width * table->height && bytes <= max_bytes; i++) {
		const struct cell *cell = &table->cells[i];
		bool may_be_escaped = cell->kind == CELL_TEXT || cell->kind == CELL_JSON;

		yield_at_pass(i);
		bytes +=
		    cell->text.len * (may_be_escaped ? ESCAPE_MAX_BYTES : 1) + VALUE_MAX_GROWTH;
	}
	return bytes;
}

/* Most results are far below the limit, and their rows need not be built just to be measured. */
static bool
surely_fits(const struct json *result, const struct row_target *targets, size_t target_count,
    size_t max_bytes)
{
	size_t bytes = NOTE_MAX_BYTES * target_count;

	for (size_t i = 0; i < target_count; i++) {
		if (targets[i].as_csv)
			return false;
		bytes += most_bytes_of(json_arena(result), targets[i].table, max_bytes);
	}
	return bytes <= max_bytes && json_size(result) <= max_bytes - bytes;
}

struct reply
result_table_fit(
    struct call *call, struct json *result, struct row_target *targets, size_t target_count)
{
	size_t room = room_of(call), total = 0, count;

	if (room != SIZE_MAX) {
		cut_filters(result, "applied_filters", room);
		cut_filters(result, "ignored_filters", room);
	}
	if (room == SIZE_MAX || surely_fits(result, targets, target_count, room)) {
		for (size_t i = 0; i < target_count; i++)
			put_rows(&targets[i], SIZE_MAX);
		return reply_ok(result);
	}
	cut_columns(result, targets, target_count, room);
	for (size_t i = 0; i < target_count; i++) {
		total = MAX(total, targets[i].table->height);
		put_rows(&targets[i], 0);
	}
	count = rows_that_fit(result, targets, target_count, total, room);
	for (size_t i = 0; i < target_count; i++)
		put_rows(&targets[i], count);
	return reply_ok(count < total ? put_truncation(result, count, total) : result);
}
