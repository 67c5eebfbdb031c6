#include "chart/legacy_query.h"
#include "chart/settings.h"

static const char *
check_label(struct arena *arena, struct str label)
{
	return memchr(label.ptr, ',', label.len) != NULL ? "must not hold a comma" :
							   display_text_check(arena, label);
}

/* clang-format off */

static const struct arg number = { .type = ARG_NUMBER };
static const struct arg label = { NULL, ARG_STRING, ARG_RANGE(1, 100), .check_text = check_label };

#define LIST(key, of, text) \
	{ { key, ARG_LIST, ARG_NULLABLE | ARG_UP_TO(100), .item = &(of), .description = (text) }, \
	  key, CONTROL_STYLE }

static const struct chart_setting settings[] = {
	{ REF("metric"), "metric", CONTROL_METRIC },
	LIST("ranges", number,
	     "Where each shaded band ends. The last ends the scale, so put it past the metric and the markers."),
	LIST("range_labels", label, NULL),
	LIST("markers", number, "Targets, drawn as triangles."),
	LIST("marker_labels", label, NULL),
	LIST("marker_lines", number, "Targets, drawn as lines."),
	LIST("marker_line_labels", label, NULL),
	SETTINGS_END,
};

/* clang-format on */

/* Store a list of the config as Explore does, with commas.  Returns the control's length. */
static size_t
put_list(struct form *form, const struct json *config, const char *control)
{
	if (json_given(config, control) != NULL)
		json_put_cstr(
		    form->data, control, json_join(form->arena, json_get(config, control), ","));
	return json_count(json_split(form->arena, json_get_str(form->data, control), ","));
}

static void
finish(struct form *form, const struct json *config)
{
	static const char *const pairs[][2] = { { "ranges", "range_labels" },
		{ "markers", "marker_labels" }, { "marker_lines", "marker_line_labels" } };

	for (size_t i = 0; i < nitems(pairs); i++) {
		size_t values = put_list(form, config, pairs[i][0]);
		size_t labels = put_list(form, config, pairs[i][1]);

		if (labels > 0 && labels != values &&
		    (json_given(config, pairs[i][0]) != NULL ||
			json_given(config, pairs[i][1]) != NULL))
			form_fail(form, "%s needs one label for each of %s, or none.", pairs[i][1],
			    pairs[i][0]);
	}
}

static const char *
build_queries(const struct query_builder *b)
{
	const char *error = legacy_begin(b, false);

	return error != NULL ? error : legacy_put(b, "metrics", WORDS("metric"));
}

/* clang-format off */

const struct chart_type chart_type_bullet = {
	.name = "bullet", .label = "bullet chart", .purpose = "a number against its target",
	.vizzes = VIZZES({ "bullet", NULL, 0 }),
	.settings = settings,
	.example = "{\"metric\":" EXAMPLE_METRIC ",\"ranges\":[8000000,16000000],\"markers\":[14000000]}",
	.presets = "{}",
	.defaults = "{}",
	.is_legacy = true, .is_static = true,
	.finish = finish,
	.build_queries = build_queries,
};

/* clang-format on */
