#include "filter/predicates.h"
#include "engine/engine.h"
#include "filter/scalar.h"

/* The values of a range filter's enableSingleValue. */
enum {
	ONLY_MINIMUM,
	ONLY_EXACT,
	ONLY_MAXIMUM
};

static bool
has_side(const struct json *range, size_t side)
{
	return json_is(json_at(range, side), JSON_NUMBER);
}

/* Negative for a range that is open on either side. */
static int
order_of(struct arena *arena, const struct json *range)
{
	if (!has_side(range, 0) || !has_side(range, 1))
		return -1;
	return json_number_cmp(arena, json_at(range, 0), json_at(range, 1));
}

bool
range_is_valid(struct arena *arena, const struct json *range)
{
	return json_is(range, JSON_ARRAY) && json_count(range) == 2 &&
	    json_is_nothing_or(json_at(range, 0), JSON_NUMBER) &&
	    json_is_nothing_or(json_at(range, 1), JSON_NUMBER) && order_of(arena, range) <= 0;
}

bool
range_is_open(const struct json *range)
{
	return !has_side(range, 0) && !has_side(range, 1);
}

bool
range_suits(struct arena *arena, const struct filter *filter, const struct json *range)
{
	int64_t single = json_int_or(filter_control(filter, "enableSingleValue"), -1);

	return !(single == ONLY_MINIMUM && has_side(range, 1)) &&
	    !(single == ONLY_MAXIMUM && has_side(range, 0)) &&
	    !(single == ONLY_EXACT && order_of(arena, range) != 0);
}

void
range_add_predicates(struct predicates *list, const struct filter *filter, const struct json *range)
{
	bool is_point = order_of(list->arena, range) == 0;

	if (has_side(range, 0))
		predicates_add(list,
		    (struct predicate){ filter->column, is_point ? OP_EQUAL : OP_AT_LEAST,
			.value = scalar_normal(list->arena, json_at(range, 0)) });
	if (has_side(range, 1) && !is_point)
		predicates_add(list,
		    (struct predicate){ filter->column, OP_AT_MOST,
			.value = scalar_normal(list->arena, json_at(range, 1)) });
}

bool
dataset_offers_grain(const struct dataset *dataset, struct str grain)
{
	const struct dialect *dialect = dialect_of(&dataset->database);

	return dialect == NULL || str_index(grain, dialect->time_grains) >= 0 ||
	    (dataset->has_more_grains && dialect->more_time_grains != NULL &&
		str_index(grain, dialect->more_time_grains) >= 0);
}

bool
grain_is_offered(const struct filter *filter, const struct dataset *dataset, struct str grain)
{
	const struct json *own = json_get(filter->saved, "time_grains");

	return dataset_offers_grain(dataset, grain) &&
	    (json_count(own) == 0 || json_lists(own, grain));
}
