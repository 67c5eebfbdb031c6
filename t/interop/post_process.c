/* For each line {steps, names, times, rows}, print the processed table or why there is none. */
#include <stdio.h>
#include <stdlib.h>

#include "query/post/steps.h"

static struct cell_table
table_of(struct arena *arena, const struct json *input)
{
	const struct json *names = json_get(input, "names"), *rows = json_get(input, "rows");
	size_t width = json_count(names), height = json_count(rows);
	struct cell_column *columns = arena_array(arena, width, sizeof(*columns));
	struct cell *cells = arena_array(arena, width * height, sizeof(*cells));

	JSON_FOREACH (name, names) {
		bool is_time = json_lists(json_get(input, "times"), json_str(name->value));

		columns[name->index].name = json_str(name->value);
		JSON_FOREACH (row, rows) {
			const struct json *value = json_at(row->value, name->index);
			struct cell *cell = &cells[row->index * width + name->index];

			cell->text = json_scalar_text(value);
			if (json_is(value, JSON_STRING))
				cell->kind = CELL_TEXT;
			else if (json_is(value, JSON_BOOL))
				*cell = (struct cell){ CELL_BOOLEAN, .truth = json_is_true(value) };
			else if (json_is(value, JSON_NUMBER))
				cell->kind = is_time ? CELL_TIME : CELL_NUMBER;
		}
	}
	return (struct cell_table){ columns, cells, width, height, false };
}

int
main(void)
{
	char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, stdin) > 0) {
		struct arena *arena = arena_new();
		const struct json *input = json_read_object(arena, str_from(line));
		struct cell_table table = table_of(arena, input);
		struct post_steps steps;
		const char *reason = post_read(arena, json_get(input, "steps"), true, &steps) ?
		    post_apply(arena, &steps, &table) :
		    "the steps are not reproduced";
		const struct json *output = reason != NULL ?
		    json_string(arena, str_from(reason)) :
		    cell_table_json(arena, &table, table.height);

		printf("%.*s\n", STR_ARG(json_text(arena, output)));
		arena_free(arena);
	}
	free(line);
	return EXIT_SUCCESS;
}
