#include "engine/clickhouse/words.h"

/* clang-format off */

static const char *const harmless_words[] = {
	"and", "between", "case", "distinct", "else", "for", "from", "ilike", "in", "like", "not",
	"or", "then", "when",

	"array", "assumenotnull", "cast", "coalesce", "datetime", "datetime64", "decimal",
	"fixedstring", "if", "ifnull", "isnotnull", "isnull", "lowcardinality", "multiif",
	"nullable", "nullif", "transform", "tuple", "tupleelement",

	"any", "anyif", "anylast", "argmax", "argmin", "avg", "avgif", "avgweighted", "corr",
	"count", "countdistinct", "countif", "grouparray", "groupuniqarray", "max", "maxif", "median",
	"min", "minif", "quantile", "quantileexact", "quantileexactinclusive", "quantileif",
	"stddev_pop", "stddev_samp", "stddevpop", "stddevsamp", "sum", "sumif", "uniq", "uniqexact",
	"uniqexactif", "uniqif", "var_pop", "var_samp", "varpop", "varsamp",

	"abs", "cbrt", "ceil", "ceiling", "divide", "exp", "floor", "greatest", "intdiv", "isfinite",
	"isinfinite", "isnan", "least", "ln", "log", "log10", "log2", "minus", "modulo", "multiply",
	"pi", "plus", "pow", "power", "round", "sign", "sqrt", "trunc", "truncate",

	"concat", "concat_ws", "empty", "endswith", "left", "leftpad", "length", "lengthutf8",
	"lower", "lowerutf8", "lpad", "ltrim", "match", "notempty", "position",
	"positioncaseinsensitive", "replace", "replaceall", "replaceone", "replaceregexpall",
	"replaceregexpone", "reverse", "right", "rightpad", "rpad", "rtrim", "splitbychar",
	"splitbystring", "startswith", "substr", "substring", "substringutf8", "trim", "trimboth",
	"trimleft", "trimright", "upper", "upperutf8",

	"adddays", "addhours", "addmonths", "addweeks", "addyears", "age", "date", "date_add",
	"date_diff", "date_sub", "date_trunc", "dateadd", "datediff", "datename", "datetrunc", "day",
	"extract", "formatdatetime", "fromunixtimestamp", "hour", "minute", "month", "now", "now64",
	"quarter", "second", "subtractdays", "subtracthours", "subtractmonths", "subtractweeks",
	"subtractyears", "tobool", "today", "todayofmonth", "todayofweek", "todayofyear", "tohour",
	"toisoweek", "toisoyear", "tominute", "tomonday", "tomonth", "toquarter", "tosecond",
	"tostring", "totimezone", "tounixtimestamp", "toweek", "toyear", "year", "yesterday",

	"arrayall", "arraycount", "arraydistinct", "arrayelement", "arrayexists", "arrayfilter",
	"arraymap", "arraysort", "arraystringconcat", "arraysum", "has", "hasall", "hasany",
	"indexof", "jsonhas", "jsonlength", "mapcontains", "mapkeys", "mapvalues", NULL,
};

/* clang-format on */

static bool
is_of_harmless_family(struct str name)
{
	for (const char *const *start = WORDS("todate", "todecimal", "tofloat", "toint", "touint",
		 "tostartof", "toyyyymm", "jsonextract", "parsedatetime");
	     *start != NULL; start++)
		if (str_starts_nocase(name, *start))
			return true;
	return false;
}

bool
clickhouse_is_harmless(struct str function)
{
	return str_index_nocase(function, harmless_words) >= 0 || is_of_harmless_family(function);
}

bool
clickhouse_is_name(struct lexeme token)
{
	return token.kind == LEXEME_WORD ||
	    (token.kind == LEXEME_QUOTED && token.text.ptr[0] != '\'');
}

static struct lexeme
own_lexeme(const struct lexicon *lexicon, struct str text)
{
	struct lexeme token;

	if (str_starts(text, "//") || str_starts(text, "# ") || str_starts(text, "#!"))
		return lexer_line_comment(lexicon, text);

	/* Comments nest in current servers, and do not in old ones. */
	token = lexer_standard(lexicon, text);
	if (token.kind == LEXEME_BLANK && str_starts(text, "/*") &&
	    str_contains(str_slice(token.text, 2, token.text.len), "/*"))
		token.kind = LEXEME_UNSURE;

	/* A doubled quote stays in its token, since a name beside another would be an alias. */
	while (token.kind == LEXEME_QUOTED && token.text.len < text.len &&
	    text.ptr[token.text.len] == text.ptr[0]) {
		struct lexeme more =
		    lexer_standard(lexicon, str_slice(text, token.text.len, text.len));

		token.kind = more.kind;
		token.text.len += more.text.len;
	}
	return token;
}

/* "$" begins a here-document, "{" a parameter, and a curly quote a string. */
const struct inspector clickhouse_inspector = {
	.engine = "ClickHouse",
	.lexicon = { .quotes = "'\"`",
	    .escaping_quotes = "'\"`",
	    .line_ends = "\n",
	    .own_lexeme = own_lexeme },
	.symbols = "+-*/%<>=!|.:?",
	.query_words = (const char *const[]){ "select", "with", "explain", NULL },
	.harmless_words = harmless_words,
	.is_harmless = is_of_harmless_family,
};
