#include "superset/search/synonyms.h"

#define GROUP_MAX 5

/* A word is in one group at most. */
static const char *const groups[][GROUP_MAX + 1] = {
	{ "sales", "revenue", "turnover" },
	{ "profit", "earnings", "margin" },
	{ "cost", "expense", "spend", "spending", "expenditure" },
	{ "customer", "client", "buyer" },
	{ "supplier", "vendor" },
	{ "employee", "staff", "worker", "personnel", "headcount" },
	{ "salary", "wage", "payroll", "compensation" },
	{ "order", "purchase" },
	{ "product", "item", "sku" },
	{ "inventory", "stock" },
	{ "shipment", "shipping", "delivery" },
	{ "invoice", "bill", "billing" },
	{ "ticket", "issue", "incident" },
	{ "churn", "attrition" },
	{ "signup", "registration" },
	{ "lead", "prospect" },
	{ "deal", "opportunity" },
	{ "target", "goal", "quota" },
	{ "forecast", "projection" },
	{ "region", "territory" },
	{ "store", "shop" },
	{ "quantity", "qty" },
	{ "average", "avg" },
	{ "yearly", "annual" },
};

size_t
synonym_place(const char *const *group, struct str word)
{
	for (size_t i = 0; group[i] != NULL; i++)
		if (group[i][0] == word.ptr[0] &&
		    word_match(str_from(group[i]), word) >= WORD_PLURAL)
			return i + 1;
	return 0;
}

const char *const *
synonyms_of(struct str word)
{
	for (size_t i = 0; i < nitems(groups); i++)
		if (synonym_place(groups[i], word) > 0)
			return groups[i];
	return NULL;
}
