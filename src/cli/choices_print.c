#include <stdio.h>

#include "cli/choices_print.h"
#include "cli/terminal.h"

struct choices_table {
	struct arena *arena;
	int name_width, status_width;
};

static const char *
field(struct arena *arena, const struct json *object, const char *key)
{
	return terminal_safe(arena, json_get_str(object, key));
}

static const char *
as_json(struct arena *arena, const struct json *value)
{
	return terminal_safe(arena, json_text(arena, value));
}

static const char *
name_of(struct arena *arena, const struct json *filter)
{
	return field(arena, filter, json_get_str(filter, "name").len > 0 ? "name" : "id");
}

static const char *
status_of(struct arena *arena, const struct json *filter)
{
	return field(arena, json_get(filter, "available_values"), "status");
}

/* Values are written as JSON, which tells null from "null" and shows stray spaces. */
static void
print_row(const struct choices_table *t, const struct json *filter)
{
	const struct json *choices = json_get(filter, "available_values");
	const struct json *values = json_get(choices, "values");
	const char *reason = field(t->arena, choices, "reason");
	size_t count = json_count(values);
	int indent = t->name_width + t->status_width + 2 * TERMINAL_GAP, at = indent;

	terminal_cell(name_of(t->arena, filter), t->name_width);
	terminal_cell(status_of(t->arena, filter), t->status_width);
	for (size_t i = 0; i < count + (*reason != '\0'); i++) {
		const char *word = i < count ?
		    arena_printf(t->arena, "%s%s", as_json(t->arena, json_at(values, i)),
			i + 1 < count ? "," : "") :
		    arena_printf(t->arena, "(%s)", reason);

		terminal_word(word, indent, &at);
	}
	puts(count == 0 && *reason == '\0' ? "(none)" : "");
}

static void
print_table(struct arena *arena, const struct json *filters)
{
	struct choices_table t = { arena, terminal_width("FILTER"), terminal_width("STATUS") };

	JSON_FOREACH (filter, filters) {
		int name = terminal_width(name_of(arena, filter->value));
		int status = terminal_width(status_of(arena, filter->value));

		t.name_width = name > t.name_width ? name : t.name_width;
		t.status_width = status > t.status_width ? status : t.status_width;
	}
	terminal_cell("FILTER", t.name_width);
	terminal_cell("STATUS", t.status_width);
	puts("VALUES");
	JSON_FOREACH (filter, filters)
		print_row(&t, filter->value);
}

/* Print the label on the first line only. */
static void
print_item(const char **label, const char *text)
{
	printf("  %-11s %s\n", *label, text);
	*label = "";
}

static void
print_list(struct arena *arena, const char *label, const struct json *list,
    const char *(*describe)(struct arena *, const struct json *))
{
	if (json_count(list) == 0)
		print_item(&label, "none");
	JSON_FOREACH (item, list)
		print_item(&label, describe(arena, item->value));
}

static const char *
describe_rule(struct arena *arena, const struct json *rule)
{
	const char *group = field(arena, rule, "group");

	return arena_printf(arena, "%s%s: %s", field(arena, rule, "name"),
	    *group != '\0' ? arena_printf(arena, " (group %s)", group) : "",
	    field(arena, rule, "clause"));
}

static const char *
describe_parent(struct arena *arena, const struct json *id)
{
	return terminal_safe(arena, json_str(id));
}

static const char *
describe_condition(struct arena *arena, const struct json *condition)
{
	const struct json *value = json_get(condition, "val");

	return arena_printf(arena, "%s %s %s", field(arena, condition, "col"),
	    field(arena, condition, "op"), json_is_nothing(value) ? "" : as_json(arena, value));
}

static void
print_query(struct arena *arena, const struct json *query)
{
	const struct json *params = json_get(query, "parameters");
	struct str sql = json_get_str(query, "sql"), line;
	const char *label = "SQL";

	printf("\n%s\n", field(arena, query, "filter_id"));
	printf("  grant       dataset %s of %s, %s\n", field(arena, query, "dataset"),
	    field(arena, query, "database"), field(arena, query, "grant"));
	print_list(arena, "row rules", json_get(query, "row_rules"), describe_rule);
	print_list(arena, "parents", json_get(query, "parents"), describe_parent);
	print_list(arena, "conditions", json_get(query, "conditions"), describe_condition);
	while (str_next_word(&sql, "\r\n", &line))
		print_item(&label, terminal_safe(arena, line));
	for (size_t i = 0; i < json_count(params); i++)
		print_item(&label,
		    arena_printf(arena, "-- $%zu = %s", i + 1, as_json(arena, json_at(params, i))));
	if (!json_is_nothing(json_get(query, "cause")))
		printf("  %-11s %s\n",
		    json_has_text(query, "route", "superset") ? "Superset" : "no values",
		    field(arena, query, "cause"));
}

void
choices_print(struct arena *arena, const struct json *result, const char *user)
{
	const struct json *filters = json_get(result, "native_filters");

	printf("%s (dashboard %s), as %s\n\n", field(arena, result, "dashboard_title"),
	    as_json(arena, json_get(result, "id")), terminal_safe(arena, str_from(user)));
	if (json_count(filters) > 0)
		print_table(arena, filters);
	else
		puts("It has no filters.");
	JSON_FOREACH (query, json_get(result, "queries"))
		print_query(arena, query->value);
}
