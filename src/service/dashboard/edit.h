/*
 * What the tools that change a dashboard share: finding and locking it, the test
 * that the caller edits it, and saving.  A step that returns false has set `reply'.
 */
#pragma once

#include "service/call.h"
#include "superset/write/chart.h"
#include "superset/write/dashboard.h"

#define EDIT_IDENTIFIER(more_flags) \
	{ \
		"identifier", ARG_IDENTIFIER, ARG_REQUIRED | ARG_SUBJECT | (more_flags), \
		    .description = "ID, UUID or slug." \
	}

struct dashboard_edit {
	struct call *call;
	bool has_typed_errors; /* {error, error_type}, not the result with its `error' set */
	struct json *result, *warnings;

	bool reads_settings_first; /* so that `read_ahead' finds them in the write's `object' */
	struct dashboard *dashboard;
	struct object_write write; /* a tool may set its `read_ahead' before edit_begin() */
	struct filter_trial *trials; /* what must run before the change is saved */
	size_t trial_count;
	struct reply reply;
	bool may_be_saved; /* although edit_save() failed */

	/* Within edit_run().  A new dashboard has the ID 0, no layout, and the initial settings. */
	const struct edit_plan *plan;
	struct json *fields; /* plain ones to save; see object_dashboard */
	const struct json *saved_layout; /* NULL without a readable one */
	const struct json *layout; /* as it will be saved */
	const struct json *settings; /* NULL to keep them, or what settings_merge() gave */
	struct edit_draft *draft;
};

/* What a tool tells edit_run(). */
struct edit_plan {
	const struct json *request;
	const struct json *identifier; /* ID, UUID or slug; NULL to make a new dashboard */
	const char *result; /* JSON: the tool's own result fields, at their defaults */
	bool has_typed_errors;
	bool lists_contents; /* the result's `dashboard' has its charts and filters, not just counts
			      */

	const struct json *chart_ids; /* of the saved charts that it may add */

	/* These only save round trips. */
	bool reads_settings_first; /* so that `read_ahead' finds them in the write's `object' */
	void (*read_ahead)(const struct dashboard_edit *); /* see object.h; may be NULL */

	/*
	 * Make the change: through edit_layout() and the functions below it, and by setting
	 * `fields', `settings' and `trials'.  It may run several times, each on a fresh edit, so it
	 * changes nothing else.  What it puts in `result' is given only if the call succeeds.
	 */
	bool (*prepare)(struct dashboard_edit *, const struct json *request);
	void *context; /* the tool's own */
};

/*
 * Lock or start a dashboard, prepare the change, try its filters, and save what differs.  A changed
 * layout is checked and completed, and the scopes and the dashboard's charts follow it.  If the
 * result has `dashboard' or `dashboard_id', it is filled in.  Then return edit_done(), or `reply'.
 */
bool edit_run(struct dashboard_edit *, struct call *, const struct edit_plan *);

/*
 * The layout, for the functions of dashboard/layout_edit.h, with a place for each of its charts.
 * NULL, with the reply set, if the saved one is unreadable or invalid.
 */
struct json *edit_layout(struct dashboard_edit *);

/* In place of that, a whole layout from the caller; see layout_complete(). */
bool edit_replace_layout(struct dashboard_edit *, const struct json *sent);

/*
 * dashboard_write_usable_charts() for the plan's `chart_ids', and the new charts.
 * NULL once the reply is set.
 */
const struct json *edit_charts(struct dashboard_edit *);

/* After edit_charts(): the IDs of the dashboard's own, less those in the trash. */
const struct json *edit_shown_charts(const struct dashboard_edit *);

/* A chart to be created with this change.  Returns its ID for the layout; 0 with the reply set. */
int64_t edit_add_chart(struct dashboard_edit *, const struct chart_change *);

/* With the fields that all these results have; the tool adds its own at their defaults. */
struct dashboard_edit edit_new(struct call *);

/* With `hooks = custom' nothing is locked, and Superset judges the caller when it saves. */
bool edit_begin(struct dashboard_edit *, const struct json *request);

/* edit_begin() by a key, or by the ID of a dashboard that this call has been allowed to change. */
bool edit_begin_by_key(struct dashboard_edit *, const struct json *identifier);
bool edit_begin_again(struct dashboard_edit *, int64_t id);

/*
 * Save `changes' (see object_dashboard) and commit.  `dashboard' is then as it
 * was saved, with its contents; or NULL, with a warning, if it could not be read back.
 */
bool edit_save(struct dashboard_edit *, const struct json *changes);

/* Record who saved the dashboard, and commit what the tool has queued by itself. */
bool edit_commit(struct dashboard_edit *);

void edit_warn(struct dashboard_edit *, const char *warning);

/* Returns false.  If the transaction has failed, that is the reply instead. */
bool edit_refuse(struct dashboard_edit *, const char *type, const char *format, ...)
    PRINTF_LIKE(3, 4);
bool edit_fail(struct dashboard_edit *);

/* True for ERROR_NONE; any other code of a write sets the reply. */
bool edit_take_code(struct dashboard_edit *, enum error_code);

/* Refuse a dashboard whose json_metadata cannot be read, and so would be lost by a save. */
bool edit_check_settings(struct dashboard_edit *);

/* The reply of a call that succeeded. */
struct reply edit_done(struct dashboard_edit *);

/* Without can_read no dashboard opens, so none can be changed. */
bool edit_is_usable(const struct call *);
