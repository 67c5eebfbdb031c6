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
#define KIND "prompt"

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
	struct extension *extension = extension_new(KIND, file_name);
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

const char *
prompt_files_load(struct extension_registry *registry, struct arena *arena, const char *folder)
{
	struct dirent **entries = NULL;
	int count = folder != NULL ? scandir(folder, &entries, is_prompt, alphasort) : 0;

	if (count < 0)
		return arena_printf(arena, "%s cannot be read: %s", folder, strerror(errno));
	extension_registry_remove_all(registry, KIND " ");
	for (int i = 0; i < count; i++) {
		extension_registry_put(registry, read_file(folder, str_from(entries[i]->d_name)));
		free(entries[i]);
	}
	free(entries);
	return NULL;
}
