#include <string.h>

#include "chart/settings.h"

const struct arg chart_config_outline[] = {
	{ "chart_type", ARG_STRING, ARG_REQUIRED, .choices = chart_type_names },
	{ NULL },
};

const struct json *
chart_config_normalize(struct arena *arena, const struct json *sent)
{
	const struct chart_synonym *synonym;
	const struct chart_type *type;
	struct str word;
	struct json *config;

	if (json_is(sent, JSON_STRING))
		sent = json_read(arena, json_str(sent), NULL);
	if (!json_is(sent, JSON_OBJECT))
		return sent;
	config = json_copy(arena, sent);
	json_remove(config, "sanitization_warnings");
	json_rename(config, "viz_type", "chart_type", json_given);
	word = json_get_str(config, "chart_type");
	if ((type = chart_type_find(word)) == NULL)
		return config;
	json_put_cstr(config, "chart_type", type->name);
	if ((synonym = chart_type_synonym(type, word)) != NULL &&
	    json_given(config, synonym->setting) == NULL)
		json_put(config, synonym->setting, json_literal(arena, synonym->value_json));
	if (type->normalize != NULL)
		type->normalize(config);
	return config;
}

static struct arg *
copy_settings(struct arg *field, const struct chart_setting *setting, bool is_partial)
{
	for (; setting->arg.name != NULL; setting++) {
		if (strchr(setting->arg.name, '.') != NULL)
			continue;
		*field = setting->arg;
		if (is_partial)
			field->flags = (field->flags & ~(unsigned)ARG_REQUIRED) | ARG_NULLABLE;
		field++;
	}
	return field;
}

/* A table is made from the settings on first use, and kept for the life of the process. */
const struct arg *
chart_config_arg(const struct chart_type *type, bool is_partial)
{
	static struct config_table {
		const char *name[2];
		struct arg root, *fields;
	} tables[CHART_TYPE_COUNT][2];
	struct config_table *table =
	    &tables[str_index(str_from(type->name), chart_type_names)][is_partial];
	size_t count = 2; /* chart_type, and the end */

	if (table->fields != NULL)
		return &table->root;
	for (const struct chart_setting *s = type->settings; s->arg.name != NULL; s++)
		count++;
	for (const struct chart_setting *s = chart_common_settings; s->arg.name != NULL; s++)
		count++;
	table->name[0] = type->name;
	table->fields = xcalloc(count, sizeof(*table->fields));
	table->fields[0] = chart_config_outline[0];
	table->fields[0].choices = table->name;
	copy_settings(copy_settings(table->fields + 1, type->settings, is_partial),
	    chart_common_settings, is_partial);
	table->root = (struct arg){ "config", ARG_OBJECT, .fields = table->fields };
	return &table->root;
}

static const struct arg *
choose_variant(const struct json *sent, bool is_partial, const char **reason)
{
	const struct chart_type *type = chart_type_find(json_get_str(sent, "chart_type"));

	*reason = json_given(sent, "chart_type") != NULL ? "Invalid variant" : "Variant required";
	return type != NULL ? chart_config_arg(type, is_partial) : NULL;
}

const struct arg *
chart_config_variant(const struct json *sent, const char **reason)
{
	return choose_variant(sent, false, reason);
}

const struct arg *
chart_config_partial_variant(const struct json *sent, const char **reason)
{
	return choose_variant(sent, true, reason);
}

const struct json *
chart_config_clean(const struct arg *arg, const struct json *value, struct json *warnings)
{
	struct json *clean;

	if (json_is(value, JSON_STRING) && arg->check_text != NULL)
		return json_string(
		    json_arena(warnings), display_text_take(warnings, arg->name, json_str(value)));
	if (json_is(value, JSON_ARRAY) && arg->item != NULL) {
		clean = json_new_array(json_arena(warnings));
		JSON_FOREACH (item, value)
			json_push(clean, chart_config_clean(arg->item, item->value, warnings));
		return clean;
	}
	if (!json_is(value, JSON_OBJECT) || arg->fields == NULL)
		return value;
	clean = json_new_object(json_arena(warnings));
	for (const struct arg *field = arg->fields; field->name != NULL; field++)
		if (json_get(value, field->name) != NULL)
			json_put(clean, field->name,
			    chart_config_clean(field, json_get(value, field->name), warnings));
	return clean;
}
