"""Words in several scripts, and what a search among them must find on any engine."""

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
