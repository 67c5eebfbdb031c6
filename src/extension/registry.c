#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "extension/registration.h"
#include "mcp/server/uri_template.h"

struct registry_entry {
	TAILQ_ENTRY(registry_entry) link;
	struct arena *arena; /* holds the entry */
	struct extension *extension;
	struct registration *registrations;
	size_t registration_count;
	struct json *description;
};

struct extension_registry {
	struct extension_registry_options options;
	TAILQ_HEAD(, registry_entry) entries;
};

static const char *const kind_names[] = { "tool", "prompt", "resource" };
static const char *const list_names[] = { "tools", "prompts", "resources" };

struct extension_registry *
extension_registry_new(const struct extension_registry_options *options)
{
	struct extension_registry *registry = xcalloc(1, sizeof(*registry));

	registry->options = *options;
	TAILQ_INIT(&registry->entries);
	return registry;
}

static void
remove_entry(struct extension_registry *registry, struct registry_entry *entry)
{
	TAILQ_REMOVE(&registry->entries, entry, link);
	for (size_t i = 0; i < entry->registration_count; i++)
		registration_remove(&entry->registrations[i]);
	extension_release(entry->extension);
	arena_free(entry->arena);
}

void
extension_registry_remove_all(struct extension_registry *registry, const char *name_start)
{
	for (struct registry_entry *entry = TAILQ_FIRST(&registry->entries), *next; entry != NULL;
	     entry = next) {
		next = TAILQ_NEXT(entry, link);
		if (str_starts(str_from(entry->extension->name), name_start))
			remove_entry(registry, entry);
	}
}

void
extension_registry_free(struct extension_registry *registry)
{
	extension_registry_remove_all(registry, "");
	free(registry);
}

void
extension_registry_remove(struct extension_registry *registry, const char *extension_name)
{
	struct registry_entry *entry;

	TAILQ_FOREACH (entry, &registry->entries, link)
		if (strcmp(entry->extension->name, extension_name) == 0)
			break;
	if (entry != NULL)
		remove_entry(registry, entry);
}

static struct registration
name_item(struct arena *arena, const struct extension_registry_options *options,
    const struct extension_item *item)
{
	struct str prefix = str_from(item->extension->prefix),
		   own = json_get_str(item->listing, "name");
	const char *dotted = arena_printf(
	    arena, "%.*s%s%.*s", STR_ARG(prefix), prefix.len > 0 ? "." : "", STR_ARG(own));
	char *plain = arena_strdup(arena, dotted);
	bool lists_dots = options->lists_dots || item->kind == EXTENSION_RESOURCE;

	for (char *dot = plain; (dot = strchr(dot, '.')) != NULL;)
		*dot = '_';
	return (struct registration){ .item = item,
		.server = options->server,
		.authorizer = options->authorizer,
		.name = lists_dots ? dotted : plain,
		.alias = lists_dots ? plain : dotted,
		.is_unlisted = !options->lists_tools,
		.max_bytes = options->max_bytes };
}

static bool
is_wanted(const struct extension_registry_options *options, const struct registration *registration)
{
	return registration->item->kind != EXTENSION_TOOL ||
	    (str_index(str_from(registration->name), options->disabled) < 0 &&
		str_index(str_from(registration->alias), options->disabled) < 0 &&
		(!options->read_only || extension_item_is_read_only(registration->item)));
}

/* The errors that can be found without trying to add the item to a server. */
static const char *
check_item(
    const struct extension_registry_options *options, const struct registration *registration)
{
	const struct extension_item *item = registration->item;
	struct str own = json_get_str(item->listing, "name");

	if (own.len == 0 || str_has_nul(own))
		return "it has no name";
	if (item->kind == EXTENSION_RESOURCE)
		return mcp_uri_template_is_valid(str_from(registration_uri(item))) ?
		    NULL :
		    "it has no URI, or a template with other variables than {name} and {+name}";
	if (item->kind == EXTENSION_PROMPT)
		return NULL;
	if (mcp_server_has_tool(registration->server, str_from(registration->name)) ||
	    mcp_server_has_tool(registration->server, str_from(registration->alias)) ||
	    (options->is_reserved != NULL &&
		(options->is_reserved(str_from(registration->name)) ||
		    options->is_reserved(str_from(registration->alias)))))
		return "its name is taken";
	return NULL;
}

