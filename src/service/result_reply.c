#include <ctype.h>
#include <stdlib.h>

#include "service/result_reply.h"

#define SAMPLES_MAX 3
#define SAMPLE_MAX_BYTES 200

struct reply
result_chart_error(struct call *call, const char *type, const char *message)
{
	return reply_failed(reply_chart_error_body(call, type, NULL, message, NULL));
}

struct reply
result_plain_error(struct call *call, const char *type, const char *message)
{
	return reply_typed_error(call, type, "%s", message);
}

struct reply
result_table_failure(struct call *call, const struct error *error,
    struct reply (*shape)(struct call *, const char *type, const char *message))
{
	struct wording said = error_wording(call->arena, READING_TABLE, error);

	if (error_is_common(error->code))
		return reply_error(call, error);
	if (said.type == NULL)
		said.type = error_is_query_failure(error->code) ? "DatabaseError" : "QueryError";
	return shape(call, said.type, said.message);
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

static int
compare_texts(const void *a, const void *b)
{
	return str_cmp(*(const struct str *)a, *(const struct str *)b);
}

/* `texts' has room for a value of each row.  Returns the number of nulls. */
static size_t
put_counts(struct json *out, const struct json *rows, struct str column, struct str *texts)
{
	struct json *samples = json_put_array(out, "sample_values");
	size_t count = 0, distinct = 0;

	JSON_FOREACH (row, rows) {
		const struct json *value = json_find(row->value, column);

		if (json_is_nothing(value))
			continue;
		if (json_is(value, JSON_BOOL))
			texts[count] = json_is_true(value) ? STR("true") : STR("false");
		else
			texts[count] = json_is_scalar(value) ? json_scalar_text(value) :
							       json_text(json_arena(out), value);
		if (row->index < SAMPLES_MAX && texts[count].len <= SAMPLE_MAX_BYTES)
			json_push(samples, value);
		count++;
	}
	qsort(texts, count, sizeof(*texts), compare_texts);
	for (size_t i = 0; i < count; i++)
		distinct += i == 0 || !str_eq(texts[i], texts[i - 1]);
	json_put_int(out, "null_count", (int64_t)(json_count(rows) - count));
	json_put_int(out, "unique_count", (int64_t)distinct);
	return json_count(rows) - count;
}

const struct json *
result_table_describe(struct arena *arena, const struct query_result *found, size_t *nulls)
{
	struct str *texts = arena_array(arena, json_count(found->table.rows), sizeof(*texts));
	struct json *columns = json_new_array(arena);

	for (size_t i = 0; i < json_count(found->table.columns); i++) {
		struct json *column = json_push_object(columns);
		struct str name = json_str(json_at(found->table.columns, i));

		json_put_str(column, "name", name);
		json_put_str(column, "display_name", display_name(arena, name));
		json_put(column, "data_type", json_at(found->table.types, i));
		*nulls += put_counts(
		    column, found->table.rows, json_str(json_at(found->table.columns, i)), texts);
		json_put(column, "statistics", NULL);
		json_put(column, "semantic_type", NULL);
	}
	return columns;
}

void
result_table_put_performance(struct json *result, const struct call *call)
{
	struct json *performance = json_put_object(result, "performance");

	json_put_int(performance, "query_duration_ms", clock_ms() - call->started_ms);
	json_put(performance, "estimated_cost", NULL);
	json_put_cstr(performance, "cache_status", "fresh_query");
	json_put_array(performance, "optimization_suggestions");
	json_put(result, "cache_status",
	    json_literal(call->arena,
		"{\"cache_hit\":false,\"cache_type\":\"none\",\"cache_age_seconds\":null,"
		"\"cache_key\":null,\"refreshed\":false}"));
}

void
result_table_put_rows(struct json *result, const struct query_result *found, size_t count)
{
	struct json *data = json_put_array(result, "data");

	for (size_t i = 0; i < count && i < json_count(found->table.rows); i++)
		json_push(data, json_at(found->table.rows, i));
	json_put_int(result, "row_count", (int64_t)json_count(data));
	json_put_int(result, "total_rows", (int64_t)json_count(found->table.rows));
}

struct fitting {
	const struct json *result;
	size_t total;
	void (*fill)(struct json *, size_t, const void *);
	const void *arg;
};

static const struct json *
with_rows(struct arena *arena, const struct fitting *f, size_t count)
{
	struct json *copy = json_copy(arena, f->result);

	f->fill(copy, count, f->arg);
	if (count < f->total) {
		json_put_bool(copy, "_response_truncated", true);
		json_push(json_put_array(copy, "_truncation_notes"),
		    json_string(arena,
			str_from(arena_printf(arena,
			    "Only the first %zu of %zu rows fit. Filter or aggregate to see the rest.",
			    count, f->total))));
	}
	return copy;
}

static bool
fits(const struct fitting *f, size_t count, size_t max_bytes)
{
	struct arena *scratch = arena_new();
	size_t size = json_size(with_rows(scratch, f, count));

	arena_free(scratch);
	return size <= max_bytes;
}

struct reply
result_table_fit(struct call *call, const struct json *result, size_t total,
    void (*fill)(struct json *copy, size_t count, const void *arg), const void *arg)
{
	const struct tool_options *options = call->service->options;
	const struct fitting f = { result, total, fill, arg };
	size_t max_bytes = (size_t)options->max_bytes, enough = 1, too_many = total;

	if (!options->size_guard || total <= 1 || fits(&f, total, max_bytes))
		return reply_ok(with_rows(call->arena, &f, total));
	while (too_many - enough > 1) {
		size_t middle = enough + (too_many - enough) / 2;

		if (fits(&f, middle, max_bytes))
			enough = middle;
		else
			too_many = middle;
	}
	return reply_ok(with_rows(call->arena, &f, enough));
}
