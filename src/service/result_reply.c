#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/hash.h"
#include "base/yield.h"
#include "service/result_csv.h"
#include "service/result_reply.h"
#include "service/size_guard.h"
#include "timerange/span.h"
#include "timerange/time_range.h"

#define SAMPLES_MAX 3
#define SAMPLE_MAX_BYTES 200

/* A column's description takes more than this, and its value in a row at least two bytes. */
#define DESCRIPTION_MIN_BYTES 100
#define VALUE_MIN_BYTES 2

#define NOTE_MAX_BYTES 160 /* of put_truncation() */
#define FEW_COLUMNS 10
#define TRUNCATED_BYTES (sizeof(",\"truncated\":true") - 1)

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
	size_t width =
	    call->is_compact ? 0 : MIN(table->width, room_of(call) / DESCRIPTION_MIN_BYTES + 1);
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
	struct json *status;

	result_put_performance(result, call, "fresh_query");
	status = json_put_object(result, "cache_status");
	json_put_bool(status, "cache_hit", false);
	json_put_cstr(status, "cache_type", "none");
	json_put(status, "cache_age_seconds", NULL);
	json_put(status, "cache_key", NULL);
	json_put_bool(status, "refreshed", false);
}

static const bool *
find_dates(struct arena *arena, const struct cell_table *table)
{
	bool *is_date = arena_array(arena, table->width, sizeof(*is_date));
	int64_t time;

	for (size_t i = 0; i < table->width; i++) {
		is_date[i] = true;
		for (size_t row = 0; row < table->height && is_date[i]; row++) {
			yield_at_pass(i * table->height + row);
			if (result_cell_time(table, row, i, &time))
				is_date[i] = time % MICROSECONDS_PER_DAY == 0;
		}
	}
	return is_date;
}

static const struct json *
row_json(struct arena *arena, const struct row_target *target, size_t row)
{
	const struct cell_table *table = target->table;
	struct json *values;
	int64_t time;

	if (target->key == NULL)
		return cell_table_row_json(arena, table, row);
	values = json_new_array(arena);
	for (size_t i = 0; i < table->width; i++) {
		yield_at_pass(row * table->width + i);
		if (!result_cell_time(table, row, i, &time))
			json_push(values, cell_json(arena, &cell_table_row(table, row)[i]));
		else if (target->is_date[i])
			json_push_str(values, time_spell_day(arena, time));
		else
			json_push_str(values, time_iso(arena, time));
	}
	return values;
}

/* The rows that the target would have in a reply of any size. */
static size_t
rows_wanted(const struct row_target *target)
{
	return MIN(target->table->height, target->key != NULL ? target->most : SIZE_MAX);
}

static void
put_rows(struct row_target *target, size_t most)
{
	struct buf csv = { .arena = json_arena(target->object) };
	size_t count = target->shown = MIN(most, rows_wanted(target));

	if (target->key != NULL) {
		struct json *rows = json_put_array(target->object, target->key);
		size_t first = target->keeps_last ? target->table->height - count : 0;

		for (size_t row = first; row < first + count; row++)
			json_push(rows, row_json(csv.arena, target, row));
		if (target->is_counted)
			json_put_int(target->object, "row_count", (int64_t)count);
		return;
	}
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
	struct row_target target = { .object = object, .table = table };

	put_rows(&target, 0);
	return target;
}

struct row_target
result_table_add_compact(struct json *object, const char *key, const struct cell_table *table)
{
	struct json *names = json_put_array(object, "columns");
	struct row_target target = { .object = object,
		.table = table,
		.key = key,
		.is_date = find_dates(json_arena(object), table),
		.most = SIZE_MAX };

	for (size_t i = 0; i < table->width; i++) {
		yield_at_pass(i);
		json_push_str(names, table->columns[i].name);
	}
	put_rows(&target, 0);
	return target;
}

