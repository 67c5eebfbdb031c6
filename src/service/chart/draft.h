/* A chart on its way to being previewed or saved: the steps that the writing tools take. */
#pragma once

#include "chart/config.h"
#include "schema/display_text.h"
#include "service/changes.h"
#include "service/result_table.h"
#include "superset/write/chart.h"

#define DRAFT_PREVIEW_ROWS 50

struct chart_draft {
	struct call *call;
	const struct json *request;
	struct chart_change change;
	struct form form;
	const struct json *saved; /* the chart's form data before the change */
	const struct datasets *datasets;
	const struct grant *grant;
	struct query_result trial;
	bool is_patch; /* only form_patch() changes the form, so its type may be unknown */
	bool has_preview_rows; /* the trial fetched them */
	struct reply failure; /* set by the step that returns false */
};

extern const struct arg draft_preview_format;
extern const char *const draft_identity_fields[];

/* clang-format off */
#define DRAFT_NAME_ARG \
	{ "chart_name", ARG_STRING, ARG_NULLABLE | ARG_UP_TO(255), \
	  .aliases = WORDS("name", "title", "slice_name"), \
	  .check_text = display_text_check_title }

/* The last rows of both tools' argument tables. */
#define DRAFT_COMMON_ARGS \
	{ "preview_formats", ARG_LIST, ARG_UP_TO(8), .item = &draft_preview_format }, \
	CHANGE_DRY_RUN_ARG, \
	DISPLAY_TEXT_ECHO_ARG, \
	CALL_COMPACT_ARG, \
	CALL_CACHE_ARGS, \
	{ NULL }
/* clang-format on */

/* `chart' is NULL for a new one. */
struct chart_draft draft_begin(
    struct call *, const struct json *request, const struct saved_chart *chart);

/* Set `failure', and return false. */
bool draft_fail(struct chart_draft *, const char *type, const char *format, ...) PRINTF_LIKE(3, 4);

bool draft_take_name(struct chart_draft *);
bool draft_open_dataset(struct chart_draft *, struct str identifier);
void draft_apply_config(struct chart_draft *);

/* Whether a preview format is asked for that shows rows. */
bool draft_wants_rows(const struct chart_draft *);

/* Refuse such a format while a dashboard's filters bind the call. */
bool draft_check_scope(struct chart_draft *);

/* Choose the query context to save with the form data.  Without one, Superset's reports fail. */
bool draft_take_query_context(struct chart_draft *);

/* Close the snapshot, and run the chart's query unless the form failed or the query is unchanged.
 */
bool draft_run_trial(struct chart_draft *, bool for_previews);

/* After the trial: name a chart that has no name by what it shows. */
void draft_default_name(struct chart_draft *);

/* Save the chart, or store it as Explore's unsaved state, and build the reply. */
struct reply draft_finish(struct chart_draft *, bool saves, bool with_previews);
