#include <inttypes.h>

#include "base/uuid.h"
#include "superset/model/catalog.h"
#include "superset/store/parameters.h"
#include "superset/store/statement_parts.h"
#include "superset/store/visible.h"

enum operator_id {
	EQ,
	NE,
	IN,
	NIN,
	IS_NULL,
	IS_NOT_NULL,
	GT,
	GTE,
	LT,
	LTE,
	SW,
	EW,
	LIKE,
	ILIKE,
	CT,
	OPERATOR_COUNT
};

/* Each type takes those up to some point in this order. */
const char *const catalog_operators[] = { "eq", "ne", "in", "nin", "is_null", "is_not_null", "gt",
	"gte", "lt", "lte", "sw", "ew", "like", "ilike", "ct", NULL };

/* The field stands between the first two parts, and the value between the last two. */
static const char *const operator_sql[OPERATOR_COUNT][3] = {
	[EQ] = { "(", ") = ", "" },
	[NE] = { "(", ") <> ", "" },
	[IN] = { "(", ") IN ", "" },
	[NIN] = { "(", ") NOT IN ", "" },
	[IS_NULL] = { "(", ") IS NULL", "" },
	[IS_NOT_NULL] = { "(", ") IS NOT NULL", "" },
	[GT] = { "(", ") > ", "" },
	[GTE] = { "(", ") >= ", "" },
	[LT] = { "(", ") < ", "" },
	[LTE] = { "(", ") <= ", "" },
	[SW] = { "starts_with(", ", ", ")" },
	[EW] = { "starts_with(reverse(", "), reverse(", "))" },
	[LIKE] = { "strpos(", ", ", ") > 0" },
	[ILIKE] = { "strpos(lower(", "), lower(", ")) > 0" },
	[CT] = { "strpos(lower(", "), lower(", ")) > 0" },
};

static const char *const casts[] = { [FIELD_TEXT] = "text",
	[FIELD_INTEGER] = "bigint",
	[FIELD_BOOLEAN] = "boolean",
	[FIELD_UUID] = "uuid" };

/* A statement in the making. */
struct catalog_sql {
	struct metadata *m;
	struct buf where;
	struct buf matches; /* tests of text: too slow to be tried on rows that are hidden anyway */
	const char **params;
	size_t count;
};

bool
catalog_has_operator(const struct model_field *field, struct str name)
{
	int found = str_index(name, catalog_operators), last = CT;

	if ((field->flags & FIELD_KEY) || field->type == FIELD_UUID)
		last = NIN;
	else if (field->in_values != NULL || field->type == FIELD_BOOLEAN)
		last = IS_NOT_NULL;
	else if (field->type == FIELD_INTEGER)
		last = LTE;
	return found >= 0 && found <= last;
}

/* As PostgreSQL reads it; NULL if it is not of the field's type. */
static const char *
spell_value(struct arena *arena, const struct model_field *field, const struct json *value)
{
	static const char *const truths[] = { "true", "false", "1", "0", NULL };
	struct str text;
	int64_t number;

	if (!json_is_scalar(value) || json_is_nothing(value) ||
	    ((field->flags & FIELD_KEY) && !json_is(value, JSON_NUMBER)))
		return NULL;
	text = json_plain_text(arena, value);
	if (field->type == FIELD_UUID)
		return uuid_spell(arena, text);
	if (str_has_nul(text) || (field->type == FIELD_INTEGER && !str_to_int(text, &number)) ||
	    (field->type == FIELD_BOOLEAN && str_index(text, truths) < 0))
		return NULL;
	return text.ptr;
}

/* A filter's value as a parameter; a JSON list where the operator takes several values. */
static const char *
spell_operand(
    struct arena *arena, const struct model_field *field, int op, const struct json *value)
{
	struct json *list = json_new_array(arena);
	const struct json *decoded;

	if (op != IN && op != NIN)
		return spell_value(arena, field, value);
	if (json_is(decoded = json_read(arena, json_str(value), NULL), JSON_ARRAY))
		value = decoded;
	if (!json_is(value, JSON_ARRAY)) {
		if (field->flags & FIELD_KEY)
			return NULL;
		value = JSON_ARRAY_OF(arena, value);
	}
	JSON_FOREACH (item, value) {
		const char *text = spell_value(arena, field, item->value);

		if (text == NULL)
			return NULL;
		json_push_cstr(list, text);
	}
	return json_text(arena, list).ptr;
}

