/* The one list of engines.  No other file outside an engine's folder names that engine. */
#include "engine/engine.h"

#define ENGINES(each) each(postgres) each(trino) each(clickhouse) each(mysql)

#define DECLARE(name) extern const struct engine engine_##name;
#define ADDRESS(name) &engine_##name,

ENGINES(DECLARE)
const struct engine *const engines[] = { ENGINES(ADDRESS) NULL };

const struct engine *
engine_of(const struct database *database)
{
	const struct engine *const *engine = engines;

	while (*engine != NULL && str_index(database_engine(database), (*engine)->schemes) < 0)
		engine++;
	return *engine;
}

const struct dialect *
dialect_of(const struct database *database)
{
	const struct engine *engine = engine_of(database);

	return engine != NULL ? engine->dialect : NULL;
}

const struct dialect *
dialect_to_inspect(const struct database *database)
{
	return dialect_of(database) != NULL ? dialect_of(database) : engine_postgres.dialect;
}
