#include <string.h>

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

static enum error_code
find(const struct error_signs *table, struct str text, bool is_prefix, enum error_code otherwise)
{
	for (size_t i = 0; text.len > 0 && table[i].signs != NULL; i++) {
		struct str rest = str_from(table[i].signs), sign;

		while (str_next_word(&rest, "|", &sign)) {
			const char *at = memmem(text.ptr, text.len, sign.ptr, sign.len);

			if (is_prefix ? at == text.ptr : at != NULL)
				return table[i].code;
		}
	}
	return otherwise;
}

enum error_code
error_of_code(const struct error_signs *codes, struct str code)
{
	return find(codes, code, true, ERROR_DATABASE);
}

enum error_code
error_of_message(struct str message, enum error_code otherwise)
{
	return find(phrases, message, false, otherwise);
}
