#include <stdio.h>

#include "superset/store/user.h"

void
user_take(struct user *user, struct pg_rows *row)
{
	user->id = pg_take_str(row);
	user->username = pg_take_str(row);
	user->email = pg_take_str(row);
	user->role_ids = pg_take_str(row);
	user->editor_ids = pg_take_str(row);
	user->ruled_ids = pg_take_str(row);
	user->is_admin = pg_take_bool(row);
	user->permissions = pg_take_str(row);
	user->role_names = pg_take_str(row);
	user->has_all_data = pg_take_bool(row);
}

bool
user_can(const struct user *user, const char *method, const char *class_name)
{
	struct str rest = user->permissions, before;
	char wanted[128];

	snprintf(wanted, sizeof(wanted), "can_%s on %s", method, class_name);
	while (str_cut(rest, wanted, &before, &rest))
		if ((before.len == 0 ? before.ptr == user->permissions.ptr :
				       str_ends(before, ",")) &&
		    (rest.len == 0 || rest.ptr[0] == ','))
			return true;
	return false;
}

bool
user_lists_by_grants(const struct user *user)
{
	return user->guest == NULL || user->release->traits.subjects;
}

bool
user_is_restricted(const struct user *user)
{
	return user->guest != NULL ||
	    !(user_can(user, "get_drill_info", "Dataset") ||
		user_can(user, "get_or_create_dataset", "Dataset") ||
		user_can(user, "write", "Dataset"));
}

bool
user_has_fab_role(struct arena *arena, const struct user *user)
{
	const char *const *role = user->options->fab_roles;
	const struct json *held = role != NULL ? json_read(arena, user->role_names, NULL) : NULL;

	for (; role != NULL && *role != NULL; role++)
		if (json_lists(held, str_from(*role)))
			return true;
	return false;
}
