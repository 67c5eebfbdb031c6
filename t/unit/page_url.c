#include <criterion/criterion.h>

#include "base/util.h"
#include "superset/model/page_url.h"

static void
put_part(struct buf *out, const char *label, struct str part)
{
	if (part.len > 0)
		buf_printf(out, " %s%.*s", label, STR_ARG(part));
}

static const char *
summary(struct arena *arena, const char *text)
{
	static const char *const kinds[] = { "text", "other", "dashboard", "chart", "dataset" };
	struct page_url url = page_url_read(arena, str_from(text));
	struct buf out = { .arena = arena };

	if (url.kind < PAGE_DASHBOARD)
		return kinds[url.kind];
	buf_puts(&out, kinds[url.kind]);
	put_part(&out, "", url.id);
	put_part(&out, "embedded=", url.embedded_uuid);
	put_part(&out, url.is_short_link ? "short=" : "link=", url.permalink_key);
	put_part(&out, "key=", url.state_key);
	put_part(&out, "", json_count(url.params) > 0 ? json_text(arena, url.params) : STR_NONE);
	put_part(&out, "unread=", str_from(url.unread));
	return buf_str(&out).ptr;
}

Test(page_url, names_its_object_and_state)
{
	static const char *const rows[][2] = {
		{ "sales", "text" },
		{ "", "text" },
		{ "Sales/dashboard/1", "text" },
		{ "Profit / loss", "text" },
		{ "/dev/null", "text" },
		{ "https://a.example/superset/dashboard/12/", "dashboard 12" },
		{ " HTTP://a.example/bi/x/dashboard/sales#TAB-1?a=b\r\n", "dashboard sales" },
		{ "a.example:8088/superset/dashboard/s%C3%A3o+1/", "dashboard são+1" },
		{ "/superset/dashboard/list/", "dashboard list" },
		{ "/superset/dashboard/explore/", "dashboard explore" },
		{ "/dashboard/3/embedded", "dashboard 3" },
		{ "/embedded/0a-1b?uiConfig=3&expand_filters=0", "dashboard embedded=0a-1b" },
		{ "/superset/dashboard/p/Ab1/?standalone=1", "dashboard short=Ab1" },
		{ "/dashboard/1?permalink_key=Ab1&native_filters_key=k", "dashboard 1 link=Ab1" },
		{ "/dashboard/1/?native_filters_key=k-_1&edit=true", "dashboard 1 key=k-_1" },
		{ "/dashboard/1/?a=x+y%26&a=z&b=&c", "dashboard 1 {\"a\":\"x y&\",\"b\":\"\"}" },
		{ "/dashboard/1/?native_filters=(a:(b:1))", "dashboard 1 unread=native_filters" },
		{ "/dashboard/1/?native_filters=()&native_filters_key=", "dashboard 1" },
		{ "/dashboard/1/?preselect_filters={\"1\":2}",
		    "dashboard 1 unread=preselect_filters" },
		{ "/dashboard/1/?a=%00", "other" },
		{ "/dashboard/%FF/", "other" },
		{ "/dashboard/list/", "other" },
		{ "https://a.example", "other" },
		{ "https://a.example/sqllab/?next=/dashboard/1/", "other" },
		{ "/explore/?slice_id=7&save_action=overwrite", "chart 7" },
		{ "/superset/slice/7/", "chart 7" },
		{ "/superset/explore/?form_data=%7B%22slice_id%22%3A%207%7D", "chart 7" },
		{ "/explore/?form_data={\"slice_id\":7,\"row_limit\":1}",
		    "chart 7 unread=form_data" },
		{ "/explore/?form_data_key=k&dashboard_page_id=p&slice_id=7", "chart 7 key=k" },
		{ "/explore/?dashboard_page_id=p&slice_id=7", "chart 7 unread=dashboard_page_id" },
		{ "/explore/?slice_id=7&city=Rome", "chart 7 {\"city\":\"Rome\"}" },
		{ "/explore/?form_data_key=k&slice_id=0", "chart key=k" },
		{ "/superset/explore/p/Ab1/", "chart short=Ab1" },
		{ "None/superset/explore/p/Ab1/", "chart short=Ab1" },
		{ "/explore/?permalink_key=Ab1&datasource_id=2", "chart link=Ab1" },
		{ "/explore/?slice_id=x", "other" },
		{ "/explore/", "other" },
		{ "/explore/?datasource_type=table&datasource_id=2", "dataset 2" },
		{ "/explore/?form_data_key=k&datasource_id=2", "dataset 2 key=k" },
		{ "/explore/?datasource=2__table", "dataset 2" },
		{ "/explore/?datasource_type=query&datasource_id=2", "other" },
		{ "/superset/explore/table/2/", "dataset 2" },
		{ "/superset/explore/table/2/?slice_id=7", "chart 7" },
		{ "/tablemodelview/edit/2", "dataset 2" },
		{ "/dataset/2", "dataset 2" },
		{ "https://a.example/dataset/add/", "other" },
	};
	struct arena *arena = arena_new();

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_str_eq(summary(arena, rows[i][0]), rows[i][1], "%s", rows[i][0]);
	arena_free(arena);
}

Test(page_url, is_at_a_site_by_its_host_and_port)
{
	static const struct {
		const char *text, *base;
		bool is_at;
	} rows[] = {
		{ "/dashboard/1", "https://a.example", true },
		{ "http://A.example:80/dashboard/1", "https://a.example/bi", true },
		{ "a.example/dashboard/1", "https://a.example:443", true },
		{ "localhost:8088/dashboard/1", "http://127.0.0.1:8088", true },
		{ "localhost:8089/dashboard/1", "http://localhost:8088", false },
		{ "//b.example/dashboard/1", "https://a.example", false },
		{ "https://a.example.org/dashboard/1", "https://a.example", false },
		{ "https://a.example@b.example/dashboard/1", "https://a.example", false },
	};
	struct arena *arena = arena_new();

	for (size_t i = 0; i < nitems(rows); i++) {
		struct page_url url = page_url_read(arena, str_from(rows[i].text));

		cr_expect_eq(url.kind, PAGE_DASHBOARD, "%s", rows[i].text);
		cr_expect_eq(page_url_is_at(&url, str_from(rows[i].base)), rows[i].is_at, "%s",
		    rows[i].text);
	}
	arena_free(arena);
}
