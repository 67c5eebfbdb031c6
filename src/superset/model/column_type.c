/*
 * The first rule that fits decides, and an engine's own come before the common ones.  A word
 * fits the start of a type in any case, so INTERVAL is mostly numeric and TEXT[] a string.  After
 * "*" it fits anywhere, and "#" stands for a digit.
 */
#include <ctype.h>

#include "base/util.h"
#include "superset/model/column_type.h"

#define RULES_MAX 6

struct engine_types {
	const char *schemes;
	struct type_rule {
		enum generic_type type;
		const char *words;
	} rules[RULES_MAX];
};

static const struct engine_types common = { "",
	{
	    { GENERIC_STRING,
		"text varchar string char nchar nvarchar ntext tinytext mediumtext longtext" },
	    { GENERIC_NUMERIC,
		"int bigint smallint long decimal numeric float double real smallserial serial"
		" bigserial money" },
	    { GENERIC_TEMPORAL, "time date" },
	    { GENERIC_BOOLEAN, "bool" },
	} };

static const struct engine_types engines[] = {
	{ "postgresql postgres cockroachdb risingwave", { { GENERIC_STRING, "array json enum" } } },
	{ "trino presto hive databricks+pyhive",
	    {
		{ GENERIC_NUMERIC, "tinyint" },
		{ GENERIC_TEMPORAL, "interval" },
		{ GENERIC_STRING, "varbinary json array map row" },
	    } },
	{ "mysql mariadb", { { GENERIC_NUMERIC, "tinyint mediumint bit" } } },
	{ "clickhouse clickhousedb",
	    {
		{ GENERIC_STRING, "*enum *array *uuid" },
		{ GENERIC_BOOLEAN, "*bool" },
		{ GENERIC_STRING, "*string" },
		{ GENERIC_NUMERIC, "*int# *decimal" },
		{ GENERIC_TEMPORAL, "*date" },
	    } },
	{ "mssql kustosql", { { GENERIC_TEMPORAL, "smalldatetime" } } },
	{ "starrocks",
	    {
		{ GENERIC_NUMERIC, "tinyint largeint" },
		{ GENERIC_STRING, "json binary percentile hll bitmap array map struct" },
	    } },
	{ "doris pydoris",
	    {
		{ GENERIC_NUMERIC, "tinyint largeint" },
		{ GENERIC_STRING,
		    "json binary quantile_state agg_state hll bitmap array map struct date" },
	    } },
	{ "oceanbase oceanbase_py",
	    {
		{ GENERIC_NUMERIC, "tinyint largeint number" },
		{ GENERIC_STRING, "json binary array map" },
	    } },
	{ "databend",
	    {
		{ GENERIC_STRING, "*varchar *array *map *json" },
		{ GENERIC_BOOLEAN, "*bool" },
		{ GENERIC_STRING, "*string" },
		{ GENERIC_NUMERIC, "*int# *float# *double# *decimal" },
		{ GENERIC_TEMPORAL, "*date" },
	    } },
};

/* Types that Superset does not class, though its dropdowns list their values. */
static const struct engine_types unclassed[] = {
	{ "mysql mariadb", { { GENERIC_STRING, "enum set" }, { GENERIC_NUMERIC, "year" } } },
	{ "clickhouse clickhousedb", { { GENERIC_NUMERIC, "float" }, { GENERIC_STRING, "ipv#" } } },
};

const struct engine_types *
engine_types_of(struct str uri)
{
	struct str with_driver, engine, tail;

	str_cut(uri, ":", &with_driver, &tail);
	str_cut(with_driver, "+", &engine, &tail);
	for (size_t i = 0; i < nitems(engines); i++)
		if (str_has_word(str_from(engines[i].schemes), " ", engine) ||
		    str_has_word(str_from(engines[i].schemes), " ", with_driver))
			return &engines[i];
	return NULL;
}

/* `word' ends at a space or at the end of its list. */
static bool
starts_with(struct str type, const char *word)
{
	for (size_t i = 0; word[i] != ' ' && word[i] != '\0'; i++) {
		int c = i < type.len ? (unsigned char)type.ptr[i] : '\0';

		if (word[i] == '#' ? !isdigit(c) : tolower(c) != word[i])
			return false;
	}
	return true;
}

static bool
fits(struct str type, const char *word)
{
	if (*word != '*')
		return starts_with(type, word);
	for (size_t at = 0; at < type.len; at++)
		if (starts_with(str_slice(type, at, type.len), word + 1))
			return true;
	return false;
}

static enum generic_type
classify(const struct engine_types *engine, struct str type)
{
	for (size_t i = 0; i < RULES_MAX && engine->rules[i].words != NULL; i++)
		for (const char *at = engine->rules[i].words; at != NULL; at = strchr(at, ' '))
			if (fits(type, at += *at == ' '))
				return engine->rules[i].type;
	return GENERIC_NONE;
}

enum generic_type
engine_types_classify(const struct engine_types *engine, struct str type)
{
	enum generic_type own = engine != NULL ? classify(engine, type) : GENERIC_NONE;

	return own != GENERIC_NONE ? own : classify(&common, type);
}

enum generic_type
engine_types_unclassed(const struct engine_types *engine, struct str type)
{
	for (size_t i = 0; engine != NULL && i < nitems(unclassed); i++)
		if (str_is(str_from(unclassed[i].schemes), engine->schemes))
			return classify(&unclassed[i], column_type_unwrapped(type));
	return GENERIC_NONE;
}

struct str
column_type_unwrapped(struct str type)
{
	struct str wrapper, inside;

	while (str_ends(type, ")") && str_cut(type, "(", &wrapper, &inside) &&
	    str_index_nocase(wrapper, WORDS("nullable", "lowcardinality")) >= 0)
		type = str_slice(inside, 0, inside.len - 1);
	return type;
}
