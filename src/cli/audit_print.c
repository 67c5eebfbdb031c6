#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/audit_print.h"
#include "cli/terminal.h"

#define LABEL_WIDTH 12
#define NAME_WIDTH_MAX 28

static const struct {
	const char *member, *label;
} topics[] = {
	[TOPIC_DIFFERENCE] = { "differences", "DIFFERENCE" },
	[TOPIC_FAILURE] = { "failures", "NOT COMPARED" },
	[TOPIC_FAULT] = { "faults", "fault" },
	[TOPIC_ROUTE] = { "routes", NULL },
};

static const struct {
	const char *route, *label;
} routes[] = {
	{ RUNS_IN_SUPERSET, "via Superset" },
	{ RUNS_NOWHERE, "not listed" },
	{ RUNS_FOR_OTHERS, "refused" },
};

static bool
takes(const struct finding *finding, const char *route)
{
	return finding->topic == TOPIC_ROUTE && strcmp(finding->kind, route) == 0;
}

/* An error may quote text that is not UTF-8, and JSON lets some control characters through. */
static void
print_json(struct arena *arena, const char *before, const struct json *value)
{
	printf("%s%s", before, terminal_safe(arena, json_text(arena, value)));
}

static const struct json *
findings_as_json(const struct findings *findings)
{
	struct json *out = json_new_object(findings->arena), *lists[TOPIC_COUNT];

	json_put_int(out, "id", findings->dashboard.id);
	json_put_str(out, "title", findings->dashboard.name);
	json_put(out, "opened_by", findings->opened_by);
	for (size_t i = 0; i < TOPIC_COUNT; i++)
		lists[i] = json_put_array(out, topics[i].member);
	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = &findings->items[i];
		struct json *item = json_push_object(lists[finding->topic]);

		json_put_cstr(item, "kind", finding->kind);
		json_put_str(item, "filter_id", finding->filter_id);
		json_put_str(item, "filter", finding->filter_name);
		json_put_cstr(item, "detail", finding->detail);
		json_put_given_cstr(item, "remedy", finding->remedy);
		json_put(item, "users", finding->users);
	}
	return out;
}