static struct json *
put_truncation(struct json *result, size_t count, size_t total)
{
	return size_guard_mark(result,
	    arena_printf(json_arena(result),
		"Only %zu of %zu rows fit. Filter or aggregate to see the rest.", count, total));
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
	size_t bytes = target->key != NULL ? 0 : digits(row + 1) - digits(row);
	struct buf line = { .arena = scratch };

	if (row >= target->table->height)
		return 0;
	if (!target->as_csv)
		return bytes + (row > 0) +
		    json_size(row_json(scratch, target,
			target->keeps_last ? target->table->height - 1 - row : row));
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

/*
 * Give out `room' a row at a time, always to the target that has had the fewest bytes.  Each gets
 * its first row even if there is no room.
 */
static void
share_room(struct arena *arena, struct row_target *targets, size_t target_count, size_t room)
{
	struct arena *scratch = arena_child(arena);
	size_t *had = arena_array(arena, target_count, sizeof(*had)), used = 0;

	for (;;) {
		size_t next = target_count, bytes;

		for (size_t i = 0; i < target_count; i++)
			if (had[i] != SIZE_MAX && targets[i].shown < rows_wanted(&targets[i]) &&
			    (next == target_count || had[i] < had[next]))
				next = i;
		if (next == target_count)
			return;
		bytes = row_bytes(scratch, &targets[next], targets[next].shown);
		if (targets[next].shown > 0 && used + bytes > room) {
			had[next] = SIZE_MAX;
		} else {
			had[next] += bytes;
			used += bytes;
			targets[next].shown++;
		}
		arena_clear(scratch);
		yield_point();
	}
}

/* The targets must have no rows yet. */
static void
fit_compact(struct json *result, struct row_target *targets, size_t target_count, size_t room)
{
	size_t taken = json_size(result) + NOTE_MAX_BYTES, shown = 0, wanted = 0;

	share_room(json_arena(result), targets, target_count, room - MIN(room, taken));
	for (size_t i = 0; i < target_count; i++) {
		put_rows(&targets[i], targets[i].shown);
		shown += targets[i].shown;
		wanted += rows_wanted(&targets[i]);
	}
	if (shown < wanted)
		put_truncation(result, shown, wanted);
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
	*narrow = (struct cell_table){ table->columns, cells, width, rows, table->omits_null_axis };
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

static void
fit_rows(struct json *result, struct row_target *targets, size_t target_count, size_t room)
{
	size_t total = 0, count;
	bool is_compact = false;

	cut_columns(result, targets, target_count, room);
	for (size_t i = 0; i < target_count; i++) {
		total = MAX(total, targets[i].table->height);
		put_rows(&targets[i], 0);
		is_compact |= targets[i].key != NULL;
	}
	if (is_compact) {
		fit_compact(result, targets, target_count, room);
		return;
	}
	count = rows_that_fit(result, targets, target_count, total, room);
	for (size_t i = 0; i < target_count; i++)
		put_rows(&targets[i], count);
	if (count < total)
		put_truncation(result, count, total);
}

static void
make_compact(struct row_target *target)
{
	size_t reserved = target->reserved + digits(target->table->height);

	if (target->key != NULL || target->as_csv)
		return;
	*target = result_table_add_compact(target->object, "data", target->table);
	target->reserved = reserved;
	target->is_counted = true;
}

/* The usual reply for several queries has the first one's rows twice. */
static bool
drop_repeated(const struct row_target *targets, size_t target_count)
{
	if (target_count < 2 || targets[0].key != NULL || targets[0].as_csv ||
	    targets[0].table != targets[1].table)
		return false;
	for (const char *const *key = WORDS("columns", "data", "row_count", "total_rows");
	     *key != NULL; key++)
		json_remove(targets[0].object, *key);
	return true;
}

struct reply
result_table_fit(
    struct call *call, struct json *result, struct row_target *targets, size_t target_count)
{
	size_t room = room_of(call);

	if (call->is_compact && drop_repeated(targets, target_count)) {
		targets++;
		target_count--;
	}
	for (size_t i = 0; call->is_compact && i < target_count; i++)
		make_compact(&targets[i]);
	if (room != SIZE_MAX) {
		cut_filters(result, "applied_filters", room);
		cut_filters(result, "ignored_filters", room);
		for (size_t i = 0; i < target_count; i++)
			room -= MIN(room,
			    targets[i].reserved + (targets[i].key != NULL ? TRUNCATED_BYTES : 0));
	}
	if (room == SIZE_MAX || target_count == 0 ||
	    surely_fits(result, targets, target_count, room)) {
		for (size_t i = 0; i < target_count; i++)
			put_rows(&targets[i], SIZE_MAX);
	} else {
		fit_rows(result, targets, target_count, room);
	}
	for (size_t i = 0; i < target_count; i++)
		if (targets[i].key != NULL && targets[i].shown < targets[i].table->height)
			json_put_bool(targets[i].object, "truncated", true);
	return reply_ok(result);
}
