/* The descriptor of a chart type.  To add a type, write types/NAME.c and list it in type_list.h. */
#pragma once

#include "schema/args.h"

struct form;
struct query_builder;
struct user;

/* What a setting's control holds.  These are bits, so that several can be asked for at once. */
enum control_kind {
	CONTROL_OPTION = 1 << 0, /* the value as given; it may change the rows */
	CONTROL_STYLE = 1 << 1, /* the value as given; it changes only the drawing */
	CONTROL_COLUMN = 1 << 2,
	CONTROL_COLUMNS = 1 << 3, /* a list, even if the setting takes one column */
	CONTROL_METRIC = 1 << 4,
	CONTROL_METRICS = 1 << 5,
	CONTROL_ANY_COLUMN = CONTROL_COLUMN | CONTROL_COLUMNS,
	CONTROL_ANY_METRIC = CONTROL_METRIC | CONTROL_METRICS,
	CONTROL_ANY_ROLE = CONTROL_ANY_COLUMN | CONTROL_ANY_METRIC,
};

/* A field of a tool's `config', and the control of Explore's form data that stores it. */
struct chart_setting {
	struct arg arg; /* the name "a.b" only maps the member b of the earlier setting a */
	const char *control; /* NULL if the type's `finish' stores the setting */
	enum control_kind kind;
};

/* Which of the shared controls a viz type's page reads. */
enum viz_trait {
	VIZ_SCHEME = 1 << 0, /* color_scheme */
	VIZ_AXIS = 1 << 1, /* x_axis, which takes the time grain */
	VIZ_GRAIN = 1 << 2, /* the time grain of granularity_sqla, without an x_axis */
	VIZ_UNSURE = 1 << 3, /* only the controls that Explore saved can tell */
	VIZ_XY = VIZ_SCHEME | VIZ_AXIS,
};

/* The room that a chart needs on a dashboard. */
enum chart_shape {
	SHAPE_COMPACT, /* it reads well in half the page */
	SHAPE_NUMBER,
	SHAPE_NUMBER_WITH_TREND, /* or with a comparison */
	SHAPE_WIDE,
	SHAPE_TABLE,
};

/* What a dashboard's dynamic group by does to a chart. */
enum regrouping {
	REGROUP_UNKNOWN, /* the page has a rule of its own for the type, which facetd does not apply
			  */
	REGROUP_NEVER,
	REGROUP_GROUPBY, /* it replaces groupby */
	REGROUP_PIVOT_COLUMNS, /* it replaces groupbyColumns */
};

struct chart_viz {
	const char *viz_type; /* Superset's name */
	const char *mark; /* Vega-Lite's, for previews; NULL if none suits */
	unsigned traits;
};

/* Another word that a caller may give as chart_type, and the setting that the word implies. */
struct chart_synonym {
	const char *word, *setting, *value_json;
};

/*
 * Each list ends with an empty row.  A type that is only read needs just `name', `label', `vizzes',
 * `defaults' and `build_queries'.
 */
struct chart_type {
	const char *name, *label;
	const char *purpose; /* completes "Use it for" */
	const struct chart_viz *vizzes; /* the first is the default, and a synonym of `name' */
	const struct chart_synonym *synonyms; /* optional */
	const struct chart_setting *settings; /* besides chart_type and chart_common_settings */
	const char *example; /* JSON: a config, without its chart_type */
	const char *presets; /* JSON: the controls of a chart that is new to this type */
	const char *defaults; /* JSON: what the page assumes for absent controls, in query order */
	enum chart_shape shape; /* see chart_shape() */
	enum regrouping regrouping;
	bool is_static; /* nothing in the drawing can be clicked */
	bool varies_by_release; /* after 4.1, a fresh saved query is truer than `build_queries' */
	bool is_legacy; /* the page asks explore_json: see legacy_query.h */

	/* Optional: the control with each query's filters, if it is not just adhoc_filters. */
	const char *const *filter_controls;

	/* Optional: the control whose column a new time filter is on, if it is not x_axis. */
	const char *time_control;

	/* Optional, without an x_axis: the controls whose time columns take the time grain. */
	const char *const *grain_controls;

	/* Optional: why the user's site cannot draw the type, or NULL. */
	const char *(*site_obstacle)(const struct user *);

	/* Optional: why these controls leave a color scheme or a time grain no effect, or NULL. */
	const char *(*scheme_obstacle)(const struct form *);
	const char *(*grain_obstacle)(const struct form *);

	/* Optional: what the page does to the rows before it draws them, always or by the form. */
	const char *insight;
	void (*explain_rows)(const struct json *form_data, struct json *insights);

	/* Optional: rewrite other spellings in a config, before it is validated. */
	void (*normalize)(struct json *config);

	/* Optional: store the settings that have no control, and check those that interact. */
	void (*finish)(struct form *, const struct json *config);

	/* Optional: serve update_chart's add_columns. */
	void (*add_columns)(struct form *, const struct json *refs);

	/* Change the base query as the type's buildQuery does.  Returns NULL, or why it cannot. */
	const char *(*build_queries)(const struct query_builder *);
};

enum {
#define CHART_TYPE(name) CHART_TYPE_INDEX_##name,
#include "chart/type_list.h"
	CHART_TYPE_COUNT
};

/* The types that can be made.  Both end with NULL. */
extern const struct chart_type *const chart_types[];
extern const char *const chart_type_names[];

#define CHART_TYPE_FOREACH(type) \
	for (const struct chart_type *const *type##_at = chart_types, *type; \
	     ((type) = *type##_at) != NULL; type##_at++)

/* By name or synonym; NULL if there is none. */
const struct chart_type *chart_type_find(struct str word);
const struct chart_synonym *chart_type_synonym(const struct chart_type *, struct str word);

/* By the viz_type of a saved chart, so also a type that is only read; NULL if there is none. */
const struct chart_type *chart_type_of(struct str viz_type);
const struct chart_viz *chart_type_viz(const struct chart_type *, struct str viz_type);

/* These two also answer for a viz_type that has no descriptor. */
unsigned chart_viz_traits(struct str viz_type);
bool chart_viz_is_legacy(struct str viz_type);

/* The type's shape, corrected by the controls: bars over categories are compact. */
enum chart_shape chart_shape(struct str viz_type, const struct json *form_data);

/* Why the user's site cannot draw the type, or NULL. */
const char *chart_type_obstacle(const struct chart_type *, const struct user *);

/* A whole config. */
struct json *chart_type_example(struct arena *, const struct chart_type *);

/* The names in `shared', and then those of every type's controls of these kinds, each once. */
const struct json *chart_types_controls(struct arena *, const char *const *shared, unsigned kinds);

/* Which type suits what, as a phrase: "`a` for this, `b` or `c` for that". */
const char *chart_types_advice(struct arena *);
