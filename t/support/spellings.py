"""Words in several scripts and columns, and what a search among them must find on any engine."""

from typing import Any

from .client import ToolResult

WORDS = sorted([
    "São Paulo", "SAO TOME", "İstanbul", "Diyarbakır", "Łódź", "Tromsø", "Größe", "Œuvre",
    "cafe\u0301", "ΟΔΌΣ", "Ёлка", "東京", "がっこう", "かさ", "한국", "ＡＢＣ", "कुल", "कल",
    "O’Brien", "100% a_b", "100 a.b", "C:\\new (x|y)"])

WORDS_SQL = "SELECT v FROM (VALUES {}) AS t (v)".format(", ".join(f"('{one}')" for one in WORDS))

SEARCHES = [
    ("sao", ["SAO TOME", "São Paulo"]), ("SÃO P", ["São Paulo"]), ("ISTAN", ["İstanbul"]),
    ("bakir", ["Diyarbakır"]), ("lodz", ["Łódź"]), ("TROMSO", ["Tromsø"]), ("osse", ["Größe"]),
    ("euv", ["Œuvre"]), ("café", ["cafe\u0301"]), ("οδος", ["ΟΔΌΣ"]), ("елка", ["Ёлка"]),
    ("東", ["東京"]), ("东", []), ("か", ["かさ"]), ("한", ["한국"]), ("하", []), ("abc", ["ＡＢＣ"]),
    ("कल", ["कल"]), ("o'b", ["O’Brien"]), ("%", ["100% a_b"]), ("a_b", ["100% a_b"]),
    ("a.b", ["100 a.b"]), ("\\new (x|", ["C:\\new (x|y)"]), ("\0", []), ("{{ 7 }}", []),
]

MIXED_TYPES = dict.fromkeys("abcdefgh", "VARCHAR") | {
    "n": "INTEGER", "x": "DECIMAL(4, 2)", "flag": "BOOLEAN", "day": "DATE"}
MIXED_SQL = f"""SELECT * FROM (VALUES
    ('Lima', 'Lima', 'lima', 'Café', 'cafe', '7', 'a:b', 'Santiago', 7, 2.50, true,
     DATE '2023-05-01'),
    ('Quito', NULL, 'O''Higgins', 'TRUE', '2023-05-01', '', 'Quito Sur', 'Bogotá', 8, 1.25, true,
     DATE '2023-05-02')) AS t ({', '.join(MIXED_TYPES)})"""

# For each term: its status, and the column, value and kind of each match.
MIXED_TERMS = {
    "Lima": ("ambiguous", [("a", "Lima", "exact"), ("b", "Lima", "exact")]),
    "lima": ("resolved", [("c", "lima", "exact")]),
    "CAFE": ("ambiguous", [("d", "Café", "folded"), ("e", "cafe", "folded")]),
    "7": ("ambiguous", [("f", "7", "exact"), ("n", 7, "exact")]),
    "2.5": ("resolved", [("x", 2.5, "exact")]),
    "True": ("ambiguous", [("d", "TRUE", "folded"), ("flag", True, "folded")]),
    "<NULL>": ("resolved", [("b", None, "exact")]),
    "A:B": ("resolved", [("g", "a:b", "folded")]),
    "uito": ("not_found", [("a", "Quito", "partial"), ("g", "Quito Sur", "partial")]),
    "Santaigo": ("needs_confirmation", [("h", "Santiago", "near")]),
    "2023-05-01": ("ambiguous", [("e", "2023-05-01", "exact"), ("day", "2023-05-01", "exact")]),
    "O'Higgins": ("resolved", [("c", "O'Higgins", "exact")]),
    " ": ("resolved", [("f", "", "folded")]),
}


def matches(answer: ToolResult) -> list[tuple[str, list[tuple[str, Any, str]]]]:
    """An answer of resolve_dashboard_filters, in the form of MIXED_TERMS."""
    return [(term["status"], [(one["filter_id"].removeprefix("NATIVE_FILTER-"), one["value"],
                               one["match"]) for one in term["matches"]])
            for term in answer.value["terms"]]
