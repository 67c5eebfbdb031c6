#include <ctype.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/hash.h"
#include "service/result_csv.h"
#include "service/result_reply.h"
#include "service/size_guard.h"

#define SAMPLES_MAX 3
#define SAMPLE_MAX_BYTES 200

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

/* `entries' has room for a value of each row.  Returns the number of nulls. */
static size_t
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
	return nulls;
}

const struct json *
result_table_describe(struct arena *arena, const struct cell_table *table, size_t *nulls)
{
	static const char *const type_names[] = { [GENERIC_NONE] = "string",
		[GENERIC_STRING] = "string",
		[GENERIC_NUMERIC] = "numeric",
		[GENERIC_BOOLEAN] = "boolean",
		[GENERIC_TEMPORAL] = "temporal" };
	struct hash_entry *entries = arena_array(arena, table->height, sizeof(*entries));
	struct json *columns = json_new_array(arena);

	for (size_t i = 0; i < table->width; i++) {
		struct json *column = json_push_object(columns);

		json_put_str(column, "name", table->columns[i].name);
		json_put_str(column, "display_name", display_name(arena, table->columns[i].name));
		json_put_cstr(column, "data_type", type_names[table->columns[i].type]);
		*nulls += put_counts(column, table, i, entries);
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
	for (size_t line = 0; target->as_csv && line <= count; line++)
		result_csv_line(&csv, target->table, line);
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
	}
	return count;
}

struct reply
result_table_fit(
    struct call *call, struct json *result, const struct row_target *targets, size_t target_count)
{
	const struct tool_options *options = call->service->options;
	size_t total = 0, count;

	for (size_t i = 0; i < target_count; i++) {
		total = MAX(total, targets[i].table->height);
		put_rows(&targets[i], 0);
	}
	count = options->size_guard ?
	    rows_that_fit(result, targets, target_count, total, (size_t)options->max_bytes) :
	    total;
	for (size_t i = 0; i < target_count; i++)
		put_rows(&targets[i], count);
	return reply_ok(count < total ? put_truncation(result, count, total) : result);
}
