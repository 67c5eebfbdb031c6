#include <inttypes.h>
#include <stdio.h>

#include "superset/access/guest.h"

/* Superset compares IDs as text, so 7 and "7" are one. */
static bool
names_id(const struct json *value, int64_t id)
{
	char text[24];

	snprintf(text, sizeof(text), "%" PRId64, id);
	return str_is(json_scalar_text(value), text);
}

bool
guest_holds_dashboard(const struct json *claims, int64_t id, struct str embedded_uuid)
{
	JSON_FOREACH (resource, json_get(claims, "resources")) {
		const struct json *held = json_get(resource->value, "id");

		if (json_has_text(resource->value, "type", "dashboard") &&
		    (names_id(held, id) ||
			(embedded_uuid.len > 0 && str_eq(json_str(held), embedded_uuid))))
			return true;
	}
	return false;
}

/* A malformed list allows nothing. */
bool
guest_may_read(const struct json *claims, int64_t dataset_id)
{
	const struct json *listed = json_get(claims, "datasets");
	bool found = false;
	int64_t id;

	if (json_is_nothing(listed))
		return true;
	JSON_FOREACH (item, listed) {
		if (!json_to_int(item->value, &id))
			return false;
		found |= id == dataset_id;
	}
	return found && json_is(listed, JSON_ARRAY);
}

int64_t
guest_rule_dataset(const struct json *rule)
{
	int64_t id = 0;

	json_to_int_or_text(json_get(rule, "dataset"), &id);
	return id;
}

bool
guest_has_unscoped_rule(const struct json *claims)
{
	JSON_FOREACH (rule, json_get(claims, "rls_rules"))
		if (guest_rule_dataset(rule->value) == 0)
			return true;
	return false;
}