bool
catalog_accepts(const struct model *model, const struct json *filter)
{
	const struct model_field *field =
	    model_find(model, json_get_str(filter, "col"), FIELD_FILTERS);
	const struct json *value = json_get(filter, "value");
	struct str name = json_get_str(filter, "opr");
	int op = str_index(name, catalog_operators);
	struct arena *scratch;
	bool suits;

	if (field == NULL || !catalog_has_operator(field, name) || json_is_nothing(value))
		return false;
	if (op == IS_NULL || op == IS_NOT_NULL)
		return true;
	scratch = arena_new();
	suits = spell_operand(scratch, field, op, value) != NULL;
	arena_free(scratch);
	return suits;
}

/* Returns its number. */
static size_t
add_param(struct catalog_sql *d, const char *value)
{
	*ARENA_PUSH(d->m->arena, d->params, d->count) = value;
	return d->count;
}

static const char *
operand(struct catalog_sql *d, const struct model_field *field, int op, const struct json *value)
{
	struct arena *arena = d->m->arena;
	size_t number;

	if (op == IS_NULL || op == IS_NOT_NULL)
		return "";
	number = add_param(d, spell_operand(arena, field, op, value));
	if (op == IN || op == NIN)
		return arena_printf(arena, "(SELECT json_array_elements_text($%zu::json)::%s)",
		    number, casts[field->type]);
	return arena_printf(arena, "$%zu::%s", number, casts[field->type]);
}

/* Of a field with several values, `ne' means that none is equal. */
static const char *
condition(struct catalog_sql *d, const struct model_field *field, int op, const struct json *value)
{
	static const int opposites[] = { [NE] = EQ, [NIN] = IN, [IS_NULL] = IS_NOT_NULL };
	bool none = field->in_values != NULL && (op == NE || op == NIN || op == IS_NULL);
	const char *const *parts = operator_sql[none ? opposites[op] : op];
	const char *test = arena_printf(d->m->arena, "%s%s%s%s%s", parts[0], field->sql, parts[1],
	    operand(d, field, op, value), parts[2]);

	if (field->in_values == NULL)
		return test;
	return arena_printf(d->m->arena, "%sEXISTS (SELECT FROM %s AND %s)", none ? "NOT " : "",
	    field->in_values, test);
}

static const struct model_field *
filtering(const struct model *model, const char *name)
{
	return model_find(model, str_from(name), FIELD_FILTERS);
}

static void
add_text(struct catalog_sql *d, const struct model *model, struct str text)
{
	const struct json *value = json_string(d->m->arena, text);
	const struct model_field *uuid = filtering(model, "uuid");

	if (uuid != NULL && uuid_spell(d->m->arena, text) != NULL) {
		buf_printf(&d->where, " AND %s", condition(d, uuid, EQ, value));
		return;
	}
	buf_puts(&d->matches, " AND (false");
	for (const struct model_field *field = model->fields; field->name != NULL; field++)
		if (field->flags & FIELD_SEARCHED)
			buf_printf(&d->matches, " OR %s", condition(d, field, ILIKE, value));
	buf_puts(&d->matches, ")");
}

/* A guest has made nothing. */
static void
add_mine(struct catalog_sql *d, const struct catalog_search *search)
{
	const struct json *me = json_string(d->m->arena, d->m->user.id);
	const char *created = NULL, *edited = NULL;

	if (search->created_by_me)
		created = condition(d, filtering(search->model, "created_by_fk"), EQ, me);
	if (search->edited_by_me)
		edited = condition(d, filtering(search->model, "editor"), EQ, me);
	if (search->created_by_me && search->edited_by_me)
		buf_printf(&d->where, " AND (%s OR %s)", created, edited);
	else /* only a bare EXISTS becomes a join */
		buf_printf(&d->where, " AND %s", search->created_by_me ? created : edited);
}

static void
add_trash(struct catalog_sql *d, const struct model *model, enum trash trash)
{
	const struct user *user = &d->m->user;
	const char *restores = user->is_admin ? "true" : model->is_edited;

	if (trash == TRASH_HIDDEN || !user_can(user, "write", model->class_name))
		restores = "false";
	if (trash == TRASH_ONLY)
		buf_printf(&d->where, " AND NOT %s AND %s", model->live, restores);
	else
		buf_printf(&d->where, " AND (%s OR %s)", model->live, restores);
}

static void
add_filter(struct catalog_sql *d, const struct model *model, const struct json *filter)
{
	int op = str_index(json_get_str(filter, "opr"), catalog_operators);

	buf_printf(op >= SW ? &d->matches : &d->where, " AND %s",
	    condition(d, model_find(model, json_get_str(filter, "col"), FIELD_FILTERS), op,
		json_get(filter, "value")));
}

