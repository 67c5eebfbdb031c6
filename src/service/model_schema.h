/* The fields of each kind of object, as get_schema and the superset://schema resources tell them.
 */
#pragma once

#include "mcp/server/server.h"
#include "service/call.h"
#include "superset/model/model.h"

/* By the user's roles and the token's scopes. */
bool model_schema_may_read(const struct call *, const struct model *);

/* model_schema_may_read(), and the model is not one that is hidden from a restricted user. */
bool model_schema_may_see(const struct call *, const struct model *);

const struct json *model_schema_describe(const struct call *, const struct model *);

/* Add the schema resources to the server, or remove them. */
void model_schema_offer_resources(struct mcp_server *, bool offered);
