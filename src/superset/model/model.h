/* The kinds of object that can be listed: one table of fields for each. */
#pragma once

#include "superset/store/metadata.h"

/* In the SQL of a field that only is shown: the IDs of all the objects that are being read. */
#define MODEL_IDS "$1::int[]"

enum field_type {
	FIELD_TEXT,
	FIELD_INTEGER,
	FIELD_BOOLEAN,
	FIELD_TIME,
	FIELD_UUID,
	FIELD_LIST,
	FIELD_OBJECT, /* JSON that is stored as text */
};

enum field_flag {
	FIELD_SHOWN = 1 << 0, /* it can be selected */
	FIELD_BRIEF = 1 << 1, /* and is by default, in a list */
	FIELD_DETAIL = 1 << 2, /* and is by default, for a single dataset */
	FIELD_SORTS = 1 << 3,
	FIELD_SEARCHED = 1 << 4,
	FIELD_FILTERS = 1 << 5,
	FIELD_KEY = 1 << 6, /* it is filtered only by equality, with values in their exact shape */
	FIELD_DATA_MODEL = 1 << 7, /* restricted users never have it */
};

/* What is left to be made of the value that the database gives. */
enum field_form {
	FORM_PLAIN,
	FORM_HUMANIZED,
	FORM_DASHBOARD_LINK,
	FORM_CHART_LINK,
	FORM_DATASET_LINK,
	FORM_SAVED_QUERY_LINK,
	FORM_CERTIFIER, /* these two from a dataset's `extra' */
	FORM_CERTIFICATION,
};

struct model_field {
	const char *name; /* NULL ends a table */
	enum field_type type;
	unsigned flags;
	const char *description;
	const char *sql; /* may read the user's ID from the table `me' */
	enum field_form form;
	const char
	    *in_values; /* "tables WHERE ...", if `sql' has one value for each of their rows */
};

struct model {
	const char *name, *plural;
	const char *class_name; /* of its permissions */
	bool is_data_model; /* restricted users never have it */
	bool is_listed_for_editors; /* whatever their grants */
	const char *order; /* the field that sorts by default, if not changed_on */
	bool descends; /* by default */
	const struct model_field *fields;

	/* SQL; a model without it can only be described. */
	const char *from, *live, *is_edited, *is_certified;
	const char *(*visible)(struct metadata *); /* without it, all that are live are listed */
};

extern const struct model model_dashboard, model_chart, model_dataset, model_database, model_report;
extern const struct model model_user, model_role, model_tag, model_saved_query;

/* NULL unless it has one of that name with this flag. */
const struct model_field *model_find(const struct model *, struct str name, enum field_flag);

/* The names of the fields with this flag that the user may have. */
struct json *model_names(
    struct arena *, const struct model *, const struct user *, enum field_flag);
