/* A dataset's metrics and calculated columns, as a caller describes them. */
#pragma once

#include "schema/args.h"
#include "schema/display_text.h"
#include "superset/write/dataset.h"

#define PART_NAME_MAX 255
#define PART_EXPRESSION_MAX 20000

/* All that differs between a metric and a column. */
struct part_kind {
	const char *noun; /* also the argument that names one */
	const struct dataset_part_kind *stored;
	const struct arg *fields; /* of a new one, as in an item of a list */
	const char *defaults; /* a JSON object: what Superset's editor gives a new one */
	bool aggregates;
};

extern const struct part_kind part_metric, part_column;

/* The `fields' of those two. */
extern const struct arg part_metric_fields[], part_column_fields[];

/* clang-format off */

/* The start of an argument table.  `needed' is ARG_REQUIRED for a new part, and else 0. */
#define PART_NAME_ARGS(name_field, needed) \
	{ name_field, ARG_STRING, (needed) | ARG_RANGE(1, PART_NAME_MAX), .check_text = part_check_name }, \
	{ "expression", ARG_STRING, (needed) | ARG_RANGE(1, PART_EXPRESSION_MAX), \
	  .check_text = display_text_check_filled, .description = "One SQL expression, without a sub-query." }, \
	{ "verbose_name", ARG_STRING, ARG_CLEARABLE | ARG_UP_TO(1024), .check_text = display_text_check, \
	  .description = "Its label." }, \
	PART_TEXT_ARG("description", 20000)

#define PART_TEXT_ARG(name, most, ...) \
	{ name, ARG_STRING, ARG_CLEARABLE | ARG_UP_TO(most), .check_text = display_text_check_verbatim, __VA_ARGS__ }

#define PART_METRIC_ARGS(needed) \
	PART_NAME_ARGS("metric_name", needed), \
	{ "d3format", ARG_STRING, ARG_CLEARABLE | ARG_UP_TO(128), .check_text = part_check_plain, \
	  .description = "A number format, such as \",.2f\"." }, \
	PART_TEXT_ARG("metric_type", 32), \
	{ "currency", ARG_OBJECT, ARG_CLEARABLE, .fields = part_currency_fields }, \
	PART_TEXT_ARG("warning_text", 20000), \
	{ "extra", ARG_STRING, ARG_CLEARABLE | ARG_UP_TO(20000), .check_text = part_check_extra, \
	  .description = "A JSON object, as text." }

#define PART_COLUMN_ARGS(needed) \
	PART_NAME_ARGS("column_name", needed), \
	PART_TEXT_ARG("type", 255, .description = "Such as STRING, NUMERIC, DATETIME or BOOLEAN."), \
	{ "is_dttm", ARG_BOOLEAN, .description = "It holds times." }, \
	{ "groupby", .type = ARG_BOOLEAN }, \
	{ "filterable", .type = ARG_BOOLEAN }, \
	{ "python_date_format", ARG_STRING, ARG_CLEARABLE | ARG_UP_TO(255), .check_text = part_check_date_format, \
	  .description = "For times held as text or numbers: epoch_s, epoch_ms, or like %Y-%m-%d." }, \
	PART_TEXT_ARG("advanced_data_type", 255)

/* clang-format on */

/* For those tables. */
extern const struct arg part_currency_fields[];
const char *part_check_plain(struct arena *, struct str);
const char *part_check_name(struct arena *, struct str);
const char *part_check_extra(struct arena *, struct str);
const char *part_check_date_format(struct arena *, struct str);

/*
 * A whole part for a dataset's image: `old' with those of the kind's fields that the valid
 * arguments have, as this release stores them.  Without `old' it is new, and gets a UUID.
 * A label loses its markup, with a warning.
 */
struct json *part_with_args(const struct release *, const struct part_kind *,
    const struct json *old, const struct json *args, struct json *warnings);

/* For a reply: the ID, the UUID and the kind's fields, alike in every release. */
struct json *part_describe(
    struct arena *, const struct part_kind *, int64_t id, const struct json *part);
