#include <string.h>

#include "base/util.h"
#include "engine/classify.h"

/* Those that quote a value come first, since the value may hold any of the others. */
static const struct error_signs phrases[] = {
	{ ERROR_VALUE,
	    "invalid input |out of range|division by zero|Cannot cast|Cannot parse|Conversion failed" },
	{ ERROR_UNSUPPORTED, "standard_conforming_strings|syntax error" },
	{ ERROR_SIGN_IN,
	    "FATAL:|SSL |certificate verify|server certificate|certificate file|no password supplied|Access denied for user|Login failed" },
	{ ERROR_UNREACHABLE,
	    "connection to server|could not connect|Connection refused|could not translate host"
	    "|Can't connect to|Failed to establish|unable to open database" },
	{ ERROR_CONNECTION_LOST, "server closed the connection|Lost connection" },
	{ ERROR_STOPPED, "canceling statement" },
	{ ERROR_FUNCTION, "operator does not exist|No function matches|no such function" },
	{ ERROR_NO_TABLE_OR_COLUMN,
	    "does not exist|doesn't exist|no such table|no such column|Unknown column" },
	{ ERROR_PRIVILEGE, "permission denied|Access Denied" },
	{ ERROR_NONE, NULL },
};

static bool
begins(struct str text, struct str sign)
{
	return text.len >= sign.len && str_eq(str_slice(text, 0, sign.len), sign);
}

static bool
holds(struct str text, struct str sign)
{
	return text.len > 0 && memmem(text.ptr, text.len, sign.ptr, sign.len) != NULL;
}

static enum error_code
find(const struct error_signs *table, struct str text, bool (*fits)(struct str, struct str))
{
	for (size_t i = 0; table[i].signs != NULL; i++) {
		struct str rest = str_from(table[i].signs), sign;

		while (str_next_word(&rest, "|", &sign))
			if (fits(text, sign))
				return table[i].code;
	}
	return ERROR_NONE;
}

enum error_code
error_of_code(const struct error_signs *codes, struct str text)
{
	enum error_code code = find(codes, text, begins);

	return code != ERROR_NONE ? code : ERROR_DATABASE;
}

enum error_code
error_of_message(struct str message, enum error_code otherwise)
{
	enum error_code code = find(phrases, message, holds);

	return code != ERROR_NONE ? code : otherwise;
}
