/* Datasets, with their columns and metrics.  superset/access/access.h reads them. */
#pragma once

#include "superset/model/column_type.h"
#include "superset/model/database.h"

struct column {
	struct str name;
	struct str type; /* as stored, which may not be what the warehouse has */
	const struct engine_types *engine; /* whose type names apply */
	enum generic_type stored_type; /* worked out once, for column_stored_type() */
	bool is_dttm;
	struct str expression; /* if it is calculated */
	struct str date_format, advanced_type;
	struct str label; /* verbose_name */
};

struct metric {
	struct str name, expression;
	struct str label, format, currency; /* verbose_name, d3format, and JSON text */
};

struct columns {
	const struct column *items;
	size_t count;
};

struct metrics {
	const struct metric *items;
	size_t count;
};

/*
 * The columns and metrics that were read, which may be only some.  If a function below is asked
 * what these cannot answer, it sets `*fell_short', and all that follows from its answer is void.
 */
struct dataset_parts {
	struct columns columns;
	struct metrics metrics;
	const struct json *sought; /* its keys, and the main time column; NULL if all were read */
	bool *fell_short;
};

struct dataset {
	int64_t id;
	struct str name, schema, catalog;
	struct str sql; /* if it is virtual */
	struct str template_params;
	struct str main_time_column;
	bool always_filters_main_time;
	bool shifts_times; /* by some hours, on the axis of a chart */
	bool has_more_grains; /* its release of Superset offers them */
	int64_t cache_timeout; /* seconds; 0 for the default, and negative for no caching */
	struct database database;
	struct dataset_parts read;
	bool shows_names; /* an error may tell this user the names of its columns and metrics */
};

/* These return NULL for what is not there. */
const struct column *dataset_column(const struct dataset *, struct str name);
const struct metric *dataset_metric(const struct dataset *, struct str name);

/* All of them.  A call that has read only some must start again, so prefer the two above. */
struct columns dataset_columns(const struct dataset *);
struct metrics dataset_metrics(const struct dataset *);

bool dataset_fell_short(const struct dataset *);

enum dataset_part {
	DATASET_COLUMN,
	DATASET_TIME_COLUMN,
	DATASET_METRIC,
};

struct json *dataset_names(struct arena *, const struct dataset *, enum dataset_part);

/* suggest_names() for a name that the dataset lacks; "" if this user may not see its names. */
const char *dataset_suggest(
    struct arena *, const struct dataset *, enum dataset_part, struct str typed);

/* Put `datasource' as form data has it, "7__table", and as a request has it, {id, type}. */
void dataset_put_in_form(struct json *form_data, int64_t id);
void dataset_put_in_request(struct json *request, int64_t id);

/* The body of a request to chart/data for the query's rows.  It adds to the form data. */
struct json *dataset_data_request(int64_t id, struct json *form_data, const struct json *query);

/* By the stored type alone, which is how Superset converts filter values. */
enum generic_type column_stored_type(const struct column *);

/* As column_stored_type(), but a column that is marked as a time is temporal whatever it holds. */
enum generic_type column_generic_type(const struct column *);

/* As column_generic_type(), but it also knows types that Superset only lists, such as ENUM. */
enum generic_type column_listed_type(const struct column *);