static const char *
counted(struct arena *arena, size_t count, const char *noun)
{
	return arena_printf(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

/* Breaks lines at single spaces only: others may be what tells two values apart. */
static void
print_wrapped(struct arena *arena, const char *text, int indent)
{
	struct str rest = str_from(terminal_safe(arena, str_from(text)));
	int at = indent;

	while (rest.len > 0) {
		size_t end = 1;

		while (end < rest.len && (rest.ptr[end] != ' ' || rest.ptr[end + 1] == ' '))
			end++;
		terminal_word(arena_cstr(arena, str_slice(rest, 0, end)), indent, &at);
		rest = str_slice(rest, end < rest.len ? end + 1 : end, rest.len);
	}
	putchar('\n');
}

static const char *
name_of(const struct findings *findings, const struct finding *finding)
{
	return finding->filter_id.ptr != NULL ?
	    terminal_safe(findings->arena, finding->filter_name) :
	    "-";
}

static int
name_width(const struct findings *findings)
{
	int widest = 0;

	for (size_t i = 0; i < findings->count; i++) {
		int width = terminal_width(name_of(findings, &findings->items[i]));

		if (!takes(&findings->items[i], RUNS_NATIVELY) && width > widest &&
		    width <= NAME_WIDTH_MAX)
			widest = width;
	}
	return widest;
}

/* The text, followed by the users if the finding is not true of all. */
static const char *
with_users(const struct findings *findings, const struct finding *finding, const char *text)
{
	if (finding->topic == TOPIC_FAULT ||
	    (finding->topic == TOPIC_ROUTE && !findings_route_varies(findings, finding)))
		return text;
	return arena_printf(
	    findings->arena, "%s (as %s)", text, json_join(findings->arena, finding->users, ", "));
}

static void
print_row(
    const struct findings *findings, const struct finding *finding, const char *label, int width)
{
	const char *name = name_of(findings, finding);
	int indent = LABEL_WIDTH + width + 3 * TERMINAL_GAP;

	terminal_cell("", 0);
	terminal_cell(label, LABEL_WIDTH);
	if (terminal_width(name) > width)
		printf("%s\n%*s", name, indent, "");
	else
		terminal_cell(name, width);
	print_wrapped(findings->arena, with_users(findings, finding, finding->detail), indent);
	if (finding->remedy != NULL)
		printf("%*s%s\n", indent, "",
		    terminal_safe(findings->arena, str_from(finding->remedy)));
}

static void
print_natives(const struct findings *findings)
{
	int indent = LABEL_WIDTH + 2 * TERMINAL_GAP, at = indent;
	size_t left = 0;

	for (size_t i = 0; i < findings->count; i++)
		left += takes(&findings->items[i], RUNS_NATIVELY);
	if (left == 0)
		return;
	terminal_cell("", 0);
	terminal_cell("native", LABEL_WIDTH);
	for (const struct finding *finding = findings->items; left > 0; finding++) {
		const char *text;

		if (!takes(finding, RUNS_NATIVELY))
			continue;
		text = arena_printf(findings->arena, "%s%s",
		    with_users(findings, finding, name_of(findings, finding)),
		    --left > 0 ? "," : "");
		terminal_word(terminal_safe(findings->arena, str_from(text)), indent, &at);
	}
	putchar('\n');
}

static void
print_findings(const struct audit_report *r, const struct findings *findings)
{
	int width = name_width(findings);

	printf("\n%s (dashboard %" PRId64 "), open to %zu of %s\n",
	    terminal_safe(findings->arena, findings->dashboard.name), findings->dashboard.id,
	    json_count(findings->opened_by),
	    counted(findings->arena, r->audit->user_count, "user"));
	for (size_t topic = 0; topic < TOPIC_ROUTE; topic++)
		for (size_t i = 0; i < findings->count; i++)
			if (findings->items[i].topic == topic)
				print_row(
				    findings, &findings->items[i], topics[topic].label, width);
	print_natives(findings);
	for (size_t route = 0; route < nitems(routes); route++)
		for (size_t i = 0; i < findings->count; i++)
			if (takes(&findings->items[i], routes[route].route))
				print_row(
				    findings, &findings->items[i], routes[route].label, width);
}

void
report_begin(const struct audit_report *r)
{
	const struct audit *audit = r->audit;
	struct arena *arena = audit->arena;
	struct json *users = json_new_array(arena);
	const char *choice = "";

	for (size_t i = 0; i < audit->user_count; i++)
		json_push_cstr(users, audit->users[i]);
	if (r->json) {
		print_json(arena, "{\"users\":", users);
		fputs(",\"dashboards\":[", stdout);
		return;
	}
	if (audit->role_sets > 0)
		choice = arena_printf(arena,
		    ": one user for each of %s%zu sets of roles. Name others with --user",
		    audit->role_sets > audit->user_count ?
			arena_printf(arena, "the first %zu of ", audit->user_count) :
			"the site's ",
		    audit->role_sets);
	print_wrapped(
	    arena, arena_printf(arena, "Audit as %s%s.", json_join(arena, users, ", "), choice), 0);
}

void
report_add(struct audit_report *r, const struct findings *findings)
{
	if (r->json)
		print_json(
		    findings->arena, r->dashboards > 0 ? ",\n" : "\n", findings_as_json(findings));
	else
		print_findings(r, findings);
	fflush(stdout);
	r->dashboards++;
	r->verdicts += findings->verdicts;
	r->lists += findings->lists;
	for (size_t i = 0; i < findings->count; i++) {
		r->findings[findings->items[i].topic]++;
		r->native += takes(&findings->items[i], RUNS_NATIVELY);
		r->through_superset += takes(&findings->items[i], RUNS_IN_SUPERSET);
	}
}

/* Why agreement has not been shown; NULL if it has. */
static const char *
disagreement_reason(const struct audit_report *r)
{
	struct arena *arena = r->audit->arena;

	if (r->audit->halt != NULL)
		return arena_printf(arena, "The audit stopped early: %s.", r->audit->halt);
	if (r->options->url == NULL)
		return "Nothing was compared: set url in [superset].";
	if (r->findings[TOPIC_DIFFERENCE] > 0)
		return arena_printf(arena,
		    "%s from Superset. Check features and the row limits against superset_config.py;"
		    " if that has a query mutator or access rules of its own, set hooks = custom.",
		    counted(arena, r->findings[TOPIC_DIFFERENCE], "difference"));
	if (r->findings[TOPIC_FAILURE] > 0)
		return arena_printf(arena, "%s could not be made.",
		    counted(arena, r->findings[TOPIC_FAILURE], "comparison"));
	return r->dashboards == 0 ? "Nothing was compared: there is no dashboard." : NULL;
}

static void
print_summary_json(const struct audit_report *r, bool agrees, const char *conclusion)
{
	struct json *out = json_new_object(r->audit->arena);

	json_put_bool(out, "agrees", agrees);
	json_put_cstr(out, "conclusion", conclusion);
	json_put_cstr(out, "unknown_revision", r->audit->unknown_revision);
	json_put_int(out, "dashboards", (int64_t)r->dashboards);
	json_put_int(out, "access_compared", (int64_t)r->verdicts);
	json_put_int(out, "lists_compared", (int64_t)r->lists);
	for (size_t topic = 0; topic < TOPIC_ROUTE; topic++)
		json_put_int(out, topics[topic].member, (int64_t)r->findings[topic]);
	print_json(json_arena(out), "\n],\"summary\":", out);
	puts("}");
}

bool
report_end(const struct audit_report *r)
{
	struct arena *arena = r->audit->arena;
	const char *conclusion = disagreement_reason(r);
	bool agrees = conclusion == NULL;

	if (agrees)
		conclusion = r->options->hooks == HOOKS_CUSTOM ?
		    "Nothing can differ: with hooks = custom, every answer is Superset's own." :
		    "No difference from Superset.";
	if (r->json) {
		print_summary_json(r, agrees, conclusion);
		return agrees;
	}
	printf("\n%s with %s. Dropdowns: %zu native, %zu via Superset, %zu not listed.\n",
	    counted(arena, r->dashboards, "dashboard"),
	    counted(arena, r->findings[TOPIC_FAULT], "fault"), r->native, r->through_superset,
	    r->findings[TOPIC_ROUTE] - r->native - r->through_superset);
	if (r->verdicts + r->lists > 0)
		printf("Compared %s and %s.\n", counted(arena, r->verdicts, "access decision"),
		    counted(arena, r->lists, "list"));
	print_wrapped(arena, conclusion, 0);
	if (r->audit->unknown_revision != NULL)
		print_wrapped(arena,
		    arena_printf(arena,
			"facetd does not know this schema's revision, and serves it only with accept_revision = %s in [superset].",
			r->audit->unknown_revision),
		    0);
	return agrees;
}
