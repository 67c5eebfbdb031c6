#include "chart/legacy_query.h"
#include "chart/settings.h"

static void
finish(struct form *form, const struct json *config UNUSED)
{
	form_check_labels(form, WORDS("entity", "metric"));
}

static const char *
build_queries(const struct query_builder *b)
{
	const char *error;

	if ((error = legacy_begin(b, false)) != NULL ||
	    (error = legacy_put(b, "columns", WORDS("entity"))) != NULL)
		return error;
	return legacy_put(b, "metrics", WORDS("metric"));
}

/* clang-format off */

/* The maps that Superset 4.1 ships. */
static const char *const countries[] = {
	"afghanistan", "aland", "albania", "algeria", "american_samoa", "andorra", "angola",
	"anguilla", "antarctica", "antigua_and_barbuda", "argentina", "armenia", "australia",
	"austria", "azerbaijan", "bahrain", "bangladesh", "barbados", "belarus", "belgium",
	"belize", "benin", "bermuda", "bhutan", "bolivia", "bosnia_and_herzegovina", "botswana",
	"brazil", "brunei", "bulgaria", "burkina_faso", "burundi", "cambodia", "cameroon", "canada",
	"cape_verde", "central_african_republic", "chad", "chile", "china", "colombia", "comoros",
	"cook_islands", "costa_rica", "croatia", "cuba", "cyprus", "czech_republic",
	"democratic_republic_of_the_congo", "denmark", "djibouti", "dominica", "dominican_republic",
	"ecuador", "egypt", "el_salvador", "equatorial_guinea", "eritrea", "estonia", "ethiopia",
	"fiji", "finland", "france", "france_regions", "french_polynesia", "gabon", "gambia",
	"germany", "ghana", "greece", "greenland", "grenada", "guatemala", "guinea", "guyana",
	"haiti", "honduras", "iceland", "india", "indonesia", "iran", "israel", "italy",
	"italy_regions", "japan", "jordan", "kazakhstan", "kenya", "korea", "kuwait", "kyrgyzstan",
	"laos", "latvia", "lebanon", "lesotho", "liberia", "libya", "liechtenstein", "lithuania",
	"luxembourg", "macedonia", "madagascar", "malawi", "malaysia", "maldives", "mali", "malta",
	"marshall_islands", "mauritania", "mauritius", "mexico", "moldova", "mongolia",
	"montenegro", "montserrat", "morocco", "mozambique", "myanmar", "namibia", "nauru", "nepal",
	"netherlands", "new_caledonia", "new_zealand", "nicaragua", "niger", "nigeria",
	"northern_mariana_islands", "norway", "oman", "pakistan", "palau", "panama",
	"papua_new_guinea", "paraguay", "peru", "philippines", "philippines_regions", "poland",
	"portugal", "qatar", "romania", "russia", "rwanda", "saint_lucia",
	"saint_pierre_and_miquelon", "saint_vincent_and_the_grenadines", "samoa", "san_marino",
	"sao_tome_and_principe", "saudi_arabia", "senegal", "seychelles", "sierra_leone",
	"singapore", "slovakia", "slovenia", "solomon_islands", "somalia", "south_africa", "spain",
	"sri_lanka", "sudan", "suriname", "sweden", "switzerland", "syria", "taiwan", "tajikistan",
	"tanzania", "thailand", "the_bahamas", "timorleste", "togo", "tonga", "trinidad_and_tobago",
	"tunisia", "turkey", "turkey_regions", "turkmenistan", "turks_and_caicos_islands", "uganda",
	"uk", "ukraine", "united_arab_emirates", "united_states_minor_outlying_islands",
	"united_states_virgin_islands", "uruguay", "usa", "uzbekistan", "vanuatu", "venezuela",
	"vietnam", "wallis_and_futuna", "yemen", "zambia", "zimbabwe", NULL
};

static const struct chart_setting settings[] = {
	{ { "country", ARG_STRING, ARG_REQUIRED, .choices = countries }, "select_country", CONTROL_OPTION },
	{ REF("entity", .description = "A column of ISO 3166-2 codes, such as US-CA."),
	  "entity", CONTROL_COLUMN },
	{ .arg = CHOICE("region_format", "iso_3166_2") },
	{ REF("metric"), "metric", CONTROL_METRIC },
	{ WORD("linear_color_scheme", "Such as schemeBlues."), "linear_color_scheme", CONTROL_STYLE },
	{ NUMBER_FORMAT("number_format"), "number_format", CONTROL_STYLE },
	SETTINGS_END,
};

const struct chart_type chart_type_country_map = {
	.name = "country_map", .label = "country map", .purpose = "a country's regions",
	.vizzes = VIZZES({ "country_map", "bar", 0 }),
	.settings = settings,
	.example = "{\"country\":\"usa\",\"entity\":{\"name\":\"region\"},\"metric\":" EXAMPLE_METRIC "}",
	.presets = "{\"linear_color_scheme\":\"schemeBlues\"}",
	.defaults = "{}",
	.is_legacy = true, .is_static = true,
	.insight = "The page draws only the rows with an ISO 3166-2 code of its country, such as US-CA.",
	.finish = finish,
	.regrouping = REGROUP_NEVER,
	.build_queries = build_queries,
};

/* clang-format on */