static void
add_conditions(struct catalog_sql *d, const struct catalog_search *search)
{
	const struct model *model = search->model;
	bool is_visible = model->visible == NULL ||
	    (model->is_listed_for_editors && search->edited_by_me && !search->created_by_me);

	buf_puts(&d->where, is_visible ? "true" : model->visible(d->m));
	buf_puts(&d->matches, "true");
	add_trash(d, model, search->trash);
	if (search->text.len > 0)
		add_text(d, model, search->text);
	if (search->title_field != NULL)
		buf_printf(&d->matches, " AND lower(%s) = lower($%zu::text)",
		    search->title_field->sql, add_param(d, arena_cstr(d->m->arena, search->title)));
	if (search->created_by_me || search->edited_by_me)
		add_mine(d, search);
	if (json_is(search->certified, JSON_BOOL))
		buf_printf(&d->where, " AND (%s) IS %sTRUE", model->is_certified,
		    json_is_true(search->certified) ? "" : "NOT ");
	JSON_FOREACH (filter, search->filters)
		add_filter(d, model, filter->value);
}

static const char *
id_of(const struct model *model)
{
	return model_find(model, STR("id"), FIELD_SHOWN)->sql;
}

bool
catalog_find(struct metadata *m, const struct catalog_search *search, struct catalog_page *page)
{
	struct catalog_sql d = { .m = m, .where.arena = m->arena, .matches.arena = m->arena };
	const char *first[VISIBLE_LIST_PARAMS];
	struct pg_statement statement;
	struct pg_rows row;
	size_t me;

	visible_list_params(m, first);
	for (size_t i = 0; i < VISIBLE_LIST_PARAMS; i++)
		add_param(&d, first[i]);
	me = add_param(&d, m->user.id.ptr);
	add_conditions(&d, search);
	statement = (struct pg_statement){ .params = d.params, .param_count = d.count };
	statement.sql = arena_printf(m->arena,
	    ", me (id) AS (SELECT $%zu::int), found AS (SELECT id, place FROM"
	    "  (SELECT %s, %s, %s FROM %s WHERE %s OFFSET 0) AS seen (id, place, matches)"
	    "  WHERE matches)"
	    " SELECT (SELECT count(*) FROM found), to_json(ARRAY("
	    "  SELECT id FROM found ORDER BY place %s, id LIMIT %" PRId64 " OFFSET %" PRId64 "))",
	    me, id_of(search->model), search->order->sql, d.matches.data, search->model->from,
	    d.where.data, search->descends ? "DESC" : "ASC", search->limit, search->offset);
	row = visible_list_query(m, statement);
	if (!pg_next_row(&row))
		return false;
	page->total = pg_take_int(&row);
	page->ids = json_read(m->arena, pg_take_str(&row), NULL);
	return true;
}

static const char *
select_list(struct arena *arena, const struct model *model, const struct json *names)
{
	struct buf out = { .arena = arena };

	JSON_FOREACH (name, names) {
		const struct model_field *field =
		    model_find(model, json_scalar_text(name->value), FIELD_SHOWN);

		buf_puts(&out, out.len > 0 ? "," : "");
		if (field->type == FIELD_TIME)
			buf_printf(&out, "to_json(" ISO("%s") ")", field->sql);
		else
			buf_printf(&out, "to_json(%s)", field->sql);
	}
	return buf_str(&out).ptr;
}

const struct json *
catalog_read(
    struct metadata *m, const struct model *model, const struct json *ids, const struct json *names)
{
	const char *params[] = { parameter_ids(m->arena, ids) };
	const char *sql = arena_printf(m->arena,
	    "SELECT %s FROM %s WHERE %s = ANY (" MODEL_IDS ") ORDER BY array_position(" MODEL_IDS
	    ", %s)",
	    select_list(m->arena, model, names), model->from, id_of(model), id_of(model));
	struct pg_statement statement =
	    PG_STATEMENT(statements_fill(m->arena, &m->user.release->sql.gaps, sql), params);
	struct json *items = json_new_array(m->arena);

	for (struct pg_rows row = metadata_query(m, statement); pg_next_row(&row);) {
		struct json *item = json_push_object(items);

		JSON_FOREACH (name, names)
			json_add(item, json_scalar_text(name->value),
			    json_read(m->arena, pg_take_str(&row), NULL));
	}
	return m->error.code == ERROR_NONE ? items : NULL;
}
