#include "filter/discovery/envelope.h"

#define SCOPE "filter_selection"

const char *const envelope_members[] = { "native_filters", "filter_value_discovery", NULL };

static void
put_reason(struct json *choices, enum reason reason)
{
	json_put_cstr(choices, "status", reason_status(reason));
	json_put_cstr(choices, "reason", reason_name(reason));
}

static const char *
query_mode(const struct question *q)
{
	if (q->exact != NULL)
		return "exact";
	return json_str(q->search).len > 0 ? "contains" : "list";
}

static void
put_choices(struct json *choices, const struct question *q)
{
	put_reason(choices, q->reason);
	json_put(choices, "values", q->values);
	json_put_cstr(choices, "query_mode", query_mode(q));
	json_put(choices, "search", q->search);
	json_put_given(choices, "exact_value", q->exact);
	json_put_cstr(choices, "scope", SCOPE);
}

static void
put_accepted(struct json *list, const struct discovery_request *request)
{
	for (size_t i = 0; i < request->proposal_count; i++) {
		struct json *echo;

		if (!request->proposals[i].accepted)
			continue;
		echo = json_push_object(list);
		json_put_str(echo, "filter_id", request->proposals[i].node->filter->id);
		json_put(echo, "values", request->proposals[i].values);
	}
}

static void
put_summary(
    struct json *summary, const struct filter_resolver *r, const struct discovery_request *request)
{
	size_t next = request->offset + request->question_count;
	struct arena *arena = r->graph->arena;

	json_put_cstr(summary, "scope", SCOPE);
	json_put_int(summary, "total_filter_count", (int64_t)r->graph->count);
	json_put(
	    summary, "offset", request->paged ? json_int(arena, (int64_t)request->offset) : NULL);
	json_put(summary, "next_offset",
	    request->paged && next < r->graph->count ? json_int(arena, (int64_t)next) : NULL);
	put_accepted(json_put_array(summary, "validated_proposed_filter_values"), request);
	json_put_int(summary, "query_count", (int64_t)r->query_count);
}

void
envelope_init(struct envelope *envelope, const struct filter_resolver *r,
    const struct discovery_request *request, bool with_targets)
{
	struct arena *arena = r->graph->arena;
	struct json *entries;

	*envelope = (struct envelope){ .json = json_new_object(arena) };
	entries = json_put_array(envelope->json, "native_filters");
	for (size_t i = 0; i < request->question_count; i++) {
		const struct question *q = &request->questions[i];
		struct json *entry = filter_describe(arena, q->node->filter, with_targets);
		struct json *choices = json_put_object(entry, "available_values");

		put_choices(choices, q);
		json_push(entries, entry);
		envelope->lists[envelope->list_count++] =
		    (struct envelope_list){ choices, q->values, json_size(q->values) };
	}
	put_summary(json_put_object(envelope->json, "filter_value_discovery"), r, request);
}

static struct envelope_list *
largest_list(struct envelope *envelope)
{
	struct envelope_list *largest = NULL;

	for (size_t i = 0; i < envelope->list_count; i++) {
		struct envelope_list *list = &envelope->lists[i];

		if (json_count(list->values) > 0 &&
		    (largest == NULL || list->bytes >= largest->bytes))
			largest = list;
	}
	return largest;
}

static int64_t
reason_size(const struct json *choices)
{
	return (int64_t)(json_size(json_get(choices, "status")) +
	    json_size(json_get(choices, "reason")));
}

/* Returns the bytes saved, which are negative if the new reason outweighs the value. */
static int64_t
drop_last_value(struct envelope_list *list)
{
	size_t left = json_count(list->values) - 1;
	size_t saved = json_size(json_at(list->values, left)) + (left > 0);
	int64_t reason_before = reason_size(list->choices);

	json_truncate(list->values, left);
	list->bytes -= saved;
	put_reason(list->choices, REASON_RESPONSE_LIMIT);
	return (int64_t)saved + reason_before - reason_size(list->choices);
}

bool
envelope_shed(struct envelope *envelope, size_t bytes)
{
	for (int64_t excess = (int64_t)bytes; excess > 0;) {
		struct envelope_list *list = largest_list(envelope);

		if (list == NULL)
			return false;
		excess -= drop_last_value(list);
	}
	return true;
}