static bool
add_registration(struct registry_entry *entry, struct registration registration)
{
	if (!registration_add(&registration))
		return false;
	*ARENA_PUSH(entry->arena, entry->registrations, entry->registration_count) = registration;
	return true;
}

/* Returns NULL, or why the item is refused. */
static const char *
register_item(const struct extension_registry_options *options, struct registry_entry *entry,
    struct registration registration)
{
	static const char *const refusals[] = {
		[EXTENSION_TOOL] =
		    "its name is not 1 to 128 of A-Z a-z 0-9 _ . -, or its input schema is not an object's",
		[EXTENSION_PROMPT] = "its name is taken",
		[EXTENSION_RESOURCE] = "its URI is taken",
	};
	const struct extension_item *item = registration.item;
	const char *error = check_item(options, &registration);

	if (error != NULL)
		return error;
	if (!add_registration(entry, registration))
		return refusals[item->kind];
	registration.server = options->public_server;
	registration.authorizer = NULL;
	registration.is_unlisted = false;
	if (item->is_public && item->class_name == NULL && registration.server != NULL)
		add_registration(entry, registration);
	return NULL;
}

static void
register_items(struct extension_registry *registry, struct registry_entry *entry)
{
	const struct extension *extension = entry->extension;
	struct arena *arena = entry->arena;
	struct json *lists[nitems(list_names)], *refused, *unwanted;

	for (size_t i = 0; i < nitems(lists); i++)
		lists[i] = json_put_array(entry->description, list_names[i]);
	refused = json_put_array(entry->description, "refused");
	unwanted = json_put_array(entry->description, "off");
	for (size_t i = 0; i < extension->count; i++) {
		const struct extension_item *item = &extension->items[i];
		struct registration registration = name_item(arena, &registry->options, item);
		const struct json *name = json_string(arena, str_from(registration.name));
		const char *error;

		if (!is_wanted(&registry->options, &registration)) {
			json_push(unwanted, name);
		} else if ((error = register_item(&registry->options, entry, registration)) ==
		    NULL) {
			json_push(lists[item->kind], name);
		} else {
			error = arena_printf(arena, "the %s %s is refused: %s",
			    kind_names[item->kind], json_text(arena, name).ptr, error);
			json_push_cstr(refused, error);
			log_error("%s: %s", extension->name, error);
		}
	}
}

void
extension_registry_put(struct extension_registry *registry, struct extension *extension)
{
	struct registry_entry *entry = ARENA_NEW_OWNER(struct registry_entry);

	extension_registry_remove(registry, extension->name);
	entry->extension = extension;
	entry->description = json_new_object(entry->arena);
	json_put_cstr(entry->description, "name", extension->name);
	json_put_cstr(entry->description, "error", extension->error);
	TAILQ_INSERT_TAIL(&registry->entries, entry, link);
	if (extension->error != NULL)
		log_error("%s: %s", extension->name, extension->error);
	register_items(registry, entry);
}

/* Registering an extension again moves it from the head of the list to the tail. */
void
extension_registry_reconfigure(
    struct extension_registry *registry, const struct extension_registry_options *options)
{
	const struct registry_entry *entry;
	size_t count = 0;

	registry->options = *options;
	TAILQ_FOREACH (entry, &registry->entries, link)
		count++;
	while (count-- > 0) {
		struct extension *extension = TAILQ_FIRST(&registry->entries)->extension;

		extension->holders++;
		extension_registry_put(registry, extension);
	}
}

const struct json *
extension_registry_describe(const struct extension_registry *registry, struct arena *arena)
{
	struct json *all = json_new_array(arena);
	const struct registry_entry *entry;

	TAILQ_FOREACH (entry, &registry->entries, link)
		json_push(all, entry->description);
	return all;
}
