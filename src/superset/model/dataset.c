#include <inttypes.h>

#include "schema/suggest.h"
#include "superset/model/dataset.h"

static void
need_all(const struct dataset *dataset)
{
	if (dataset->read.sought != NULL)
		*dataset->read.fell_short = true;
}

static void
need(const struct dataset *dataset, struct str name)
{
	if (json_find(dataset->read.sought, name) == NULL)
		need_all(dataset);
}

bool
dataset_fell_short(const struct dataset *dataset)
{
	return dataset->read.sought != NULL && *dataset->read.fell_short;
}

/* Of two with one name, Superset keeps the last. */
const struct column *
dataset_column(const struct dataset *dataset, struct str name)
{
	struct columns read = dataset->read.columns;

	if (!str_eq(name, dataset->main_time_column))
		need(dataset, name);
	for (size_t i = read.count; i-- > 0;)
		if (str_eq(read.items[i].name, name))
			return &read.items[i];
	return NULL;
}

const struct metric *
dataset_metric(const struct dataset *dataset, struct str name)
{
	struct metrics read = dataset->read.metrics;

	need(dataset, name);
	for (size_t i = read.count; i-- > 0;)
		if (str_eq(read.items[i].name, name))
			return &read.items[i];
	return NULL;
}

struct columns
dataset_columns(const struct dataset *dataset)
{
	need_all(dataset);
	return dataset->read.columns;
}

struct metrics
dataset_metrics(const struct dataset *dataset)
{
	need_all(dataset);
	return dataset->read.metrics;
}

enum generic_type
column_stored_type(const struct column *column)
{
	return column->stored_type != GENERIC_NONE ?
	    column->stored_type :
	    engine_types_classify(column->engine, column->type);
}

enum generic_type
column_generic_type(const struct column *column)
{
	return column->is_dttm ? GENERIC_TEMPORAL : column_stored_type(column);
}

enum generic_type
column_listed_type(const struct column *column)
{
	enum generic_type type = column_generic_type(column);

	return type != GENERIC_NONE ? type : engine_types_unclassed(column->engine, column->type);
}

struct json *
dataset_names(struct arena *arena, const struct dataset *dataset, enum dataset_part part)
{
	struct json *names = json_new_array(arena);
	struct columns columns = dataset_columns(dataset);
	struct metrics metrics = dataset_metrics(dataset);

	for (size_t i = 0; part != DATASET_METRIC && i < columns.count; i++)
		if (part == DATASET_COLUMN || columns.items[i].is_dttm)
			json_push_str(names, columns.items[i].name);
	for (size_t i = 0; part == DATASET_METRIC && i < metrics.count; i++)
		json_push_str(names, metrics.items[i].name);
	return names;
}

const char *
dataset_suggest(
    struct arena *arena, const struct dataset *dataset, enum dataset_part part, struct str typed)
{
	return dataset->shows_names ?
	    suggest_names(arena, typed, dataset_names(arena, dataset, part)) :
	    "";
}

void
dataset_put_in_form(struct json *form_data, int64_t id)
{
	json_put_printf(form_data, "datasource", "%" PRId64 "__table", id);
}

void
dataset_put_in_request(struct json *request, int64_t id)
{
	struct json *source = json_put_object(request, "datasource");

	json_put_int(source, "id", id);
	json_put_cstr(source, "type", "table");
}

struct json *
dataset_data_request(int64_t id, struct json *form_data, const struct json *query)
{
	struct json *request = json_new_object(json_arena(form_data));

	dataset_put_in_request(request, id);
	dataset_put_in_form(form_data, id);
	json_put(request, "form_data", form_data);
	json_push(json_put_array(request, "queries"), query);
	json_put_cstr(request, "result_format", "json");
	json_put_cstr(request, "result_type", "full");

	/* Superset's cache may hold older rows, and not know that a mutator tells users apart. */
	json_put_bool(request, "force", true);
	return request;
}
