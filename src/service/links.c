#include <inttypes.h>

#include "base/buf.h"
#include "base/url.h"
#include "service/links.h"

const char *
link_base(const struct user *user)
{
	return user->options->public_url != NULL ? user->options->public_url : "";
}

const char *
link_to_dashboard(struct arena *arena, const struct user *user, const struct dashboard *d)
{
	struct str name = d->slug.len > 0 ? d->slug : json_scalar_text(json_int(arena, d->id));
	const char *encoded = url_encode(arena, name);

	return arena_printf(
	    arena, "%s%s%s/", link_base(user), user->release->dashboard_path, encoded);
}

const char *
link_to_permalink(struct arena *arena, const struct user *user, struct str key)
{
	return arena_printf(
	    arena, "%s%sp/%.*s/", link_base(user), user->release->dashboard_path, STR_ARG(key));
}

const char *
link_to_dataset(struct arena *arena, const struct user *user, int64_t id)
{
	return arena_printf(
	    arena, "%s/explore/?datasource_type=table&datasource_id=%" PRId64, link_base(user), id);
}

const char *
link_to_chart(struct arena *arena, const struct user *user, int64_t id)
{
	return arena_printf(arena, "%s/explore/?slice_id=%" PRId64, link_base(user), id);
}

const char *
link_to_explore_permalink(struct arena *arena, const struct user *user, struct str key)
{
	return arena_printf(arena, "%s%s/explore/p/%.*s/", link_base(user),
	    user->release->traits.subjects ? "" : "/superset", STR_ARG(key));
}

const char *
link_to_explore_state(struct arena *arena, const struct user *user, struct str form_data_key,
    int64_t chart_id, int64_t dataset_id)
{
	return arena_printf(arena, "%s/explore/?form_data_key=%.*s&%s=%" PRId64, link_base(user),
	    STR_ARG(form_data_key),
	    chart_id != 0 ? "slice_id" : "datasource_type=table&datasource_id",
	    chart_id != 0 ? chart_id : dataset_id);
}

const char *
link_to_saved_query(struct arena *arena, const struct user *user, int64_t id)
{
	return arena_printf(arena, "%s/sqllab?savedQueryId=%" PRId64, link_base(user), id);
}

static void
add_parameter(struct buf *link, const char *name, struct str value)
{
	if (value.len > 0)
		buf_printf(link, "&%s=%s", name, url_encode(link->arena, value));
}

const char *
link_to_sql_lab(struct arena *arena, const struct user *user, const struct sql_lab_tab *tab)
{
	struct buf link = { .arena = arena };

	buf_printf(&link, "%s/sqllab?dbid=%" PRId64, link_base(user), tab->database_id);
	add_parameter(&link, "catalog", tab->catalog);
	add_parameter(&link, "schema", tab->schema);
	add_parameter(&link, "name", tab->title);
	add_parameter(&link, "sql", tab->sql);
	return buf_str(&link).ptr;
}
