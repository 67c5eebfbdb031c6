#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/config_value.h"
#include "extension/prompt_file.h"
#include "extension/prompt_files.h"

#define FILE_MAX_BYTES 262144
#define ENDING ".md"

/* Editors leave hidden files beside the one that is open. */
static int
is_prompt(const struct dirent *entry)
{
	struct str name = str_from(entry->d_name);

	return name.len > strlen(ENDING) && name.ptr[0] != '.' &&
	    str_is_nocase(str_slice(name, name.len - strlen(ENDING), name.len), ENDING);
}

static struct extension *
read_file(const char *folder, struct str file_name)
{
	struct extension *extension = extension_new("prompt", file_name);
	const char *path = arena_printf(extension->arena, "%s/%.*s", folder, STR_ARG(file_name));
	const char *error = "is not a file";
	struct stat file;
	struct str text;

	if ((stat(path, &file) == 0 && !S_ISREG(file.st_mode)) ||
	    (error = config_load_file(extension->arena, path, FILE_MAX_BYTES, &text)) != NULL)
		extension->error = arena_printf(extension->arena, "it %s", error);
	else
		prompt_file_read(
		    extension, str_slice(file_name, 0, file_name.len - strlen(ENDING)), text);
	return extension;
}

void
prompt_files_fini(struct prompt_files *files)
{
	JSON_FOREACH (name, files->registered)
		extension_registry_remove(files->registry, json_scalar_text(name->value).ptr);
	if (files->registered != NULL)
		arena_free(json_arena(files->registered));
	files->registered = NULL;
}

const char *
prompt_files_load(struct prompt_files *files, struct arena *arena)
{
	struct dirent **entries;
	int count = scandir(files->folder, &entries, is_prompt, alphasort);
	struct arena *own;

	if (count < 0)
		return arena_printf(arena, "%s cannot be read: %s", files->folder, strerror(errno));
	prompt_files_fini(files);
	files->registered = json_new_array(own = arena_new());
	for (int i = 0; i < count; i++) {
		struct extension *extension =
		    read_file(files->folder, str_from(entries[i]->d_name));

		json_push(
		    files->registered, json_string(own, arena_str(own, str_from(extension->name))));
		extension_registry_put(files->registry, extension);
		free(entries[i]);
	}
	free(entries);
	return NULL;
}
