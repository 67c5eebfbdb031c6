#include "query/post/steps.h"
#include "base/yield.h"
#include "query/post/operation.h"

#define STEPS_MAX 10

static const struct operation *const operations[] = { &post_boxplot, &post_compare,
	&post_contribution, &post_cum, &post_flatten, &post_histogram, &post_pivot, &post_rank,
	&post_rename, &post_resample, &post_rolling, &post_sort };

static const struct operation *
operation_of(const struct json *step)
{
	for (size_t i = 0; i < nitems(operations); i++)
		if (json_has_text(step, "operation", operations[i]->name))
			return operations[i];
	return NULL;
}

static bool
accepts(const struct operation *operation, const struct json *options)
{
	if (options != NULL && !json_is(options, JSON_OBJECT))
		return false;
	JSON_FOREACH (option, options)
		if (str_index(option->key, operation->keys) < 0)
			return false;
	return operation->accepts == NULL || operation->accepts(options);
}

bool
post_read(struct arena *arena, const struct json *all, bool is_release_4_1, struct post_steps *out)
{
	struct json *list = json_new_array(arena);
	enum operation_input input = INPUT_FLAT;

	*out = (struct post_steps){ list, is_release_4_1 };
	JSON_FOREACH (step, all) {
		const struct operation *operation = operation_of(step->value);

		if (json_is_nothing(step->value))
			continue;
		if (operation == NULL || !(is_release_4_1 || operation->suits_any_release) ||
		    (operation->input != INPUT_ANY && operation->input != input) ||
		    !accepts(operation, json_get(step->value, "options")))
			return false;
		if (operation == &post_pivot || operation == &post_flatten)
			input = operation == &post_pivot ? INPUT_PIVOTED : INPUT_FLAT;
		json_push(list, step->value);
	}
	return json_is_nothing_or(all, JSON_ARRAY) && input == INPUT_FLAT &&
	    json_count(list) <= STEPS_MAX;
}

static void
read_table(struct frame *frame, const struct cell_table *table)
{
	frame->height = table->height;
	for (size_t c = 0; c < table->width; c++) {
		struct cell *cells = arena_array(frame->arena, table->height, sizeof(*cells));

		yield_point();
		for (size_t i = 0; i < table->height; i++)
			cells[i] = cell_table_row(table, i)[c];
		*ARENA_PUSH(frame->arena, frame->columns, frame->width) =
		    (struct frame_column){ table->columns[c].name, STR_NONE, table->columns[c].type,
			    cells };
	}
}

static const char *
write_table(const struct frame *frame, struct cell_table *table)
{
	struct cell_column *columns = arena_array(frame->arena, frame->width, sizeof(*columns));
	struct cell *cells =
	    arena_array(frame->arena, frame->width * frame->height, sizeof(*cells));
	struct json *names = json_new_object(frame->arena);

	for (size_t c = 0; c < frame->width; c++) {
		yield_point();
		columns[c] = (struct cell_column){ frame->columns[c].name, frame->columns[c].type };
		json_set(names, columns[c].name, NULL);
		for (size_t i = 0; i < frame->height; i++)
			cells[i * frame->width + c] = frame->columns[c].cells[i];
	}
	if (json_count(names) != frame->width)
		return "post-processing gives two columns one name";
	*table = (struct cell_table){ columns, cells, frame->width, frame->height,
		frame->omits_null_axis };
	return NULL;
}

const char *
post_apply(struct arena *arena, const struct post_steps *steps, struct cell_table *table)
{
	struct frame frame = { arena, .is_release_4_1 = steps->is_release_4_1 };
	bool omits_null_axis = false;

	if (json_count(steps->list) == 0 || table->height == 0)
		return NULL;
	read_table(&frame, table);
	JSON_FOREACH (step, steps->list) {
		const char *unsure =
		    operation_of(step->value)->apply(&frame, json_get(step->value, "options"));

		if (unsure != NULL)
			return unsure;
		if (frame.height == 0 || frame.width == 0)
			return "post-processing leaves nothing";
		omits_null_axis |= frame.omits_null_axis;
	}
	frame.omits_null_axis = omits_null_axis;
	return write_table(&frame, table);
}
