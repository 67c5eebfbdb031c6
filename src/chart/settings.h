/* What a file in types/ includes: the rows that its settings are made of, and the helpers. */
#pragma once

#include "chart/config.h"
#include "chart/query_builder.h"
#include "chart/ref.h"
#include "schema/display_text.h"

/* clang-format off */

#define VIZZES(...) ((const struct chart_viz[]){ __VA_ARGS__, { NULL, NULL, 0 } })
#define SYNONYMS(...) ((const struct chart_synonym[]){ __VA_ARGS__, { NULL, NULL, NULL } })
#define EXAMPLE_METRIC "{\"name\":\"revenue\",\"aggregate\":\"SUM\"}"

/* Each of these is a struct arg. */
#define FLAG(key) { key, ARG_BOOLEAN, .flags = ARG_NULLABLE }
#define COUNT(key, high) { key, ARG_INTEGER, ARG_NULLABLE | ARG_RANGE(1, high) }
#define CHOICE(key, ...) { key, ARG_STRING, ARG_NULLABLE, .choices = WORDS(__VA_ARGS__) }
#define WORD(key, text) { key, ARG_STRING, ARG_NULLABLE | ARG_RANGE(1, 255), .description = (text) }
#define TEXT(key) { key, ARG_STRING, ARG_NULLABLE | ARG_RANGE(0, 500), .check_text = display_text_check }
#define GROUP(key, table) { key, ARG_OBJECT, ARG_NULLABLE, .fields = (table) }
#define MEMBER(path) { .name = (path) }
#define SIDE(key) CHOICE(key, "top", "bottom", "left", "right")
#define NUMBER_FORMAT(key) WORD(key, "A D3 number format, such as ,.2f")
#define TIME_FORMAT(key) WORD(key, "A D3 time format, such as %Y-%m")

/* References to columns or metrics.  Members such as .aliases may follow the name. */
#define REF_WITH(flags, ...) \
	{ .type = ARG_OBJECT, flags, .fields = setting_ref_fields, .normalize = setting_name_as_ref, \
	  .name = __VA_ARGS__ }
#define LIST_WITH(flags, least, of, ...) \
	{ .type = ARG_LIST, (flags) | ARG_RANGE(least, 200), .item = &(of), .normalize = setting_one_as_list, \
	  .name = __VA_ARGS__ }
#define REF(...) REF_WITH(ARG_REQUIRED, __VA_ARGS__)
#define OPTIONAL_REF(...) REF_WITH(ARG_NULLABLE, __VA_ARGS__)
#define REFS(...) LIST_WITH(ARG_REQUIRED, 1, chart_config_ref, __VA_ARGS__)
#define OPTIONAL_REFS(...) LIST_WITH(ARG_NULLABLE, 0, chart_config_ref, __VA_ARGS__)

/* Each of these is a whole struct chart_setting. */
#define ROW_LIMIT(most) { COUNT("row_limit", most), "row_limit", CONTROL_OPTION }
#define TIME_GRAIN \
	{ { "time_grain", ARG_STRING, ARG_NULLABLE | ARG_RANGE(1, 255), .normalize = setting_word_as_grain, \
	    .check_text = setting_check_grain, .description = "Such as day, month or P1W." }, \
	  "time_grain_sqla", CONTROL_OPTION }
#define SETTINGS_END { .arg = { NULL } }

/* clang-format on */

/* The settings that every type has after its own. */
extern const struct chart_setting chart_common_settings[];

/* A string becomes { key: string }; any other value stays. */
const struct json *setting_wrap(struct arena *, const struct json *sent, const char *key);

/* An item of a list that orders raw rows, and the call that appends one to order_by_cols. */
extern const struct arg setting_sort;
void setting_add_sort(struct form *, struct str name, bool ascending);

/* The dataset's column that is the x-axis, if it holds numbers that are not times; or NULL. */
const struct column *setting_number_axis(const struct form *);

/* A new x-axis of years is drawn as categories, since a scale would show 2,020.5. */
void setting_mark_categories(struct form *);

/* A whole `finish', for a type with the controls x_axis, groupby and metric. */
void setting_finish_grouped_axis(struct form *, const struct json *config);

/* For the macros above. */
extern const struct arg setting_ref_fields[];
const struct json *setting_name_as_ref(struct arena *, const struct json *sent);
const struct json *setting_one_as_list(struct arena *, const struct json *sent);
const struct json *setting_word_as_grain(struct arena *, const struct json *sent);
const char *setting_check_currency(struct arena *, struct str code);
const char *setting_check_grain(struct arena *, struct str grain);
